"""Bringing the stored articles to the present table of outlets."""

import sqlite3
from collections.abc import Iterable

from indexer.sqlite.database import in_slices
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import all_numbers, mark_changed
from indexer.sqlite.outbox import publish_again
from indexer.sqlite.packing import unpack_shown
from indexer.sqlite.state_entries import read_entry, write_entry
from indexer.sqlite.texts import load_article
from shimai.outlets import Outlets

# The entry that holds the digest of the table by which every stored article has its outlet.
OUTLETS = "outlets"


def refresh_outlets(db: sqlite3.Connection, outlets: Outlets) -> None:
    """Does nothing unless the table has changed. Only the owner may call it."""
    if read_entry(db, OUTLETS, str) == outlets.digest:
        return
    write_entry(db, OUTLETS, "mixed")  # no table's digest, should this be cut short
    for numbers in in_slices(db, all_numbers(db)):
        _credit(db, outlets, "number BETWEEN ? AND ?", numbers[0], numbers[-1])
    write_entry(db, OUTLETS, outlets.digest)


def credit_copies(db: sqlite3.Connection, outlets: Outlets, article_ids: Iterable[str | None]) -> None:
    """For those articles and their followers, once it is known which of them is the original."""
    for article_id in sorted(filter(None, set(article_ids))):
        _credit(db, outlets, "id = ?1 OR follows = ?1", article_id)


def _credit(db: sqlite3.Connection, outlets: Outlets, condition: str, *values: object) -> None:
    rows = db.execute(
        "SELECT number, outlet, copy_of, event_id, story_id, analysis "
        f"FROM articles JOIN analyses USING (number) WHERE {condition}",
        values,
    )
    for number, old, copy_of, event_id, story_id, analysis in rows.fetchall():
        article, outlet_of = load_article(db, number), outlets.of_reprint if copy_of else outlets.of
        if (new := outlet_of(article, unpack_shown(analysis).outlet)) != old:
            db.execute("UPDATE articles SET outlet = ? WHERE number = ?", (new, number))
            publish_again(db, [("article", article.id)])
            mark_changed(db, [event_id], EVENTS)
            mark_changed(db, [story_id], STORIES)
