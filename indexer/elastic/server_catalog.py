"""The catalog of a search server."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from indexer.catalog import Hit, Hits, Status, StoredArticle, Suggestion, T
from indexer.dictionary_digest import DICTIONARY, indexed_segmenter
from indexer.elastic.accounts import Accounts
from indexer.elastic.documents import article_key, entry_key
from indexer.elastic.reading import PAGE_SIZE, count, fetch, scan, search
from indexer.elastic.selecting import filters_of
from indexer.elastic.server import Json, Server
from indexer.querying import MOST_HITS, in_period, instant, offer
from indexer.selection import DAY_OFFSET_SECONDS, DAY_SECONDS, EVERYTHING, Selection, Tally, day_of
from indexer.sqlite.state_entries import CLOCK, LAST_CLUSTERED
from shimai.articles import MISSED, Reject, count_missed
from shimai.events.records import Event, Story
from shimai.folder import DataFolder
from shimai.suggest.completion import read_typed

if TYPE_CHECKING:
    from shimai.text.search_terms import SearchSegmenter

_OLDEST_FIRST = [{"seconds": "asc"}, {"key": "asc"}]
_NEWEST_FIRST = [{"seconds": "desc"}, {"key": "asc"}]
_SHOWN = {"excludes": ["terms", "tokens"]}
# Three lists of so many, and the days, stay under a server's 65,535.
_MOST_BUCKETS = 15_000
# Most completions are settled by the first few events' suggestions.
_SUGGESTIONS_PAGE = 100


class ElasticCatalog:
    """Any number of threads may use it. Of the data folder it needs only the user dictionary."""

    def __init__(self, server: Server, folder: DataFolder) -> None:
        self._server = server
        self._folder = folder
        self._events = Accounts(server, "events", Event, "event_id")
        self._stories = Accounts(server, "stories", Story, "story_id")

    def events(self, since: datetime | None = None, until: datetime | None = None) -> list[Event]:
        return in_period((event for _, event in self.versioned_events()), since, until)

    def versioned_events(self) -> list[tuple[int, Event]]:
        return self._events.versioned()

    def event(self, event_id: str) -> Event | None:
        return self.events_by_id([event_id]).get(event_id)

    def events_by_id(self, event_ids: Sequence[str]) -> dict[str, Event]:
        return self._events.by_id(event_ids)

    def article_ids(self, event_id: str) -> list[str]:
        return self._article_ids(self._events.members(event_id))

    def stories(self, since: datetime | None = None, until: datetime | None = None) -> list[Story]:
        return in_period((story for _, story in self._stories.versioned()), since, until)

    def story(self, story_id: str) -> Story | None:
        return self.stories_by_id([story_id]).get(story_id)

    def stories_by_id(self, story_ids: Sequence[str]) -> dict[str, Story]:
        return self._stories.by_id(story_ids)

    def story_article_ids(self, story_id: str) -> list[str]:
        return self._article_ids(self._stories.members(story_id))

    def named(self) -> list[Event | Story]:
        return [*self._events.named(), *self._stories.named()]

    def article(self, article_id: str) -> StoredArticle | None:
        return next(map(_article, fetch(self._server, "articles", [article_key(article_id)])), None)

    def articles(
        self,
        event_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        *,
        story_id: str | None = None,
        only: Selection = EVERYTHING,
    ) -> Iterator[StoredArticle]:
        members = self._query(Selection(event_id=event_id, story_id=story_id))
        body = {"query": {"bool": {"filter": [members, self._query(only)]}}, "sort": _OLDEST_FIRST}
        return map(_article, self._stretch(body, offset, limit))

    def search(
        self, only: Selection, words: Sequence[str], limit: int, offset: int = 0, *, newest: bool = False
    ) -> Hits:
        should = [{"term": {"terms": word}} for word in words]
        body = {
            "query": {"bool": {"filter": self._query(only), "should": should, "minimum_should_match": 0}},
            "sort": _NEWEST_FIRST if newest else [{"_score": "desc"}, *_OLDEST_FIRST],
            "track_scores": True,
        }
        if offset + limit <= MOST_HITS:
            page = {"from": offset, "size": limit, "track_total_hits": True, "_source": _SHOWN}
            reply = search(self._server, "articles", body | page)["hits"]
            total, found = reply["total"]["value"], reply["hits"]
        else:
            [total], found = self.count([only]), self._stretch(body, offset, limit)
        return Hits(total, [Hit(_article(hit), hit["_score"] if words else 0.0) for hit in found])

    def count(self, selections: Sequence[Selection]) -> list[int]:
        body = {"size": 0, "track_total_hits": True}
        replies = (search(self._server, "articles", body | {"query": self._query(o)}) for o in selections)
        return [reply["hits"]["total"]["value"] for reply in replies]

    def tally(self, only: Selection) -> Tally:
        days = {"field": "seconds", "interval": DAY_SECONDS, "offset": DAY_SECONDS - DAY_OFFSET_SECONDS}
        figures: Json = {
            field: {"terms": {"field": field, "size": _MOST_BUCKETS}}
            for field in ("outlet", "event_id", "story_id")
        } | {"days": {"histogram": days | {"min_doc_count": 1}}}
        body = {"size": 0, "query": self._query(only), "aggs": figures}
        counts = {
            name: {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"] if bucket["key"] != ""}
            for name, found in search(self._server, "articles", body)["aggregations"].items()
        }
        by_day = {day_of(seconds): count for seconds, count in counts["days"].items()}
        return Tally(by_day, counts["outlet"], counts["event_id"], counts["story_id"])

    def complete(self, text: str, limit: int) -> list[Suggestion]:
        typed = read_typed(text)
        if typed is None:
            return []
        every_piece = {"bool": {"filter": [{"prefix": {"keys": piece}} for piece in typed.pieces]}}
        body = {
            "query": {"bool": {"should": [{"prefix": {"keys": typed.whole}}, every_piece]}},
            "sort": [{"heat_rank": "desc"}, {"event_id": "asc"}, {"place": "asc"}],
            "_source": list(Suggestion.__struct_fields__),
        }
        hits = scan(self._server, "suggestions", body, _SUGGESTIONS_PAGE)
        return offer((msgspec.convert(hit["_source"], Suggestion) for hit in hits), limit)

    def segmenter(self) -> "SearchSegmenter":
        return indexed_segmenter(self._folder, self.entry(DICTIONARY, str))

    def entry(self, key: str, kind: type[T]) -> T | None:
        value = self._entries(key).get(key)
        return None if value is None else msgspec.convert(value, kind)

    def rejects(self, limit: int | None = None) -> Iterator[Reject]:
        if limit is None:
            hits = scan(self._server, "rejects", {"sort": [{"order": "asc"}]})
        else:
            latest = scan(self._server, "rejects", {"sort": [{"order": "desc"}]}, min(limit or 1, PAGE_SIZE))
            hits = reversed(list(islice(latest, limit)))
        return (msgspec.convert(hit["_source"], Reject) for hit in hits)

    def status(self) -> Status:
        figures = {
            "unassigned": {"missing": {"field": "event_id"}},
            "last_stored": {"max": {"field": "stored_at"}},
            "recent": {"filter": {"range": {"stored_at": {"gt": "now-1m"}}}},
        }
        articles = search(self._server, "articles", {"size": 0, "track_total_hits": True, "aggs": figures})
        found, entries = articles["aggregations"], self._entries(CLOCK, LAST_CLUSTERED)
        stored_millis = found["last_stored"]["value"]
        gaps = {"post_filter": {"prefix": {"source": MISSED}}, "size": MOST_HITS, "_source": ["source"]}
        rejects = search(
            self._server, "rejects", gaps | {"aggs": {"all": {"value_count": {"field": "order"}}}}
        )
        return Status(
            articles=articles["hits"]["total"]["value"],
            unassigned=found["unassigned"]["doc_count"],
            events=count(self._server, "events"),
            rejects=rejects["aggregations"]["all"]["value"],
            clock=instant(entries.get(CLOCK)),
            last_stored_at=instant(stored_millis and stored_millis / 1000),
            last_clustered_at=instant(entries.get(LAST_CLUSTERED)),
            stored_last_minute=found["recent"]["doc_count"],
            waiting=None,
            missed=count_missed(hit["_source"]["source"] for hit in rejects["hits"]["hits"]),
        )

    def close(self) -> None:
        self._server.close()

    def _query(self, only: Selection) -> Json:
        members = [self._events.members(only.event_id), self._stories.members(only.story_id)]
        return {"bool": {"filter": [*members, *filters_of(only)]}}

    def _stretch(self, body: Json, offset: int, limit: int | None) -> Iterator[Json]:
        """At any depth; `from` stops at 10,000."""
        if offset:
            skipped = scan(self._server, "articles", body | {"_source": False}, min(offset, MOST_HITS))
            last = next(islice(skipped, offset - 1, None), None)
            if last is None:
                return
            body = body | {"search_after": last["sort"]}
        hits = scan(self._server, "articles", body | {"_source": _SHOWN}, min(limit or PAGE_SIZE, PAGE_SIZE))
        yield from islice(hits, limit)

    def _article_ids(self, query: Json) -> list[str]:
        body = {"query": query, "sort": _OLDEST_FIRST, "_source": ["id"]}
        return [hit["_source"]["id"] for hit in scan(self._server, "articles", body, MOST_HITS)]

    def _entries(self, *keys: str) -> Json:
        named = {entry_key(key): key for key in keys}
        documents = fetch(self._server, "state", list(named))
        return {named[document["_id"]]: document["_source"]["value"] for document in documents}


def _article(document: Json) -> StoredArticle:
    return msgspec.convert(document["_source"], StoredArticle)
