"""The members of events and stories, and the records written about them."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from indexer.sqlite.levels import EVENTS, STORIES, Level, Record_co
from shimai.events.records import Account, Event, Group, Member, Story
from shimai.hotspots.activity import SECONDS_AN_HOUR

encode_event = msgspec.msgpack.Encoder().encode
decode_event = EVENTS.decode


class Lineage(NamedTuple):
    """What the tracker and analysts have decided about an event, apart from its members."""

    name: str | None
    split_from: str | None
    story_id: str | None


def stale_ids(db: sqlite3.Connection, limit: int | None = None, level: Level[Account] = EVENTS) -> list[str]:
    rows = db.execute(
        f"SELECT id FROM {level.table} WHERE stale AND merged_into IS NULL ORDER BY id LIMIT ?",
        (-1 if limit is None else limit,),
    )
    return [its_id for (its_id,) in rows]


def load_lineage(db: sqlite3.Connection, event_id: str) -> Lineage:
    query = "SELECT name, split_from, story_id FROM events WHERE id = ?"
    return Lineage(*db.execute(query, (event_id,)).fetchone())


def merged_ids(db: sqlite3.Connection, successor: str, level: Level[Account]) -> list[str]:
    rows = db.execute(f"SELECT id FROM {level.table} WHERE merged_into = ? ORDER BY id", (successor,))
    return [merged_id for (merged_id,) in rows]


def load_series(db: sqlite3.Connection, story_id: str | None) -> Group | None:
    """The story, if it is a routine one."""
    row = db.execute(
        "SELECT id, coalesce(name, series) FROM stories WHERE id = ? AND series NOT NULL", (story_id,)
    ).fetchone()
    return Group(*row) if row else None


def event_ids_in(db: sqlite3.Connection, story_id: str) -> list[str]:
    """In time order. Only described events count, as readers see no others."""
    query = "SELECT id FROM events WHERE story_id = ? AND record NOT NULL ORDER BY first_at, id"
    return [event_id for (event_id,) in db.execute(query, (story_id,))]


def load_members(db: sqlite3.Connection, its_id: str, level: Level[Account] = EVENTS) -> list[Member]:
    """Oldest first."""
    rows = db.execute(
        f"SELECT number, id, moment, outlet, copy_of, undated_at IS NULL FROM articles "
        f"WHERE {level.column} = ? ORDER BY moment, number",
        (its_id,),
    )
    return [Member(*row) for row in rows]


def load_account(db: sqlite3.Connection, its_id: str, level: Level[Record_co]) -> Record_co | None:
    row = db.execute(f"SELECT record FROM {level.table} WHERE id = ?", (its_id,)).fetchone()
    return level.decode(row[0]) if row and row[0] else None


def load_record(db: sqlite3.Connection, event_id: str) -> Event | None:
    return load_account(db, event_id, EVENTS)


def described_ids(db: sqlite3.Connection) -> list[str]:
    return [event_id for (event_id,) in db.execute("SELECT id FROM events WHERE record NOT NULL")]


def write_record(db: sqlite3.Connection, record: Event | Story) -> bool:
    """Whether the record differs from the stored one. If it does not, nothing is written."""
    level = STORIES if isinstance(record, Story) else EVENTS
    # Undated articles do not move the record's last date, and yet keep it recent.
    latest = max(
        [record.last_at.timestamp(), *(hour.hour * SECONDS_AN_HOUR for hour in record.activity[-1:])]
    )
    cursor = db.execute(
        f"UPDATE {level.table} SET record = ?1, first_at = ?2, last_at = ?3 "
        "WHERE id = ?4 AND record IS NOT ?1",
        (encode_event(record), record.first_at.timestamp(), latest, record.id),
    )
    return cursor.rowcount > 0


def mark_taken(db: sqlite3.Connection, ids: Sequence[str], level: Level[Account]) -> None:
    """Before a job reads their members. Any change after this makes them stale anew."""
    db.executemany(f"UPDATE {level.table} SET stale = 2 WHERE id = ? AND stale", zip(ids))


def mark_described(db: sqlite3.Connection, its_id: str, level: Level[Account]) -> None:
    db.execute(f"UPDATE {level.table} SET stale = 0 WHERE id = ? AND stale = 2", (its_id,))
