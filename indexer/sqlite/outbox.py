"""Reading the outbox: each change with what readers see of it, and what else a replacement owner needs."""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from indexer.decisions import Decision, Kind, version_of
from indexer.sqlite.articles import encode, load_article
from indexer.sqlite.decisions import EPOCH, decision_on
from indexer.sqlite.events import stale_ids
from indexer.sqlite.levels import EVENTS, STORIES

PAGE_SIZE = 200
# So many ids of events, and as many of stories, fit one message.
MOST_STALE = 50_000


class Change(Struct, frozen=True, tag="change"):
    kind: Kind
    key: str
    decision: Decision | None
    row: dict[str, Any] | None  # what the decision leaves out; None if the key was deleted


class Checkpoint(Struct, frozen=True, tag="checkpoint"):
    """Everything that the input before this offset led to is on the topic."""

    input_offset: int
    # The work that was still to do. Doing it need not change a decision, so no change tells of it.
    first_unclustered: int  # an article's number
    stale_events: list[str]
    stale_stories: list[str] = []  # format 1 has none


class Page(NamedTuple):
    changes: list[tuple[int, Change]]  # with their sequence numbers
    sequence: int
    checkpoint: Checkpoint | None  # on the last page only, as a change may have moved to the end


class Publication(NamedTuple):
    archive: str
    sequence: int
    log_offset: int
    input_offset: int
    migrated_at: int


def read_publication(db: sqlite3.Connection) -> Publication:
    return Publication(*db.execute(f"SELECT {', '.join(Publication._fields)} FROM publication").fetchone())


def write_publication(db: sqlite3.Connection, **values: str | int) -> None:
    db.execute(f"UPDATE publication SET {', '.join(f'{name} = :{name}' for name in values)}", values)


def last_sequence(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(sequence), 0) FROM changes").fetchone()[0])


def publish_again(db: sqlite3.Connection, keys: Iterable[tuple[str, str]]) -> None:
    db.executemany("INSERT INTO changed VALUES (?, ?)", keys)


def read_page(db: sqlite3.Connection, epoch: int, after: int) -> Page:
    db.execute("BEGIN")
    with db:
        query = "SELECT sequence, kind, key FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
        rows = db.execute(query, (after, PAGE_SIZE)).fetchall()
        changes = [
            (at, Change(kind, key, decision_on(db, kind, key, version_of(epoch, at)), _row(db, kind, key)))
            for at, kind, key in rows
            if (kind, key) != ("entry", EPOCH)
        ]
        return Page(
            changes, rows[-1][0] if rows else after, None if len(rows) == PAGE_SIZE else _checkpoint(db)
        )


def _checkpoint(db: sqlite3.Connection) -> Checkpoint:
    [(first_unclustered,)] = db.execute(
        "SELECT coalesce((SELECT min(number) FROM articles WHERE NOT clustered), "
        "(SELECT max(number) + 1 FROM articles), 0)"
    )
    events, stories = (stale_ids(db, MOST_STALE, level) for level in (EVENTS, STORIES))
    return Checkpoint(read_publication(db).input_offset, first_unclustered, events, stories)


_ROWS = {
    "article": "SELECT articles.*, analysis FROM articles JOIN analyses USING (number) WHERE id = ?",
    "event": "SELECT * FROM events WHERE id = ?",
    "story": "SELECT * FROM stories WHERE id = ?",
    "reject": "SELECT key FROM rejects WHERE key = ?",
    "entry": "SELECT * FROM entries WHERE key = ?",
}


def _row(db: sqlite3.Connection, kind: Kind, key: str) -> dict[str, Any] | None:
    cursor = db.execute(_ROWS[kind], (key,))
    found = cursor.fetchall()
    if not found:
        return None
    row = dict(zip((column[0] for column in cursor.description), found[0], strict=True))
    row.pop("record", None)
    if kind == "article":
        row["article"] = encode(msgspec.structs.replace(load_article(db, row["number"]), content=""))
    return row
