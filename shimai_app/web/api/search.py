"""Search and completion."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from msgspec import Struct

from indexer.catalog import Suggestion
from indexer.querying import MOST_QUERY_CHARACTERS
from indexer.results import EventHits, Report, search_events
from shimai.events.records import Event
from shimai.suggest.completion import MOST_TYPED_CHARACTERS
from shimai.suggest.highlights import Piece
from shimai_app.web.api.articles import Listing, listing
from shimai_app.web.api.routing import Instant, Uses, route

router = APIRouter()


class EventSummary(Struct, frozen=True):
    id: str
    title: str
    reports: int
    first_at: datetime
    last_at: datetime
    is_dated: bool


class FoundReport(Struct, frozen=True):
    article: Listing
    score: float
    title: list[Piece]
    snippet: list[Piece]
    reprints: list[Listing]


class FoundGroup(Struct, frozen=True):
    event: EventSummary | None
    reports: list[FoundReport]


class Found(Struct, frozen=True):
    event: EventSummary | None  # the one that the query maps to
    groups: list[FoundGroup]
    narrower: list[Suggestion]
    other_names: list[str]  # that the events found have for a name in the query


@route(router, "GET", "/search")
def search(
    backend: Uses,
    q: Annotated[
        str, Query(max_length=MOST_QUERY_CHARACTERS, description="The query: plain text, never syntax.")
    ],
    event_id: Annotated[str | None, Query(description="Search this event only.")] = None,
    since: Annotated[Instant | None, Query(description="No article from before this time.")] = None,
    until: Annotated[Instant | None, Query(description="No article from after this time.")] = None,
    limit: Annotated[int, Query(ge=1, le=200, description="At most so many reports.")] = 20,
) -> Found:
    """BM25 hits by event, with reprints folded, the event that the query maps to, and narrower queries."""
    result = search_events(backend.catalog, q, limit, event_id=event_id, since=since, until=until)
    return Found(
        _summary(result.event), list(map(_group, result.groups)), result.narrower, result.other_names
    )


@route(router, "GET", "/suggestions")
def suggest(
    backend: Uses,
    q: Annotated[
        str,
        Query(
            max_length=MOST_TYPED_CHARACTERS,
            description="The start of a term, in characters, pinyin or initials.",
        ),
    ],
    limit: Annotated[int, Query(ge=1, le=100, description="At most so many queries.")] = 8,
) -> list[Suggestion]:
    """Suggested queries that complete the text, hottest event first."""
    return backend.catalog.complete(q, limit)


def _summary(event: Event | None) -> EventSummary | None:
    if event is None:
        return None
    return EventSummary(event.id, event.title, event.reports, event.first_at, event.last_at, event.is_dated)


def _group(hits: EventHits) -> FoundGroup:
    return FoundGroup(_summary(hits.event), list(map(_report, hits.reports)))


def _report(report: Report) -> FoundReport:
    reprints = list(map(listing, report.reprints))
    return FoundReport(listing(report.article), report.score, report.title, report.snippet, reprints)
