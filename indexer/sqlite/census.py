"""How the articles are grouped, in figures that compare one time with another."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple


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
