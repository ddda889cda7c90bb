"""Turning the outbox's rows into decisions."""

import sqlite3
from collections.abc import Callable
from functools import partial

from indexer.decisions import (
    ArticleStored,
    Decision,
    EntrySet,
    EventDescribed,
    EventMerged,
    Kind,
    RecordRefused,
    Removed,
    StoryDescribed,
    StoryMerged,
)
from indexer.sqlite.levels import EVENTS, STORIES, Level, Record_co
from indexer.sqlite.packing import unpack_text
from indexer.sqlite.state_entries import is_for_readers, read_entry
from indexer.sqlite.stored_articles import select_articles
from shimai.articles import Reject

# The entry that holds the owner's epoch. Without it the epoch is 0.
EPOCH = "epoch"


def decision_on(db: sqlite3.Connection, kind: Kind, key: str, version: int) -> Decision | None:
    """The present state of one key of the outbox; None if readers do not need it."""
    if kind == "entry" and not is_for_readers(key):
        return None
    undescribed = "SELECT 1 FROM events WHERE id = ? AND record IS NULL AND merged_into IS NULL"
    if kind == "event" and db.execute(undescribed, (key,)).fetchone():
        return None  # they have never seen it, and withdrawing an event takes a write for each suggestion
    return _READERS[kind](db, key, version) or Removed(key, version, kind)


def _article(db: sqlite3.Connection, key: str, version: int) -> Decision | None:
    query = "SELECT text, stored_at FROM articles JOIN texts USING (number) WHERE id = ?"
    row = db.execute(query, (key,)).fetchone()
    if row is None:
        return None
    [article] = select_articles(db, "WHERE id = ?", (key,))
    return ArticleStored(key, version, article, unpack_text(row[0])[1], row[1])


def _account(
    level: Level[Record_co],
    described: Callable[[str, int, Record_co], Decision],
    merged: Callable[[str, int, str], Decision],
    db: sqlite3.Connection,
    key: str,
    version: int,
) -> Decision | None:
    row = db.execute(f"SELECT merged_into, record FROM {level.table} WHERE id = ?", (key,)).fetchone()
    successor, record = row or (None, None)
    if successor is not None:
        return merged(key, version, successor)
    return None if record is None else described(key, version, level.decode(record))


def _reject(db: sqlite3.Connection, key: str, version: int) -> Decision | None:
    row = db.execute("SELECT source, reason, payload FROM rejects WHERE key = ?", (key,)).fetchone()
    return None if row is None else RecordRefused(key, version, Reject(*row))


def _entry(db: sqlite3.Connection, key: str, version: int) -> Decision | None:
    value = read_entry(db, key, object)
    return None if value is None else EntrySet(key, version, value)


_READERS: dict[Kind, Callable[[sqlite3.Connection, str, int], Decision | None]] = {
    "article": _article,
    "event": partial(_account, EVENTS, EventDescribed, EventMerged),
    "story": partial(_account, STORIES, StoryDescribed, StoryMerged),
    "reject": _reject,
    "entry": _entry,
}
