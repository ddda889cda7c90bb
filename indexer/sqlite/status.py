"""How far the stream has come, and how its articles are grouped."""

import sqlite3
import time
from collections.abc import Mapping
from typing import NamedTuple

from indexer.catalog import Status
from indexer.querying import instant
from indexer.sqlite.state_entries import CLOCK, LAST_CLUSTERED, read_entry
from shimai.articles import MISSED, count_missed


def read_status(db: sqlite3.Connection) -> Status:
    articles, assigned, last_stored, recent = db.execute(
        "SELECT count(*), count(event_id), max(stored_at), count(*) FILTER (WHERE stored_at > ?) "
        "FROM articles",
        (time.time() - 60,),
    ).fetchone()
    gaps = db.execute("SELECT source FROM rejects WHERE source LIKE ?", (f"{MISSED}%",))
    return Status(
        articles=articles,
        unassigned=articles - assigned,
        events=db.execute("SELECT count(*) FROM events WHERE record IS NOT NULL").fetchone()[0],
        rejects=db.execute("SELECT count(*) FROM rejects").fetchone()[0],
        clock=instant(read_entry(db, CLOCK, float)),
        last_stored_at=instant(last_stored),
        last_clustered_at=instant(read_entry(db, LAST_CLUSTERED, float)),
        stored_last_minute=recent,
        waiting=db.execute("SELECT count(*) FROM inbox").fetchone()[0],
        missed=count_missed(source for (source,) in gaps),
    )


class Census(NamedTuple):
    """Of those that hold articles. A pruned event is only a record."""

    events: int
    stories: int


def count_groups(db: sqlite3.Connection) -> Census:
    query = "SELECT count(DISTINCT event_id), count(DISTINCT story_id) FROM articles"
    return Census(*db.execute(query).fetchone())


def homes(db: sqlite3.Connection) -> dict[int, str | None]:
    """Each article's event, by its number."""
    return dict(db.execute("SELECT number, event_id FROM articles"))


def count_moved(db: sqlite3.Connection, earlier: Mapping[int, str | None]) -> int:
    return sum(earlier.get(number, home) != home for number, home in homes(db).items())
