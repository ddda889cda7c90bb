"""The outbox: each change with what readers see of it, and how far each sink has delivered it."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from indexer.decisions import Decision, Kind, version_of
from indexer.sqlite.article_store import encode
from indexer.sqlite.correction_log import read_progress
from indexer.sqlite.database import in_slices
from indexer.sqlite.event_store import stale_ids
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.outbox_decisions import EPOCH, decision_on
from indexer.sqlite.packing import unpack_analysis
from indexer.sqlite.rejects import undelivered
from indexer.sqlite.state_entries import read_entry
from indexer.sqlite.texts import load_article
from shimai.articles import Reject

PAGE_SIZE = 200
# So many ids of events, and as many of stories, fit one message.
MOST_STALE = 50_000
# Names of cursors. The last is no sink's: deletions up to it are no longer in the outbox.
KAFKA, SEARCH, TRIMMED = "kafka", "search", "trimmed"
# In place of a sequence: the folder is not the one that its sink's server has been following.
APART = -1
# Each kind's table and its key.
TABLES = {
    "article": ("articles", "id"),
    "event": ("events", "id"),
    "story": ("stories", "id"),
    "reject": ("rejects", "key"),
    "entry": ("entries", "key"),
}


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
    corrections: int = 0  # how many had been applied, undos included


class Page(NamedTuple):
    changes: list[tuple[int, Change]]  # with their sequence numbers
    sequence: int
    is_last: bool
    checkpoint: Checkpoint | None  # on the last page only, as a change may have moved to the end

    @property
    def decisions(self) -> list[Decision]:
        return [change.decision for _, change in self.changes if change.decision]

    def set_aside(self, reasons: Mapping[int, str]) -> list[Reject]:
        """`reasons` are by position among the decisions."""
        told = [change for _, change in self.changes if change.decision]
        return [undelivered(told[at].kind, told[at].key, reason) for at, reason in reasons.items()]


class Publication(NamedTuple):
    archive: str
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


def read_cursor(db: sqlite3.Connection, sink: str) -> int:
    return int(
        db.execute("SELECT coalesce(max(sequence), 0) FROM cursors WHERE sink = ?", (sink,)).fetchone()[0]
    )


def write_cursor(db: sqlite3.Connection, sink: str, sequence: int) -> None:
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", (sink, sequence))


def trim(db: sqlite3.Connection, delivered: float) -> None:
    """Forgets the deletions that have been delivered. The last change stays, as it tells the sequence."""
    is_gone = " OR ".join(
        f"kind = '{kind}' AND NOT EXISTS (SELECT 1 FROM {table} WHERE {key} = changes.key)"
        for kind, (table, key) in TABLES.items()
    )
    query = (
        f"SELECT sequence FROM changes WHERE sequence > ? AND sequence <= ? AND ({is_gone}) ORDER BY sequence"
    )
    bounds = read_cursor(db, TRIMMED), min(delivered, last_sequence(db) - 1)
    for rows in in_slices(db, db.execute(query, bounds).fetchall()):
        db.executemany("DELETE FROM changes WHERE sequence = ?", rows)
        write_cursor(db, TRIMMED, rows[-1][0])


def read_page(db: sqlite3.Connection, after: int, *, restorable: bool = False) -> Page:
    """The next changes. If `restorable`, with the rows and the checkpoint that a replacement owner needs."""
    db.execute("BEGIN")
    with db:
        epoch = read_entry(db, EPOCH, int) or 0
        query = "SELECT sequence, kind, key FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
        rows = db.execute(query, (after, PAGE_SIZE)).fetchall()
        changes = []
        for at, kind, key in rows:
            if (kind, key) != ("entry", EPOCH):
                decision = decision_on(db, kind, key, version_of(epoch, at))
                changes.append((at, Change(kind, key, decision, _row(db, kind, key) if restorable else None)))
        is_last = len(rows) < PAGE_SIZE
        checkpoint = _checkpoint(db) if restorable and is_last else None
        return Page(changes, rows[-1][0] if rows else after, is_last, checkpoint)


def _checkpoint(db: sqlite3.Connection) -> Checkpoint:
    [(first_unclustered,)] = db.execute(
        "SELECT coalesce((SELECT min(number) FROM articles WHERE NOT clustered), "
        "(SELECT max(number) + 1 FROM articles), 0)"
    )
    events, stories = (stale_ids(db, MOST_STALE, level) for level in (EVENTS, STORIES))
    offset = read_publication(db).input_offset
    return Checkpoint(offset, first_unclustered, events, stories, read_progress(db).applied)


_ROWS = {
    "article": "SELECT articles.*, analysis FROM articles JOIN analyses USING (number) WHERE id = ?",
    "event": "SELECT * FROM events WHERE id = ?",
    "story": "SELECT * FROM stories WHERE id = ?",
    "reject": "SELECT key, refused_at FROM rejects WHERE key = ?",
    "entry": "SELECT * FROM entries WHERE key = ?",
}


def _row(db: sqlite3.Connection, kind: Kind, key: str) -> dict[str, Any] | None:
    cursor = db.execute(_ROWS[kind], (key,))
    found = cursor.fetchall()
    if not found:
        return None
    row = dict(zip((column[0] for column in cursor.description), found[0], strict=True))
    row.pop("record", None)
    if kind == "article":  # a topic outlives formats, so it gets named fields and not the packed forms
        row["analysis"] = encode(unpack_analysis(row["analysis"]))
        row["article"] = encode(msgspec.structs.replace(load_article(db, row["number"]), content=""))
    return row
