"""One event, its place in its story, and its articles."""

from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path
from msgspec import Struct

from indexer.catalog import Catalog
from indexer.past import now_of
from shimai.events.records import Event
from shimai.hotspots.heat import Heat, heat_of
from shimai.hotspots.history import Period, history
from shimai_app.story_lookup import events_of
from shimai_app.web.api.cards import EventCard, begun, event_card
from shimai_app.web.api.members import PAGE, ArticlePage, Limit, Offset, Spread, page_of, spread_of
from shimai_app.web.api.routing import Seen, route

router = APIRouter()

CHART_PERIODS = 120
# On either side. A year of daily tallies would bury the page.
NEIGHBOURS_SHOWN = 5

EventId = Annotated[str, Path(description="The event's id, or one that was merged into it.")]


class StoryExcerpt(Struct, frozen=True, kw_only=True):
    """The stretch of a story that an event lies in."""

    id: str
    title: str
    routine: bool
    events: list[EventCard]  # in time order, with the event itself
    earlier: int  # how many more come before them
    later: int


class EventDetail(Struct, frozen=True):
    event: Event
    now: datetime
    heat: Heat
    periods: list[Period]
    story: StoryExcerpt | None
    spread: list[Spread]  # its outlets, in the order that they took it up


@route(router, "GET", "/events/{event_id}")
def get_event(backend: Seen, event_id: EventId) -> EventDetail:
    """An event's timeline, key elements, queries and look-alikes, its heat, its spread and its story.

    A merged id gives its successor. `story` has this event and up to five on either side; `earlier` and
    `later` count the rest.
    """
    event = backend.event(event_id)
    now = now_of(backend.catalog)
    periods = history(event, now, CHART_PERIODS)
    story, spread = (
        _excerpt(backend.catalog, event, now),
        spread_of(event, backend.catalog.articles(event.id)),
    )
    return EventDetail(event, now, heat_of(event, now), periods, story, spread)


@route(router, "GET", "/events/{event_id}/articles")
def get_event_articles(
    backend: Seen, event_id: EventId, offset: Offset = 0, limit: Limit = PAGE
) -> ArticlePage:
    """An event's articles, newest first, with reprints folded under their report.

    A report whose reprints span several pages is on each of them.
    """
    catalog, event = backend.catalog, backend.event(event_id)
    total = len(catalog.article_ids(event.id))
    return page_of(catalog, partial(catalog.articles, event.id), total, offset, limit)


def _excerpt(catalog: Catalog, event: Event, now: datetime) -> StoryExcerpt | None:
    story = catalog.story(event.story_id) if event.story_id else None
    if story is None:
        return None
    told = begun(events_of(catalog, story), now)
    place = sum((item.event.first_at, item.event.id) < (event.first_at, event.id) for item in told)
    start, end = max(place - NEIGHBOURS_SHOWN, 0), place + NEIGHBOURS_SHOWN + 1
    return StoryExcerpt(
        id=story.id,
        title=story.title,
        routine=story.routine,
        events=[event_card(item, now) for item in told[start:end]],
        earlier=start,
        later=len(told[end:]),
    )
