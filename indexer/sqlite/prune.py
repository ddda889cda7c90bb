"""Removing old articles and all that only they kept alive, a slice at a time."""

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from indexer.sqlite import identities, membership, reprint_index
from indexer.sqlite.correction_log import forget_moot_corrections, spread_to_reprints
from indexer.sqlite.database import SLICE, in_slices, transaction
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.outbox import read_cursor, write_cursor
from indexer.sqlite.state_entries import delete_entry, read_entries, write_entry
from indexer.sqlite.texts import INDEXES, load_texts, unindex_texts

# The index is merged when its pruned articles are this share of the stored, so each costs the same.
WASTED_SHARE, MERGE_PAGES = 0.2, 500

_ASKED = "prune/"
_RECLAIMED = "reclaimed"  # beside the cursors: how many articles had been pruned at the last merge
_IS_OLDER = "coalesce(undated_at, moment) < ?"  # an undated article is as old as its arrival


class Request(NamedTuple):
    """It is kept with the decisions until it is done, so the next owner finishes it."""

    before: float
    last_number: int  # what is stored after the request stays


def count_older(db: sqlite3.Connection, before: float) -> int:
    return int(db.execute(f"SELECT count(*) FROM articles WHERE {_IS_OLDER}", (before,)).fetchone()[0])


def request_pruning(db: sqlite3.Connection, before: float) -> None:
    write_entry(db, f"{_ASKED}{before}", Request(before, membership.last_number(db)))


def next_request(db: sqlite3.Connection) -> Request | None:
    return next(iter(read_entries(db, _ASKED, Request).values()), None)


def oldest_articles(db: sqlite3.Connection, request: Request) -> list[int]:
    query = f"SELECT number FROM articles WHERE {_IS_OLDER} AND +number <= ? LIMIT ?"
    return [number for (number,) in db.execute(query, (*request, SLICE))]


def remove_articles(db: sqlite3.Connection, numbers: Sequence[int]) -> list[int]:
    """An event or story goes with its last article. Returns the reprints that have become reports."""
    query = (
        "SELECT coalesce(follows, id), event_id, story_id FROM articles "
        "WHERE number IN (SELECT value FROM json_each(?))"
    )
    rows = db.execute(query, (json.dumps(numbers),)).fetchall()
    reports, events, stories = (sorted(filter(None, set(column))) for column in zip(*rows, strict=True))
    spread_to_reprints(db, reports)
    for number in numbers:
        identities.forget(db, number)
        reprint_index.forget_report(db, number)
    unindex_texts(db, load_texts(db, numbers))
    delete_articles(db, "number IN (SELECT value FROM json_each(?))", json.dumps(numbers))
    heirs = reprint_index.adopt_orphans(db, reports)
    reprint_index.credit_originals(db, reports)
    remove_if_empty(db, events, stories)
    return heirs


def delete_articles(db: sqlite3.Connection, condition: str, value: str) -> None:
    """The full-text indexes are left to the caller."""
    for table in ("cells", "texts", "analyses", "articles"):
        db.execute(
            f"DELETE FROM {table} WHERE number IN (SELECT number FROM articles WHERE {condition})", (value,)
        )


def reclaim_some(db: sqlite3.Connection) -> bool:
    """Whether there is more to do. Deleting adds to a full-text index, until all of it is merged."""
    [(stored,)] = db.execute("SELECT count(*) FROM articles")
    pruned, written = membership.last_number(db) - stored, db.total_changes
    begins = pruned - read_cursor(db, _RECLAIMED) > WASTED_SHARE * stored
    with transaction(db):
        # A negative count starts a merge of everything, and a positive one goes on with it.
        for index in INDEXES:
            db.execute(
                f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)",
                (-MERGE_PAGES if begins else MERGE_PAGES,),
            )
        if begins:
            write_cursor(db, _RECLAIMED, pruned)
    return db.total_changes - written > len(INDEXES)


def finish_pruning(db: sqlite3.Connection, request: Request) -> None:
    """Once the articles are gone: old refusals, and the records that format 1 kept of pruned events."""
    query = "SELECT id FROM {} WHERE last_at < ? AND merged_into IS NULL"
    events, stories = (
        [its_id for (its_id,) in db.execute(query.format(level.table), (request.before,))]
        for level in (EVENTS, STORIES)
    )
    for ids in in_slices(db, events):
        remove_if_empty(db, [each for each in ids if not membership.has_articles(db, each)], [])
    for ids in in_slices(db, stories):
        remove_if_empty(db, [], [each for each in ids if membership.is_deserted(db, each)])
    query = "SELECT key FROM rejects WHERE refused_at IS NULL OR refused_at < ?"
    for keys in in_slices(db, db.execute(query, (request.before,)).fetchall()):
        db.executemany("DELETE FROM rejects WHERE key = ? AND refused_at NOT NULL", keys)
        db.executemany(f"UPDATE rejects SET refused_at = {time.time()} WHERE key = ?", keys)
    query = "SELECT id FROM events WHERE split_from NOT IN (SELECT id FROM events)"
    for rows in in_slices(db, db.execute(query).fetchall()):
        db.executemany("UPDATE events SET split_from = NULL, stale = merged_into IS NULL WHERE id = ?", rows)
    with transaction(db):
        forget_moot_corrections(db, request.before)
        delete_entry(db, f"{_ASKED}{request.before}")


def emptied_events(db: sqlite3.Connection) -> dict[str, str]:
    """Those that format 1 kept without articles, by the articles that they quote.

    When one of these is crawled again it forms its event anew, and the old record must go.
    """
    query = (
        "SELECT record FROM events "
        "WHERE NOT EXISTS (SELECT 1 FROM articles WHERE event_id = events.id) AND record NOT NULL"
    )
    events = (EVENTS.decode(record) for (record,) in db.execute(query))
    return {step.article_id: event.id for event in events for step in event.timeline}


def remove_if_empty(db: sqlite3.Connection, events: Sequence[str], stories: Sequence[str]) -> None:
    """The others are described again from what is left."""
    left = set(stories)
    for event_id in events:
        if not membership.has_articles(db, event_id):
            gone = db.execute(
                "DELETE FROM events WHERE id = ?1 OR merged_into = ?1 RETURNING story_id", (event_id,)
            )
            left.update(story_id for (story_id,) in gone if story_id)
    for story_id in sorted(left):
        if membership.is_deserted(db, story_id):
            membership.end(db, story_id, None, STORIES)
    membership.mark_changed(db, events)
    membership.mark_changed(db, left, STORIES)
