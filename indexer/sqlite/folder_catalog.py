"""The catalog of a data folder, read straight from its SQLite file."""

import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from indexer.catalog import Hit, Hits, Status, StoredArticle, Suggestion, T
from indexer.dictionary_digest import DICTIONARY, indexed_segmenter
from indexer.querying import in_period
from indexer.selection import EVERYTHING, Selection, Tally
from indexer.sqlite.database import open_database
from indexer.sqlite.event_cache import EventCache
from indexer.sqlite.event_store import load_account
from indexer.sqlite.levels import EVENTS, STORIES, Level, Record_co
from indexer.sqlite.state_entries import read_entry
from indexer.sqlite.status import read_status
from indexer.sqlite.stored_articles import select_articles
from shimai.articles import Reject
from shimai.events.records import Account, Event, Story
from shimai.folder import DataFolder

if TYPE_CHECKING:
    from indexer.sqlite.finder import Finder, FinderCache
    from shimai.text.search_terms import SearchSegmenter

NO_LIMIT = -1


class SqliteCatalog:
    """Any number of threads may use it while the owner writes. Each call sees one committed state."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._idle = deque([open_database(folder)])
        self._events = EventCache(EVENTS)
        self._stories = EventCache(STORIES)
        self._found: FinderCache | None = None

    def events(self, since: datetime | None = None, until: datetime | None = None) -> list[Event]:
        with self._snapshot() as db:
            return in_period(self._events.current(db), since, until)

    def event(self, event_id: str) -> Event | None:
        return self.events_by_id([event_id]).get(event_id)

    def events_by_id(self, event_ids: Sequence[str]) -> dict[str, Event]:
        return self._by_id(event_ids, EVENTS)

    def article_ids(self, event_id: str) -> list[str]:
        return self._member_ids(event_id, EVENTS)

    def stories(self, since: datetime | None = None, until: datetime | None = None) -> list[Story]:
        with self._snapshot() as db:
            return in_period(self._stories.current(db), since, until)

    def story(self, story_id: str) -> Story | None:
        return self.stories_by_id([story_id]).get(story_id)

    def stories_by_id(self, story_ids: Sequence[str]) -> dict[str, Story]:
        return self._by_id(story_ids, STORIES)

    def story_article_ids(self, story_id: str) -> list[str]:
        return self._member_ids(story_id, STORIES)

    def named(self) -> list[Event | Story]:
        query = "SELECT record FROM {} WHERE name NOT NULL AND record NOT NULL ORDER BY id"
        with self._snapshot() as db:
            events = [EVENTS.decode(record) for (record,) in db.execute(query.format(EVENTS.table))]
            return [
                *events,
                *(STORIES.decode(record) for (record,) in db.execute(query.format(STORIES.table))),
            ]

    def article(self, article_id: str) -> StoredArticle | None:
        with self._snapshot() as db:
            return next(select_articles(db, "WHERE id = ?", (article_id,)), None)

    def articles(
        self,
        event_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        *,
        story_id: str | None = None,
        only: Selection = EVERYTHING,
    ) -> Iterator[StoredArticle]:
        page = (NO_LIMIT if limit is None else limit, offset)
        asked: dict[str, str] = {}
        with self._snapshot() as db:
            if only != EVERYTHING:
                chosen = replace(only, event_id=event_id or only.event_id, story_id=story_id or only.story_id)
                with self._finder(db) as finder:
                    asked["number IN (SELECT value FROM json_each(?))"] = str(finder.select(chosen).tolist())
            for level, its_id in (EVENTS, event_id), (STORIES, story_id):
                if its_id is not None:
                    asked[f"{level.column} = ?"] = _current(db, its_id, level)
            clauses = f"WHERE {' AND '.join(asked) or 1} ORDER BY moment, id LIMIT ? OFFSET ?"
            yield from select_articles(db, clauses, (*asked.values(), *page))

    def search(
        self, only: Selection, words: Sequence[str], limit: int, offset: int = 0, *, newest: bool = False
    ) -> Hits:
        with self._snapshot() as db:
            with self._finder(db) as finder:
                ranked = finder.rank(numbers := finder.select(only), words, newest, offset, limit)
            hits = [
                Hit(a, score) for n, score in ranked for a in select_articles(db, "WHERE number = ?", (n,))
            ]
        return Hits(len(numbers), hits)

    def count(self, selections: Sequence[Selection]) -> list[int]:
        with self._snapshot() as db, self._finder(db) as finder:
            return [len(finder.select(only)) for only in selections]

    def tally(self, only: Selection) -> Tally:
        with self._snapshot() as db, self._finder(db) as finder:
            return finder.tally(finder.select(only))

    def complete(self, text: str, limit: int) -> list[Suggestion]:
        from indexer.sqlite.completions import complete  # loads OpenCC, which listing events does not need

        with self._snapshot() as db:
            return complete(db, text, limit)

    def segmenter(self) -> "SearchSegmenter":
        return indexed_segmenter(self._folder, self.entry(DICTIONARY, str))

    def entry(self, key: str, kind: type[T]) -> T | None:
        with self._snapshot() as db:
            return read_entry(db, key, kind)

    def rejects(self, limit: int | None = None) -> Iterator[Reject]:
        with self._snapshot() as db:
            rows = db.execute(
                "SELECT source, reason, payload FROM rejects "
                "WHERE rowid IN (SELECT rowid FROM rejects ORDER BY rowid DESC LIMIT ?) ORDER BY rowid",
                (NO_LIMIT if limit is None else limit,),
            )
            yield from (Reject(*row) for row in rows)

    def status(self) -> Status:
        with self._snapshot() as db:
            return read_status(db)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _finder(self, db: sqlite3.Connection) -> "AbstractContextManager[Finder]":
        from indexer.sqlite.finder import FinderCache  # loads NumPy, which listing events does not need

        self._found = self._found or FinderCache()
        return self._found.finder(db)

    def _by_id(self, ids: Sequence[str], level: Level[Record_co]) -> dict[str, Record_co]:
        with self._snapshot() as db:
            found = {asked: load_account(db, _current(db, asked, level), level) for asked in ids}
        return {asked: record for asked, record in found.items() if record}

    def _member_ids(self, its_id: str, level: Level[Account]) -> list[str]:
        with self._snapshot() as db:
            query = f"SELECT id FROM articles WHERE {level.column} = ? ORDER BY moment, id"
            return [article_id for (article_id,) in db.execute(query, (_current(db, its_id, level),))]

    @contextmanager
    def _snapshot(self) -> Iterator[sqlite3.Connection]:
        """Lends a connection that nobody else is using, inside a read transaction."""
        try:
            db = self._idle.pop()
        except IndexError:
            db = open_database(self._folder)
        db.execute("BEGIN")
        try:
            yield db
        except BaseException:
            db.close()  # a half-read cursor would pin it to this moment
            raise
        db.rollback()
        self._idle.append(db)


def _current(db: sqlite3.Connection, its_id: str, level: Level[Account]) -> str:
    """Its own id, or its successor's."""
    row = db.execute(f"SELECT merged_into FROM {level.table} WHERE id = ?", (its_id,)).fetchone()
    return str(row[0]) if row and row[0] else its_id
