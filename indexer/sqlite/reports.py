"""Stored articles as reports to cluster. Their cells are worked out on first use, and kept."""

import json
import sqlite3
from collections.abc import Iterable

from indexer.sqlite.articles import load_analyses
from shimai.events.cells import cells_of
from shimai.events.rows import Report


def load_reports(db: sqlite3.Connection, numbers: Iterable[int]) -> list[Report]:
    """Those of the articles that are not reprints, in order of arrival."""
    rows = db.execute(
        "SELECT number, moment, cells FROM articles LEFT JOIN cells USING (number) "
        "WHERE number IN (SELECT value FROM json_each(?)) AND copy_of IS NULL ORDER BY number",
        (json.dumps(list(numbers)),),
    ).fetchall()
    missing = [number for number, _, cells in rows if cells is None]
    made = dict(zip(missing, map(cells_of, load_analyses(db, missing)), strict=True))
    db.executemany("INSERT INTO cells VALUES (?, ?)", made.items())
    return [Report(number, moment, made.get(number, cells)) for number, moment, cells in rows]


def unclustered_numbers(db: sqlite3.Connection, limit: int) -> list[int]:
    rows = db.execute("SELECT number FROM articles WHERE NOT clustered ORDER BY number LIMIT ?", (limit,))
    return [number for (number,) in rows]


def count_unclustered(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM articles WHERE NOT clustered").fetchone()[0])


def mark_clustered(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    db.executemany("UPDATE articles SET clustered = 1 WHERE number = ?", zip(numbers))


def mark_all_unclustered(db: sqlite3.Connection) -> None:
    db.execute("UPDATE articles SET clustered = 0")


def clustered_numbers(db: sqlite3.Connection) -> list[int]:
    return [number for (number,) in db.execute("SELECT number FROM articles WHERE clustered ORDER BY number")]


def report_numbers(db: sqlite3.Connection, event_id: str) -> list[int]:
    """The event's reports that co-clustering has seen, oldest first."""
    rows = db.execute(
        "SELECT number FROM articles WHERE event_id = ? AND copy_of IS NULL AND clustered "
        "ORDER BY moment, number",
        (event_id,),
    )
    return [number for (number,) in rows]
