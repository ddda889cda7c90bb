"""The board."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from msgspec import Struct

from indexer.catalog import Catalog
from indexer.past import now_of
from indexer.scope import Scope, event_filter, lone_reports
from indexer.watch_lookup import watches_of
from shimai.events.records import Group
from shimai.hotspots.board import Filter, Line, board
from shimai.hotspots.concerns import Concern
from shimai.hotspots.heat import DORMANT_AFTER_HOURS, State, hours_since_epoch
from shimai.hotspots.history import beginning, divide, volume
from shimai.hotspots.places import places_of
from shimai.search.watches import Watch
from shimai_app.web.api.article_routes import Listing, listing
from shimai_app.web.api.cards import EventCard, event_card
from shimai_app.web.api.routing import Seen, route
from shimai_app.web.api.watch_routes import Watched

router = APIRouter()

PULSE_PERIODS = 96
FOLDED_SHOWN = 50
NEWEST_SHOWN = 6
PLACES_SHOWN = 500
# Of each concern, so many of the latest lone reports are looked through.
LONE_READ = 200
MOST_HOURS = 100 * 366 * 24


class BoardLine(Struct, frozen=True):
    kind: Literal["event", "series", "story"]
    group: Group | None
    size: int
    events: list[EventCard]


class Place(Struct, frozen=True):
    name: str
    events: int


class Lone(Struct, frozen=True):
    article: Listing
    story_id: str | None
    concern: Concern | None
    watches: list[str]


class Lane(Struct, frozen=True):
    total: int
    reports: list[Lone]


class Board(Struct, frozen=True, kw_only=True):
    now: datetime
    earliest: datetime
    latest: datetime
    live: bool
    total: int
    lines: list[BoardLine]
    states: dict[State, int]
    newest: list[EventCard]
    places: list[Place]
    watches: list[Watch]  # that it can be narrowed to
    pulse: list[int]  # articles in events, from the earliest time to the latest


def _scope(
    watch: Watched,
    place: Annotated[str, Query(max_length=200, description="Only news at or within this place.")] = "",
    text: Annotated[
        str, Query(max_length=200, description="Words in the title, phrases, key elements or timeline.")
    ] = "",
    mute: Annotated[
        list[str] | None, Query(description="The id of a routine story to leave out; may be repeated.")
    ] = None,
) -> Scope:
    return Scope(place=place, text=text, watch=watch, muted=tuple(mute or ()))


Scoped = Annotated[Scope, Depends(_scope)]


@dataclass(frozen=True)
class View:
    """What the board's controls choose."""

    scope: Scoped
    hours: Annotated[
        int | None,
        Query(ge=1, le=MOST_HOURS, description="Only events with an article in the last so many hours."),
    ] = None
    dormant: Annotated[bool | None, Query(description="List dormant events too.")] = None

    def since(self, now: datetime) -> datetime | None:
        return now - timedelta(hours=self.hours) if self.hours else None

    def filter(self, catalog: Catalog, now: datetime, *, dormant: bool = False) -> Filter:
        """`dormant` holds unless the reader has said."""
        chosen = dormant if self.dormant is None else self.dormant
        return event_filter(catalog, self.scope, self.since(now), dormant=chosen)


Viewed = Annotated[View, Depends()]


@route(router, "GET", "/board")
def get_board(
    backend: Seen,
    view: Viewed,
    by_story: Annotated[bool, Query(description="One line for each story.")] = False,
    limit: Annotated[int, Query(ge=1, le=10_000, description="At most so many lines.")] = 30,
) -> Board:
    """Events by heat, with each routine series on one line.

    A line's `kind` is event, series or, with `by_story`, story. It has up to 50 `events`, hottest first, and
    a series or story is named in `group`, whose id is what `mute` takes.
    """
    catalog, latest = backend.catalog, now_of(backend.today)
    now = latest if catalog is backend.today else now_of(catalog)
    only = view.filter(catalog, now)
    # A dormant event had its last article three days ago at least.
    active_since = only.since or (None if only.dormant else now - timedelta(hours=DORMANT_AFTER_HOURS + 1))
    events = backend.today.events() if catalog is backend.today else catalog.events(active_since)
    lines = board(events, now, only, folded=catalog.stories(active_since) if by_story else ())
    shown = [item for line in lines for item in line.events]
    new = [item for item in shown if item.heat.state == "new" and not item.event.series]
    new.sort(key=lambda item: item.event.first_at, reverse=True)
    places = Counter(name for item in shown for name in places_of(item.event))
    every = events if catalog is backend.today else backend.today.events()
    earliest = beginning(every, latest)
    span = divide(int(hours_since_epoch(earliest)), int(hours_since_epoch(latest)), PULSE_PERIODS)
    return Board(
        now=now,
        earliest=earliest,
        latest=latest,
        live=abs(datetime.now(latest.tzinfo) - latest) < timedelta(minutes=1),
        total=len(lines),
        lines=[_line(line, now) for line in lines[:limit]],
        states=Counter(item.heat.state for item in shown),
        newest=[event_card(item, now) for item in new[:NEWEST_SHOWN]],
        places=[Place(*counted) for counted in places.most_common(PLACES_SHOWN)],
        watches=watches_of(catalog),
        pulse=volume(every, span) if every else [],
    )


@route(router, "GET", "/lone-reports")
def get_lone_reports(
    backend: Seen,
    view: Viewed,
    limit: Annotated[int, Query(ge=1, le=1000, description="At most so many reports.")] = 8,
) -> Lane:
    """Reports in no event, newest first, of a watched name, an accident, a penalty or a resignation."""
    now = now_of(backend.catalog)
    since = view.since(now) or (None if view.dormant else now - timedelta(hours=DORMANT_AFTER_HOURS))
    found = lone_reports(backend.catalog, view.scope, since, max(limit, LONE_READ))
    shown = (
        Lone(listing(each.article), each.article.story_id, each.concern, each.watches)
        for each in found[:limit]
    )
    return Lane(len(found), list(shown))


def _line(line: Line, now: datetime) -> BoardLine:
    cards = [event_card(item, now) for item in line.events[:FOLDED_SHOWN]]
    if line.group is None:
        return BoardLine("event", None, 1, cards)
    return BoardLine(
        "series" if line.events[0].event.series else "story", line.group, len(line.events), cards
    )
