"""Routine series: reports that come by the calendar, not because something happened.

A series' id depends only on its kind and its country, so it is the same however the reports fell into events.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from hashlib import blake2b

from msgspec import Struct

from shimai.analysis import Analysis
from shimai.events.cues import cue, kinds
from shimai.events.records import Group
from shimai.events.summary.titles import clipped
from shimai.text.normalise import normalise

# The share of an event's headlines that must be routine.
ROUTINE_SHARE = 0.6
# A headline of no known kind is routine once it has come on this many days, with only its numbers changed.
TEMPLATE_DAYS = 3

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Series(Struct, frozen=True, array_like=True):
    """The series that a headline would be part of."""

    story: Group
    edition: str  # what sets it apart from others of its day: its place, or its numbers
    is_template: bool = False  # it is of no known kind


def series_of(analysis: Analysis) -> Series | None:
    headline, language = normalise(analysis.headline), analysis.language
    for kind in kinds("series"):
        if kind.cue.search(headline):
            place, country = _place(analysis)
            name = (" " if language == "en" else "").join([country, kind.names[language]]).strip()
            return Series(_story(f"{kind.names['en']} {country}", name), place)
    if (numbers := _NUMBER.findall(headline)) and not cue("casualties").search(headline):
        template = _NUMBER.sub("#", headline)
        return Series(
            _story(template, clipped(template.replace("#", "×"))), " ".join(numbers), is_template=True
        )
    return None


def routine_stories(
    units: Mapping[int, Sequence[int]],
    series: Sequence[Series | None],
    days: Sequence[int],
    running: Collection[str],
) -> dict[int, Group]:
    """The story of each unit that is routine. A unit lists the rows of one event, or one lone report.

    Cues misfire now and then, so one report alone starts no series; it joins one that is `running`.
    """
    rows_in: dict[Group, list[tuple[int, Series]]] = defaultdict(list)
    for its, day in zip(series, days, strict=True):
        if its:
            rows_in[its.story].append((day, its))
    real = {story for story, rows in rows_in.items() if story.id in running or _recurs(rows)}
    stories = {}
    for unit, rows in units.items():
        fitting = [its.story for row in rows if (its := series[row]) and its.story in real]
        if len(fitting) >= ROUTINE_SHARE * len(rows):
            stories[unit] = Counter(fitting).most_common(1)[0][0]
    return stories


def _recurs(rows: Sequence[tuple[int, Series]]) -> bool:
    days, editions = map(set, zip(*rows, strict=True))
    return min(len(days), len(editions)) >= TEMPLATE_DAYS if rows[0][1].is_template else len(rows) > 1


def _story(key: str, title: str) -> Group:
    return Group("s" + blake2b(key.encode(), digest_size=5).hexdigest(), title)


def _place(analysis: Analysis) -> tuple[str, str]:
    """The place that the headline names first, and the country that it lies in; or nothing."""
    places = (each for each in analysis.elements if each.kind == "place" and each.first_sentence == 0)
    if cue("many places").search(analysis.headline) or not (place := next(places, None)):
        return "", ""
    return place.name, (place.name, *place.within)[-1]
