"""Articles with one text. Clustering goes by the first that was stored, which the others follow.

Readers are shown the earliest published as the original, so neither depends on the other.
"""

import sqlite3
from collections.abc import Iterable

from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.correction_log import spread_to_reprints
from indexer.sqlite.membership import mark_changed, tell
from shimai.analysis import Analysis
from shimai.events.reprints import BANDS, bands_of, is_reprint

# A template's notices all share bands; only the latest are compared, so the cost stays bounded.
REPORTS_PER_BAND = 4
_LATEST_IN_BANDS = " UNION ALL ".join(
    [f"SELECT * FROM (SELECT number FROM bands WHERE band = ? ORDER BY number DESC LIMIT {REPORTS_PER_BAND})"]
    * BANDS
)
# A date with no time of day is read as midnight in China, and may mean any time until the next.
_LATEST_TIME = "moment + 86399 * ((moment + 8 * 3600) % 86400 = 0)"


def file_as_reprint_or_report(db: sqlite3.Connection, number: int, analysis: Analysis) -> str | None:
    """Returns the id of the report that it follows, if any. Give that to `credit_originals`."""
    report = _report_of(db, analysis)
    if report is None:
        index_report(db, number, analysis)
        return None
    [(event_id, story_id, follows)] = db.execute(
        "UPDATE articles SET (follows, copy_of, event_id, story_id, reason) = "
        "(SELECT id, coalesce(copy_of, id), event_id, story_id, reason FROM articles WHERE number = ?) "
        "WHERE number = ? RETURNING event_id, story_id, follows",
        (report, number),
    )
    if event_id:
        mark_changed(db, [event_id])
    else:  # a report that others reprint is an event even alone, so it is looked at again
        tell(db, {report: story_id})  # leaving an event has just taken the reprint out of any story
        db.execute("UPDATE articles SET clustered = 0 WHERE number = ?", (report,))
    return str(follows)


def credit_originals(db: sqlite3.Connection, report_ids: Iterable[str | None]) -> None:
    """Of each report and its followers, the earliest published is the original. An undated one comes last."""
    for report_id in sorted(filter(None, set(report_ids))):
        changed = db.execute(
            "WITH original AS (SELECT id FROM articles WHERE id = ?1 OR follows = ?1 "
            f"ORDER BY iif(undated_at IS NULL, {_LATEST_TIME}, NULL) NULLS LAST, id LIMIT 1) "
            "UPDATE articles SET copy_of = nullif((SELECT id FROM original), id) "
            "WHERE (id = ?1 OR follows = ?1) AND copy_of IS NOT nullif((SELECT id FROM original), id) "
            "RETURNING event_id",
            (report_id,),
        )
        mark_changed(db, {event_id for (event_id,) in changed})


def reprinted_reports(db: sqlite3.Connection) -> list[str]:
    return [
        its_id for (its_id,) in db.execute("SELECT DISTINCT follows FROM articles WHERE follows NOT NULL")
    ]


def index_report(db: sqlite3.Connection, number: int, analysis: Analysis) -> None:
    bands = bands_of(analysis.fingerprint)
    db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, number) for band in bands])


def forget_report(db: sqlite3.Connection, number: int) -> None:
    [analysis] = load_analyses(db, [number])
    bands = bands_of(analysis.fingerprint)
    db.executemany("DELETE FROM bands WHERE band = ? AND number = ?", [(band, number) for band in bands])


def unfile(db: sqlite3.Connection, number: int) -> list[int]:
    """Before an article is corrected: forgets its text, and whom it follows or who follows it.

    Returns the articles that were followers, itself included if it was one, to be filed again.
    """
    forget_report(db, number)
    [(its_id, follows)] = db.execute("SELECT id, follows FROM articles WHERE number = ?", (number,))
    spread_to_reprints(db, [follows or its_id])
    rows = db.execute(
        "UPDATE articles SET follows = NULL, copy_of = NULL, clustered = 0 "
        "WHERE id = ?1 AND follows NOT NULL OR follows = ?1 RETURNING number",
        (its_id,),
    ).fetchall()
    credit_originals(db, [follows or its_id])
    return sorted(copy for (copy,) in rows)


def adopt_orphans(db: sqlite3.Connection, report_ids: Iterable[str]) -> list[int]:
    """Where one of these reports is gone, its first follower takes its place. Returns those that do."""
    query = (
        "SELECT number, id FROM articles WHERE follows = ?1 "
        "AND NOT EXISTS (SELECT 1 FROM articles WHERE id = ?1) ORDER BY number LIMIT 1"
    )
    heirs = []
    for report_id in report_ids:
        for number, heir in db.execute(query, (report_id,)).fetchall():
            db.execute("UPDATE articles SET follows = nullif(?, id) WHERE follows = ?", (heir, report_id))
            index_report(db, number, *load_analyses(db, [number]))
            credit_originals(db, [heir])
            heirs.append(number)
    return heirs


def is_reprinted(db: sqlite3.Connection, number: int) -> bool:
    query = "SELECT 1 FROM articles WHERE follows = (SELECT id FROM articles WHERE number = ?)"
    return db.execute(query, (number,)).fetchone() is not None


def _report_of(db: sqlite3.Connection, analysis: Analysis) -> int | None:
    if not (bands := bands_of(analysis.fingerprint)):
        return None
    numbers = sorted({number for (number,) in db.execute(_LATEST_IN_BANDS, bands)})
    candidates = zip(numbers, load_analyses(db, numbers) if numbers else [], strict=True)
    return next((number for number, other in candidates if is_reprint(analysis, other)), None)
