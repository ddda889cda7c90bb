"""A report as clustering sees it: its cells, and the few facts that rules go by."""

from typing import NamedTuple

from msgspec import Struct

from shimai.events.series import Series


class Traits(Struct, frozen=True, array_like=True):
    is_dated: bool = True
    series: Series | None = None


class Report(NamedTuple):
    number: int
    moment: float
    cells: bytes
    traits: Traits = Traits()
