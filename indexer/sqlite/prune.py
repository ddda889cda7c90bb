"""Removing old articles. The records of their events and stories stay."""

import sqlite3

from indexer.sqlite.corrections import hand_on_detachments
from indexer.sqlite.events import mark_described, stale_ids
from indexer.sqlite.levels import STORIES


def count_older(db: sqlite3.Connection, before: float) -> int:
    return int(db.execute("SELECT count(*) FROM articles WHERE moment < ?", (before,)).fetchone()[0])


def delete_older(db: sqlite3.Connection, before: float) -> None:
    """What is derived from the articles must be rebuilt afterwards."""
    waiting = set(stale_ids(db, level=STORIES))
    delete_articles(db, "moment < ?", before)
    promote_orphaned_reprints(db)
    # A promotion is no news: described again, a story would shrink to the articles that are left.
    for story_id in set(stale_ids(db, level=STORIES)) - waiting:
        mark_described(db, story_id, STORIES)


def delete_articles(db: sqlite3.Connection, condition: str, value: str | float) -> None:
    for table in ("texts", "analyses", "articles"):
        db.execute(
            f"DELETE FROM {table} WHERE number IN (SELECT number FROM articles WHERE {condition})", (value,)
        )


def promote_orphaned_reprints(db: sqlite3.Connection) -> None:
    """Where a report is gone, the first of its reprints takes its place."""
    heirs = db.execute(
        "SELECT copy_of, id, min(number) FROM articles "
        "WHERE copy_of IS NOT NULL AND copy_of NOT IN (SELECT id FROM articles) GROUP BY copy_of"
    ).fetchall()
    hand_on_detachments(db, {gone: heir for gone, heir, _ in heirs})
    for gone, heir, _ in heirs:
        db.execute("UPDATE articles SET copy_of = NULL WHERE id = ?", (heir,))
        db.execute(
            "UPDATE articles SET copy_of = ?1, reason = 'reprint of ' || ?1 WHERE copy_of = ?2", (heir, gone)
        )
