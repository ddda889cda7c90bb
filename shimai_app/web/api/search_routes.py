"""Search and completion."""

import time
from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from msgspec import Struct

from indexer.catalog import Suggestion
from indexer.querying import complete
from indexer.results import Report, search_events
from indexer.selection import Selection
from shimai.errors import RequestError
from shimai.events.records import Account, Event
from shimai.search.language import MOST_QUERY_CHARACTERS
from shimai.suggest.completion import MOST_TYPED_CHARACTERS
from shimai.suggest.highlights import Piece
from shimai_app.coverage import Counted, Share, counted, most, shares
from shimai_app.web.api.article_routes import Listing, listing
from shimai_app.web.api.members import Offset
from shimai_app.web.api.routing import Seen, Since, Until, route

router = APIRouter()

OUTLETS_SHOWN, STORIES_SHOWN = 30, 8
# A mark is a time of storing, in epoch seconds.
LAST_MARK = 1e11

Reports = Annotated[int, Query(ge=1, le=200, description="At most so many reports.")]


class Summary(Struct, frozen=True):
    kind: Literal["event", "story"]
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
    is_reprint: bool  # its original is not on this page
    is_loose: bool  # it has none of the terms as typed


class FoundGroup(Struct, frozen=True):
    event: Summary | None
    reports: list[FoundReport]


class Found(Struct, frozen=True, kw_only=True):
    query: str  # as typed, or the completion of pinyin
    total: int  # articles, reprints included
    next_offset: int | None
    mark: float  # give it with `offset`, and later articles do not shift the pages
    loose: list[str]  # the terms that no article has as typed
    event: Summary | None  # the one that the query maps to
    named: list[Summary]  # the events and stories whose given names have the terms
    groups: list[FoundGroup]
    narrower: list[Suggestion]
    other_names: list[str]  # that the events found have for a name in the query
    days: dict[date, int]
    outlets: list[Counted]
    stories: list[Share]


@route(router, "GET", "/search")
def search(
    backend: Seen,
    q: Annotated[
        str,
        Query(
            max_length=MOST_QUERY_CHARACTERS,
            description='Terms, of which a hit has one; "phrases" that it must have; -terms that it lacks.',
        ),
    ],
    event_id: Annotated[str | None, Query(description="Search this event only.")] = None,
    story_id: Annotated[str | None, Query(description="Search this story only.")] = None,
    outlet: Annotated[str | None, Query(description="Search this outlet only.")] = None,
    since: Since = None,
    until: Until = None,
    sort: Annotated[Literal["best", "newest"], Query(description="best or newest first.")] = "best",
    mark: Annotated[float | None, Query(ge=0, le=LAST_MARK, description="The first page's.")] = None,
    offset: Offset = 0,
    limit: Reports = 20,
) -> Found:
    """A page of hits with their total, trend, outlets and stories, the event meant, and narrower queries.

    For the next page, send `next_offset` as `offset`, with the first page's `mark`, which keeps out what was
    stored since. `next_offset` is null on the last page. `groups` are the hits in order, cut wherever the
    event changes, and `loose` lists the terms that no article has as typed.
    """
    if since and until and since > until:
        raise RequestError("`since` is after `until`", "period")
    catalog, began = backend.catalog, time.time()
    only = Selection(
        event_id=event_id or None,
        story_id=story_id or None,
        outlet=outlet or None,
        since=since,
        until=until,
        stored_until=mark,
    )
    result = search_events(catalog, q, limit, only, offset=offset, newest=sort == "newest")
    meaning, tally = result.meaning, catalog.tally(result.selection)
    return Found(
        query=meaning.query,
        total=result.total,
        next_offset=next_offset(offset, len(result.hits), result.total),
        mark=mark or began,
        loose=[term.text for term in meaning.loose],
        event=_summary(result.event) if result.event else None,
        named=list(map(_summary, meaning.named)),
        groups=[
            FoundGroup(
                _summary(group.event) if group.event else None,
                [found_report(report, is_loose=meaning.is_loose(report.article)) for report in group.reports],
            )
            for group in result.groups
        ],
        narrower=result.narrower,
        other_names=result.other_names,
        days=tally.days,
        outlets=counted(tally.outlets, OUTLETS_SHOWN),
        stories=shares(catalog.stories_by_id(most(tally.stories, STORIES_SHOWN)), tally.stories),
    )


@route(router, "GET", "/suggestions")
def suggest(
    backend: Seen,
    q: Annotated[
        str,
        Query(
            max_length=MOST_TYPED_CHARACTERS,
            description="The start of a term, in characters, pinyin or initials.",
        ),
    ],
    limit: Annotated[int, Query(ge=1, le=100, description="At most so many queries.")] = 8,
) -> list[Suggestion]:
    """Given names, and then suggested queries, that complete the text; the hottest event first."""
    return complete(backend.catalog, q, limit)


def next_offset(offset: int, shown: int, total: int) -> int | None:
    return offset + shown if shown and offset + shown < total else None


def found_report(report: Report, *, is_loose: bool = False) -> FoundReport:
    article, reprints = report.article, list(map(listing, report.reprints))
    is_reprint = article.copy_of is not None
    return FoundReport(
        listing(article), report.score, report.title, report.snippet, reprints, is_reprint, is_loose
    )


def _summary(each: Account) -> Summary:
    kind: Literal["event", "story"] = "event" if isinstance(each, Event) else "story"
    return Summary(kind, each.id, each.title, each.reports, each.first_at, each.last_at, each.is_dated)
