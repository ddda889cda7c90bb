"""Finding the stored report that an article reprints."""

import sqlite3

from indexer.sqlite.articles import load_analyses
from indexer.sqlite.membership import mark_changed
from shimai.analysis import Analysis
from shimai.events.reprints import bands_of, is_reprint

# A template's notices all share bands; only the latest are compared, so the cost stays bounded.
REPORTS_PER_BAND = 4


def file_as_reprint_or_report(db: sqlite3.Connection, number: int, analysis: Analysis) -> None:
    """A reprint goes wherever its original is."""
    original = _original_of(db, analysis)
    if original is None:
        index_report(db, number, analysis)
        return
    [(event_id,)] = db.execute(
        "UPDATE articles SET (copy_of, event_id, story_id, reason) = "
        "(SELECT id, event_id, story_id, 'reprint of ' || id FROM articles WHERE number = ?) "
        "WHERE number = ? RETURNING event_id",
        (original, number),
    )
    if event_id:
        mark_changed(db, [event_id])
    else:  # a report that others reprint is an event even alone, so it is looked at again
        db.execute("UPDATE articles SET clustered = 0 WHERE number = ?", (original,))


def index_report(db: sqlite3.Connection, number: int, analysis: Analysis) -> None:
    bands = bands_of(analysis.fingerprint)
    db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, number) for band in bands])


def unfile(db: sqlite3.Connection, number: int) -> list[int]:
    """Before an article is corrected: forgets its text, and whom it reprints or who reprints it.

    Returns the articles that were reprints, itself included if it was one, to be filed again.
    """
    [analysis] = load_analyses(db, [number])
    bands = bands_of(analysis.fingerprint)
    db.executemany("DELETE FROM bands WHERE band = ? AND number = ?", [(band, number) for band in bands])
    rows = db.execute(
        "UPDATE articles SET copy_of = NULL, clustered = 0, reason = '' "
        "WHERE number = ?1 AND copy_of IS NOT NULL OR copy_of = (SELECT id FROM articles WHERE number = ?1) "
        "RETURNING number",
        (number,),
    )
    return sorted(copy for (copy,) in rows)


def is_reprinted(db: sqlite3.Connection, number: int) -> bool:
    query = "SELECT 1 FROM articles WHERE copy_of = (SELECT id FROM articles WHERE number = ?)"
    return db.execute(query, (number,)).fetchone() is not None


def _original_of(db: sqlite3.Connection, analysis: Analysis) -> int | None:
    query = "SELECT number FROM bands WHERE band = ? ORDER BY number DESC LIMIT ?"
    bands = bands_of(analysis.fingerprint)
    numbers = sorted({number for band in bands for (number,) in db.execute(query, (band, REPORTS_PER_BAND))})
    candidates = zip(numbers, load_analyses(db, numbers) if numbers else [], strict=True)
    return next((number for number, other in candidates if is_reprint(analysis, other)), None)
