"""The board."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from msgspec import Struct

from shimai.events.records import Group
from shimai.hotspots.board import Filter, Line, board, places_of
from shimai.hotspots.heat import State, hours_since_epoch
from shimai.hotspots.history import divide, volume
from shimai_app.web.api.cards import EventCard, event_card
from shimai_app.web.api.routing import At, Uses, route

router = APIRouter()

PULSE_PERIODS = 96
FOLDED_SHOWN = 50
NEWEST_SHOWN = 6
PLACES_SHOWN = 40
MOST_HOURS = 100 * 366 * 24


class BoardLine(Struct, frozen=True):
    kind: Literal["event", "series", "story"]
    group: Group | None
    size: int
    events: list[EventCard]


class Place(Struct, frozen=True):
    name: str
    events: int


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
    pulse: list[int]  # articles in events, from the earliest time to the latest


@route(router, "GET", "/board")
def get_board(
    backend: Uses,
    at: At = None,
    hours: Annotated[
        int | None,
        Query(ge=1, le=MOST_HOURS, description="Only events with an article in the last so many hours."),
    ] = None,
    place: Annotated[str, Query(max_length=200, description="Only events at or within this place.")] = "",
    text: Annotated[
        str, Query(max_length=200, description="Words in the title, phrases or key elements.")
    ] = "",
    by_story: Annotated[bool, Query(description="One line for each story.")] = False,
    dormant: Annotated[bool, Query(description="List dormant events too.")] = False,
    mute: Annotated[
        list[str] | None, Query(description="The id of a routine story to leave out; may be repeated.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=10_000, description="At most so many lines.")] = 30,
) -> Board:
    """Events by heat, with each routine series on one line."""
    events = backend.catalog.events()
    latest = backend.now()
    now = min(at or latest, latest)
    muted = mute or []
    successors = backend.catalog.stories_by_id(muted).values()
    only = Filter(
        since=now - timedelta(hours=hours) if hours else None,
        place=place,
        text=text,
        muted_series=frozenset([*muted, *(story.id for story in successors)]),
        dormant=dormant,
    )
    lines = board(events, now, only, folded=backend.catalog.stories() if by_story else ())
    shown = [item for line in lines for item in line.events]
    new = [item for item in shown if item.heat.state == "new" and not item.event.series]
    new.sort(key=lambda item: item.event.first_at, reverse=True)
    places = Counter(name for item in shown for name in places_of(item.event))
    earliest = min([latest, *(event.first_at for event in events)])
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
        pulse=volume(events, span) if events else [],
    )


def _line(line: Line, now: datetime) -> BoardLine:
    cards = [event_card(item, now) for item in line.events[:FOLDED_SHOWN]]
    if line.group is None:
        return BoardLine("event", None, 1, cards)
    return BoardLine(
        "series" if line.events[0].event.series else "story", line.group, len(line.events), cards
    )
