"""Routine series: reports that come by the calendar, not because something happened.

A series' id depends only on its kind and its place, so it is the same however the reports fell into events.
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
    edition: str | None = None  # its numbers, if it is of no known kind


def series_of(analysis: Analysis) -> Series | None:
    headline, language = normalise(analysis.headline), analysis.language
    if cue("incident").search(headline):
        return None
    for kind in kinds("series"):
        if kind.cue.search(headline):
            place = _place(analysis)
            name = (" " if language == "en" else "").join([place, kind.names[language]]).strip()
            return Series(_story(f"{kind.names['en']} {place}", name))
    if (numbers := _NUMBER.findall(headline)) and not cue("casualties").search(headline):
        template = _NUMBER.sub("#", headline)
        return Series(_story(template, clipped(template.replace("#", "×"))), " ".join(numbers))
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
    rows_in: dict[Group, list[tuple[int, str | None]]] = defaultdict(list)
    for its, day in zip(series, days, strict=True):
        if its:
            rows_in[its.story].append((day, its.edition))
    real = {story for story, rows in rows_in.items() if story.id in running or _recurs(rows)}
    stories = {}
    for unit, rows in units.items():
        fitting = [its.story for row in rows if (its := series[row]) and its.story in real]
        if len(fitting) >= ROUTINE_SHARE * len(rows):
            stories[unit] = Counter(fitting).most_common(1)[0][0]
    return stories


def _recurs(rows: Sequence[tuple[int, str | None]]) -> bool:
    days, editions = map(set, zip(*rows, strict=True))
    return len(rows) > 1 if None in editions else min(len(days), len(editions)) >= TEMPLATE_DAYS


def _story(key: str, title: str) -> Group:
    return Group("s" + blake2b(key.encode(), digest_size=5).hexdigest(), title)


def _place(analysis: Analysis) -> str:
    """The place that the headline names first, or nothing."""
    if cue("many places").search(analysis.headline):
        return ""
    return next((e.name for e in analysis.elements if e.kind == "place" and e.first_sentence == 0), "")
