"""The documents that each decision writes or deletes.

A decision's (epoch, sequence) is the document's external version, so a replay or a late write changes
nothing. A merged event or story is deleted with its suggestions, and the index of state keeps its successor.
"""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import assert_never

from msgspec.structs import asdict, replace

from indexer.decisions import (
    ArticleStored,
    Decision,
    EntrySet,
    EventDescribed,
    EventMerged,
    RecordRefused,
    Removed,
    StoryDescribed,
    StoryMerged,
)
from indexer.dictionary_digest import search_segmenter
from indexer.elastic.bulk import Write
from indexer.elastic.layout import Index, alias
from indexer.elastic.server import Json
from indexer.kibana.dashboard_links import members_link, query_link
from indexer.querying import query_words
from shimai.events.records import Account, Event, Story
from shimai.folder import DataFolder
from shimai.hotspots.heat import heat_of, heat_rank
from shimai.hotspots.places import places_of
from shimai.search.exact import exact_text
from shimai.suggest.completion import MOST_SUGGESTIONS, completions_of

MOST_ID_BYTES = 512  # the server's limit
# Enough to order a board by; past it a cold event stops changing, and is no longer written.
HEAT_DIGITS = 3


def article_key(article_id: str) -> str:
    encoded = article_id.encode(errors="replace")
    return article_id if len(encoded) <= MOST_ID_BYTES else f"sha256:{hashlib.sha256(encoded).hexdigest()}"


def successor_key(index: Index, its_id: str) -> str:
    return f"successor:{its_id}" if index == "events" else f"successor-in-{index}:{its_id}"


def entry_key(key: str) -> str:
    return f"entry:{key}"


def heat_fields(event: Event, now: datetime) -> Json:
    heat = heat_of(event, now)
    return {
        "heat": round(heat.value, HEAT_DIGITS),
        "burst": round(heat.burst, HEAT_DIGITS),
        "state": heat.state,
    }


class Documents:
    def __init__(self, prefix: str, folder: DataFolder) -> None:
        self._articles_view = alias(prefix, "articles")
        self._folder = folder

    def all_writes(self, decisions: Iterable[Decision], now: datetime) -> Iterator[Write]:
        for origin, each in enumerate(decisions):
            # An event that is newer than `now` would otherwise look dormant until heat is next refreshed.
            its_now = max(now, each.event.last_at) if isinstance(each, EventDescribed) else now
            yield from (replace(write, origin=origin) for write in self.writes(each, its_now))

    def writes(self, decision: Decision, now: datetime) -> Iterator[Write]:
        key, version = decision.key, decision.version
        match decision:
            case ArticleStored():
                yield Write("articles", article_key(key), version, _article(decision))
            case EventDescribed(event=event):
                yield Write("events", key, version, self.event(event, now))
                yield Write("state", successor_key("events", key), version, None)  # a merge may be undone
                yield from _suggestion_slots(key, version, self._suggestions(event))
            case EventMerged(successor=successor):
                yield from _withdraw_event(key, version, {"value": successor})
            case StoryDescribed(story=story):
                yield Write("stories", key, version, self._story(story))
                yield Write("state", successor_key("stories", key), version, None)
            case StoryMerged(successor=successor):
                yield from _withdraw("stories", key, version, {"value": successor})
            case RecordRefused(reject=reject):
                yield Write("rejects", key, version, asdict(reject) | {"order": version})
            case EntrySet(value=value):
                yield Write("state", entry_key(key), version, {"value": value})
            case Removed():
                yield from _remove(decision)
            case _:
                assert_never(decision)

    def event(self, event: Event, now: datetime) -> Json:
        return self._account(event, "event_id") | {
            "places": places_of(event),
            "story_id": event.story_id,
            "series": event.series and event.series.title,
            **heat_fields(event, now),
        }

    def _story(self, story: Story) -> Json:
        return self._account(story, "story_id") | {
            "event_ids": story.event_ids,
            "events": len(story.event_ids),
            "routine": story.routine,
        }

    def _account(self, account: Account, field: str) -> Json:
        """The record, and beside it the fields that dashboards search and aggregate."""
        return {
            "id": account.id,
            "title": account.title,
            "is_named": account.is_named,
            "merged_ids": account.merged_ids,
            "first_at": account.first_at,
            "last_at": account.last_at,
            "reports": account.reports,
            "copies": account.copies,
            "outlets": account.outlets,
            "keyphrases": [phrase.text for phrase in account.keyphrases],
            "queries": [query.text for query in account.queries],
            "link": members_link(self._articles_view, field, account.id),
            "record": account,
        }

    def _suggestions(self, event: Event) -> list[Json]:
        segmenter, rank = search_segmenter(self._folder), heat_rank(event)
        return [
            {
                "text": completion.text,
                "event_id": event.id,
                "event_title": event.title,
                "place": place,
                "precision": completion.precision,
                "heat_rank": rank,
                "keys": completion.keys,
                "link": query_link(self._articles_view, query_words(segmenter, completion.text)),
            }
            for place, completion in enumerate(completions_of(event))
        ]


def _article(decision: ArticleStored) -> Json:
    return asdict(decision.article) | {
        "key": article_key(decision.key),
        "terms": decision.search_text,
        "tokens": exact_text(decision.article.title, decision.article.content),
        "seconds": decision.article.moment.timestamp(),  # a date field keeps only milliseconds
        "stored_at": datetime.fromtimestamp(decision.stored_at, UTC),
    }


def _suggestion_slots(event_id: str, version: int, suggestions: list[Json]) -> Iterator[Write]:
    """Every slot is written or emptied, so stale suggestions go without first being looked up."""
    for slot in range(MOST_SUGGESTIONS):
        document = suggestions[slot] if slot < len(suggestions) else None
        yield Write("suggestions", f"{event_id}:{slot}", version, document)


def _withdraw(index: Index, its_id: str, version: int, successor: Json | None) -> Iterator[Write]:
    yield Write("state", successor_key(index, its_id), version, successor)
    yield Write(index, its_id, version, None)


def _withdraw_event(event_id: str, version: int, successor: Json | None) -> Iterator[Write]:
    yield from _withdraw("events", event_id, version, successor)
    yield from _suggestion_slots(event_id, version, [])


def _remove(decision: Removed) -> Iterator[Write]:
    key, version = decision.key, decision.version
    match decision.kind:
        case "article":
            yield Write("articles", article_key(key), version, None)
        case "event":
            yield from _withdraw_event(key, version, None)
        case "story":
            yield from _withdraw("stories", key, version, None)
        case "reject":
            yield Write("rejects", key, version, None)
        case "entry":
            yield Write("state", entry_key(key), version, None)
