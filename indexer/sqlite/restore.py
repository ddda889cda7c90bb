"""Filling the state tables from published decisions, so that a replacement has the same state and ids."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from indexer.decisions import ArticleStored, EventDescribed, RecordRefused, StoryDescribed
from indexer.sqlite.article_store import store_analysis
from indexer.sqlite.correction_steps import finish_corrections
from indexer.sqlite.event_store import encode_event
from indexer.sqlite.frequency_store import forget_derived
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import found_series, mark_changed
from indexer.sqlite.migrations import format_2
from indexer.sqlite.outbox import (
    KAFKA,
    TABLES,
    Change,
    Checkpoint,
    last_sequence,
    write_cursor,
    write_publication,
)
from indexer.sqlite.prune import delete_articles
from indexer.sqlite.reprint_index import adopt_orphans, credit_originals, reprinted_reports
from indexer.sqlite.texts import Text, index_afresh, store_text
from shimai.analysis import Analysis
from shimai.articles import Article

_decode_article = msgspec.msgpack.Decoder(Article).decode
_decode_analysis = msgspec.msgpack.Decoder(Analysis).decode


def restore(db: sqlite3.Connection, records: Iterable[Change | Checkpoint]) -> None:
    """Replaces the state. Call it in a transaction; the owner then derives the rest."""
    forget_derived(db)
    for table in ("texts", "analyses", *(table for table, _ in TABLES.values())):
        db.execute(f"DELETE FROM {table}")
    checkpoint = Checkpoint(0, 0, [])
    stale_events: set[str | None] = set()
    stale_stories: set[str | None] = set()
    for record in records:
        if isinstance(record, Checkpoint):
            checkpoint = record
            stale_events, stale_stories = set(record.stale_events), set(record.stale_stories)
            continue
        _remove(db, record)
        _add(db, record)
        match record:
            case Change(decision=ArticleStored(article=article)):
                stale_events.add(article.event_id)
                stale_stories.add(article.story_id)
            case Change(decision=EventDescribed(event=event), row={"story_id": story_id}):
                stale_events.add(event.id if event.story_id != story_id else None)
                stale_stories.update((event.story_id, story_id))
    index_afresh(db)
    db.execute("UPDATE articles SET clustered = number < ?", (checkpoint.first_unclustered,))
    write_cursor(db, KAFKA, last_sequence(db))
    write_publication(db, input_offset=checkpoint.input_offset)
    for level, stale in ((EVENTS, stale_events), (STORIES, stale_stories)):
        db.execute(f"UPDATE {level.table} SET stale = record IS NULL AND merged_into IS NULL")
        mark_changed(db, stale, level)
    format_2.upgrade_records(db)
    _mend_references(db)
    _notice_lost_members(db)
    finish_corrections(db, checkpoint.corrections)


def _remove(db: sqlite3.Connection, change: Change) -> None:
    if change.kind == "article":
        delete_articles(db, "id = ?", change.key)
    else:
        table, key = TABLES[change.kind]
        db.execute(f"DELETE FROM {table} WHERE {key} = ?", (change.key,))


def _add(db: sqlite3.Connection, change: Change) -> None:
    if change.row is None:
        return
    row = dict(change.row)
    match change.decision:
        case ArticleStored(article=shown, search_text=search_text):
            row = format_2.upgrade_article_row(row, row["article"])
            number = row["number"]
            article = msgspec.structs.replace(_decode_article(row.pop("article")), content=shown.content)
            store_text(db, Text(number, article, search_text))
            store_analysis(db, number, _decode_analysis(row.pop("analysis")))
            _insert(db, "articles", row)
        case RecordRefused(reject=reject):
            _insert(db, "rejects", row | msgspec.structs.asdict(reject))
        case EventDescribed(event=event):
            _insert(db, "events", row | {"record": encode_event(event)})
            if event.series and event.story_id:  # the story's own change may not have been published
                found_series(db, event.series)
        case StoryDescribed(story=story):
            _insert(db, "stories", row | {"record": encode_event(story)})
        case _:
            _insert(db, TABLES[change.kind][0], row)


def _insert(db: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> None:
    # Names come from the table, never from the message.
    names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,)) if name in row]
    db.execute(f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})", row)


def _mend_references(db: sqlite3.Connection) -> None:
    """An owner that died while it published may have named events and stories that it had not yet got to."""
    _mend(db, "events", [("events", "merged_into"), ("articles", "event_id")])
    _mend(db, "stories", [("stories", "merged_into"), ("events", "story_id"), ("articles", "story_id")])
    db.execute(
        "UPDATE articles SET story_id = events.story_id FROM events "
        "WHERE events.id = event_id AND articles.story_id IS NOT events.story_id"
    )
    adopt_orphans(db, reprinted_reports(db))
    dangling = "SELECT coalesce(follows, id) FROM articles WHERE copy_of NOT IN (SELECT id FROM articles)"
    credit_originals(db, [report_id for (report_id,) in db.execute(dangling)])


def _notice_lost_members(db: sqlite3.Connection) -> None:
    """An article's change does not say which event and story it left."""
    for level in (EVENTS, STORIES):
        sizes = dict(db.execute(f"SELECT {level.column}, count(*) FROM articles GROUP BY 1"))
        records = map(
            level.decode,
            (row[0] for row in db.execute(f"SELECT record FROM {level.table} WHERE record NOT NULL")),
        )
        mark_changed(
            db, [each.id for each in records if sizes.get(each.id, each.copies) != each.copies], level
        )


def _mend(db: sqlite3.Connection, target: str, references: Iterable[tuple[str, str]]) -> None:
    """Makes each column name a row of the target that is there, and has not been merged away."""
    for table, column in references:
        db.execute(
            f"INSERT INTO {target} (id) SELECT {column} FROM {table} WHERE {column} IS NOT NULL "
            f"EXCEPT SELECT id FROM {target}"
        )
        while db.execute(
            f"UPDATE {table} SET {column} = old.merged_into FROM {target} AS old "
            f"WHERE old.id = {table}.{column} AND old.merged_into IS NOT NULL"
        ).rowcount:
            pass
