"""Small owner state, by key."""

import sqlite3
import uuid
from typing import TypeVar

import msgspec

from indexer.dictionary_digest import DICTIONARY
from shimai.following import FORGOTTEN_AFTER, SourcesReport

T = TypeVar("T")

# Both hold epoch seconds: the stream's clock, and the wall clock's time of the last co-clustering.
CLOCK = "clock"
LAST_CLUSTERED = "last-clustered"
# Tells the search indices of this folder, and of its backups and replacements, from another's.
FOLDER_ID = "folder-id"
WATCHES = "watches"
# How each followed source is doing.
SOURCES = "sources"
# The log of corrections: its index, how far records show it, and by id each line and each command's receipt.
CORRECTIONS, PROGRESS, CORRECTION, RECEIPT = "corrections", "correction-progress", "correction/", "receipt/"
# Those that a search server is told of.
READERS_ENTRIES = (CLOCK, LAST_CLUSTERED, DICTIONARY, FOLDER_ID, WATCHES, SOURCES)


def is_for_readers(key: str) -> bool:
    return key in (*READERS_ENTRIES, CORRECTIONS, PROGRESS) or key.startswith((CORRECTION, RECEIPT))


def read_entry(db: sqlite3.Connection, key: str, kind: type[T]) -> T | None:
    row = db.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
    return msgspec.json.decode(row[0], type=kind) if row else None


def read_entries(db: sqlite3.Connection, prefix: str, kind: type[T]) -> dict[str, T]:
    rows = db.execute(
        "SELECT key, value FROM entries WHERE key >= ? AND key < ? ORDER BY key",
        (prefix, prefix + "\U0010ffff"),
    )
    return {key: msgspec.json.decode(value, type=kind) for key, value in rows}


def write_entry(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute(
        "INSERT OR FAIL INTO entries VALUES (?, ?) "  # no pages are copied to undo it
        "ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value",
        (key, msgspec.json.encode(value)),
    )


def folder_id(db: sqlite3.Connection) -> str:
    """Made when it is first asked for, since a migrated or restored folder may have none."""
    while (found := read_entry(db, FOLDER_ID, str)) is None:
        made = msgspec.json.encode(uuid.uuid4().hex)
        db.execute("INSERT INTO entries VALUES (?, ?) ON CONFLICT DO NOTHING", (FOLDER_ID, made))
    return found


def delete_entry(db: sqlite3.Connection, key: str) -> None:
    db.execute("DELETE FROM entries WHERE key = ?", (key,))


def keep_report(db: sqlite3.Connection, report: SourcesReport) -> None:
    kept = read_entry(db, SOURCES, list[SourcesReport]) or []
    latest = {each.follower: each for each in [*kept, report] if report.at - each.at < FORGOTTEN_AFTER}
    write_entry(db, SOURCES, list(latest.values()))
