"""A report as clustering sees it: its cells, and the few facts that rules go by."""

from typing import NamedTuple

from msgspec import Struct

from shimai.analysis import Analysis
from shimai.events.cues import cue
from shimai.events.series import Series, series_of
from shimai.text.normalise import normalise


class Traits(Struct, frozen=True, array_like=True):
    is_dated: bool = True
    series: Series | None = None
    has_victims: bool = False  # it tells of an incident that killed or hurt


def traits_of(analysis: Analysis, *, is_dated: bool) -> Traits:
    headline = normalise(analysis.headline)
    if cue("many matters").search(headline):
        return Traits(is_dated)
    if cue("incident").search(headline):
        return Traits(is_dated, has_victims=bool(cue("casualties").search(headline)))
    return Traits(is_dated, series_of(analysis))


class Report(NamedTuple):
    number: int
    moment: float
    cells: bytes
    traits: Traits = Traits()
