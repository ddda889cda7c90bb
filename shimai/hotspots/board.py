"""The ranked board: events by heat, filtered, with routine series and stories folded."""

from collections.abc import Callable, Iterable
from datetime import datetime

from msgspec import Struct

from shimai.events.records import Account, Event, Group, Story
from shimai.hotspots.heat import Heat, heat_of, hours_since_epoch
from shimai.text.normalise import normalise

# A place named less than half as often as the first is background: where rescuers came from, say.
MAIN_PLACE_SHARE = 0.5


class Filter(Struct, frozen=True, kw_only=True):
    since: datetime | None = None  # only events with an article between then and now, dormant or not
    place: str = ""  # a key place, or one that a key place lies in
    text: str = ""  # every word is in the title, a keyphrase or a key element
    muted_series: frozenset[str] = frozenset()
    dormant: bool = False


class Ranked(Struct, frozen=True):
    event: Event
    heat: Heat


class RankedStory(Struct, frozen=True):
    story: Story
    heat: Heat


class Line(Struct, frozen=True):
    """One line of the board: an event alone, or a story's events under its hottest event."""

    events: list[Ranked]  # hottest first
    group: Group | None = None


def rank(events: Iterable[Event], now: datetime) -> list[Ranked]:
    """Every event, hottest first; those that have gone cold, by size."""
    ranked = [Ranked(event, heat_of(event, now)) for event in events]
    return sorted(ranked, key=lambda item: _hottest_first(item.event, item.heat))


def rank_stories(stories: Iterable[Story], now: datetime) -> list[RankedStory]:
    """In the same order. A story's heat comes from all its articles, the lone ones too."""
    ranked = [RankedStory(story, heat_of(story, now)) for story in stories]
    return sorted(ranked, key=lambda item: _hottest_first(item.story, item.heat))


def board(
    events: Iterable[Event], now: datetime, only: Filter | None = None, *, folded: Iterable[Story] = ()
) -> list[Line]:
    """The events that had begun by `now`, hottest first.

    Each routine series takes one line, and so does each of the `folded` stories.
    """
    only = only or Filter()
    groups = {story.id: Group(story.id, story.title) for story in folded}
    shown = [item for item in rank(filter(_matcher(only), events), now) if _is_active(item, now, only)]
    lines: dict[tuple[str, str], Line] = {}
    for item in shown:
        event = item.event
        group = event.series or groups.get(event.story_id or "")
        key = ("story", group.id) if group else ("event", event.id)
        lines.setdefault(key, Line([], group)).events.append(item)
    return list(lines.values())


def _hottest_first(account: Account, heat: Heat) -> tuple[float, int, str]:
    return -heat.value, -account.reports, account.id


def _is_active(item: Ranked, now: datetime, only: Filter) -> bool:
    if only.since is not None:
        first, last = int(hours_since_epoch(only.since)), hours_since_epoch(now)
        return any(first <= hour.hour <= last for hour in reversed(item.event.activity))
    return item.heat.copies > 0 and (only.dormant or item.heat.state != "dormant")


def _matcher(only: Filter) -> Callable[[Event], bool]:
    place, words = _folded(only.place).strip(), _folded(only.text).split()

    def matches(event: Event) -> bool:
        if event.series and event.series.id in only.muted_series:
            return False
        if place and not any(_is_same_place(place, _folded(name)) for name in places_of(event)):
            return False
        return not words or all(map(_wording(event).__contains__, words))

    return matches


def places_of(event: Event) -> list[str]:
    """Its main places, and the places that those lie in."""
    named = [element for element in event.key_elements if element.kind == "place"]
    enough = MAIN_PLACE_SHARE * max((place.reports for place in named), default=0)
    places = (place for place in named if place.reports >= enough)
    return list(dict.fromkeys(name for place in places for name in (place.name, *place.within)))


def _is_same_place(one: str, other: str) -> bool:
    """四川 is 四川省, whichever was typed."""
    return one.startswith(other) or other.startswith(one)


def _wording(event: Event) -> str:
    phrases = [phrase.text for phrase in event.keyphrases]
    return _folded(" ".join([event.title, *phrases, *(element.name for element in event.key_elements)]))


def _folded(text: str) -> str:
    return normalise(text).casefold() if text else ""
