"""Stored articles as reports to cluster. Their cells are worked out on first use, and the latest are kept."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from indexer.sqlite.article_store import encode, load_analyses
from indexer.sqlite.levels import Level
from indexer.sqlite.packing import zstd
from shimai.events.cells import CELL, cells_of
from shimai.events.records import Account
from shimai.events.reports import Report, Traits, traits_of
from shimai.text.batches import batches

# More would share more words, but leave the processor's cache.
CELLS_AT_ONCE = 250

# Of so many reports, about 30 MB. The longer one has been dormant, the less often it is asked for.
CELLS_KEPT = 30_000

_decode_traits = msgspec.msgpack.Decoder(Traits).decode


class Homes(NamedTuple):
    event: str | None
    story: str | None


def load_reports(db: sqlite3.Connection, numbers: Iterable[int]) -> list[Report]:
    """Those of the articles that follow no other, in order of arrival."""
    rows = db.execute(
        "SELECT number, moment, cells, traits, undated_at IS NULL "
        "FROM articles LEFT JOIN cells USING (number) "
        "WHERE number IN (SELECT value FROM json_each(?)) AND follows IS NULL ORDER BY number",
        (json.dumps(list(numbers)),),
    ).fetchall()
    made = _make_cells(db, {number: bool(dated) for number, _, cells, _, dated in rows if cells is None})
    return [
        Report(number, moment, *(made.get(number) or (_unpacked(cells), _decode_traits(traits))))
        for number, moment, cells, traits, _ in rows
    ]


def _make_cells(db: sqlite3.Connection, is_dated: dict[int, bool]) -> dict[int, tuple[bytes, Traits]]:
    made = {}
    for numbers in batches(is_dated, CELLS_AT_ONCE):
        analyses = load_analyses(db, numbers)
        for number, analysis, cells in zip(numbers, analyses, cells_of(analyses), strict=True):
            made[number] = cells, traits_of(analysis, is_dated=is_dated[number])
    rows = [(number, _packed(cells), encode(traits)) for number, (cells, traits) in made.items()]
    if rows:
        db.executemany("INSERT INTO cells (number, cells, traits) VALUES (?, ?, ?)", rows)
        db.execute("DELETE FROM cells WHERE made <= (SELECT max(made) FROM cells) - ?", (CELLS_KEPT,))
    return made


def _packed(cells: bytes) -> bytes:
    """Every cell's first byte, then every second, and so on: bytes of a kind compress to half."""
    return zstd.compress(np.frombuffer(cells, np.uint8).reshape(-1, CELL.itemsize).T.tobytes())


def _unpacked(packed: bytes) -> bytes:
    return np.frombuffer(zstd.decompress(packed), np.uint8).reshape(CELL.itemsize, -1).T.tobytes()


def load_homes(
    db: sqlite3.Connection, numbers: Iterable[int], *, only_clustered: bool = False
) -> dict[int, Homes]:
    """Of those articles that are reports."""
    rows = db.execute(
        "SELECT number, event_id, story_id FROM articles "
        "WHERE number IN (SELECT value FROM json_each(?)) AND follows IS NULL AND clustered >= ?",
        (json.dumps(list(numbers)), only_clustered),
    )
    return {number: Homes(event_id, story_id) for number, event_id, story_id in rows}


def load_moments(db: sqlite3.Connection, numbers: list[int]) -> list[float]:
    """In the order asked. One that is no longer stored has 0."""
    query = "SELECT coalesce(moment, 0) FROM json_each(?) LEFT JOIN articles ON number = value ORDER BY key"
    return [moment for (moment,) in db.execute(query, (json.dumps(numbers),))]


def unclustered_numbers(db: sqlite3.Connection, limit: int) -> list[int]:
    rows = db.execute("SELECT number FROM articles WHERE NOT clustered ORDER BY number LIMIT ?", (limit,))
    return [number for (number,) in rows]


def count_unclustered(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM articles WHERE NOT clustered").fetchone()[0])


def mark_clustered(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    db.executemany("UPDATE articles SET clustered = 1 WHERE number = ?", zip(numbers))


def mark_all_unclustered(db: sqlite3.Connection) -> None:
    db.execute("UPDATE OR FAIL articles SET clustered = 0")  # so SQLite copies no pages to undo it


def clustered_numbers(db: sqlite3.Connection) -> list[int]:
    return [number for (number,) in db.execute("SELECT number FROM articles WHERE clustered ORDER BY number")]


def latest_reports(db: sqlite3.Connection, group_id: str, level: Level[Account], limit: int) -> list[int]:
    """Of those in an event or story that clustering has seen."""
    rows = db.execute(
        f"SELECT number FROM articles WHERE {level.column} = ? AND follows IS NULL AND clustered "
        "ORDER BY moment DESC, number DESC LIMIT ?",
        (group_id, limit),
    )
    return [number for (number,) in rows]
