"""The stream's frequencies, which are the last of all that the owner derives."""

import sqlite3

from shimai.events.frequencies import Frequencies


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
