"""Where reports are looked up by their terms, and the stream's frequencies that those are weighed with."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from shimai.events.frequencies import Frequencies


def load_postings(db: sqlite3.Connection, keys: Sequence[int]) -> dict[int, bytes]:
    query = (
        "SELECT postings.key, reports FROM json_each(?) AS asked JOIN postings ON postings.key = asked.value"
    )
    return dict(db.execute(query, (json.dumps(keys),)))


def save_postings(db: sqlite3.Connection, postings: Mapping[int, bytes]) -> None:
    from shimai.events.neighbours import latest  # loads SciPy, which describing does without

    rows = zip(postings, map(latest, postings.values()), strict=True)
    db.executemany("INSERT OR REPLACE INTO postings VALUES (?, ?)", rows)
    db.executemany("DELETE FROM postings WHERE key = ?", ((key,) for key in postings if not postings[key]))


def forget_derived(db: sqlite3.Connection) -> None:
    """The frequencies are saved last, so their absence shows that deriving the rest was cut short."""
    for table in ("frequencies", "identities", "cells", "postings", "bands"):
        db.execute(f"DELETE FROM {table}")


def is_derived(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM frequencies").fetchone() is not None


def load_frequencies(db: sqlite3.Connection) -> tuple[int, Frequencies]:
    """The number of the last article counted, and the counts."""
    row = db.execute("SELECT counted_to, counts FROM frequencies").fetchone()
    return (row[0], Frequencies.from_bytes(row[1])) if row else (0, Frequencies())


def save_frequencies(db: sqlite3.Connection, counted_to: int, frequencies: Frequencies) -> None:
    db.execute("DELETE FROM frequencies")
    db.execute("INSERT INTO frequencies VALUES (?, ?)", (counted_to, frequencies.to_bytes()))
