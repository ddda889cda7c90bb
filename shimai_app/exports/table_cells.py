"""A table, and what any of its cells must be for Excel to show it as it is."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from shimai.china_time import CHINA

Cell = str | int | float | datetime | None

# Excel counts in UTF-16 units. Three are left for the marks that keep a CSV cell text.
MOST_CELL_UNITS = 32_767 - 3
FIRST_EXCEL_YEAR = 1900

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Chinese Excel takes the full-width signs for the half-width ones.
_FORMULA = re.compile(r"\t|[\s\ufeff\u200b]*[-+=@－＋＝＠]")


class Table(NamedTuple):
    name: str
    headings: Sequence[str]
    widths: Sequence[int]  # in Latin characters
    rows: Iterable[Sequence[Cell]]
    cut_short: str  # ends a text that was too long


def for_excel(cell: Cell, cut_short: str) -> Cell:
    """Legal text that fits, and times on China's clocks: Excel knows no zones."""
    if isinstance(cell, datetime):
        local = cell.astimezone(CHINA).replace(tzinfo=None, microsecond=0)
        return local if local.year >= FIRST_EXCEL_YEAR else str(local)
    if not isinstance(cell, str):
        return cell
    text = _NOT_IN_XML.sub("", cell).replace("\r\n", "\n").replace("\r", "\n")
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MOST_CELL_UNITS:
        return text
    return units[: 2 * (MOST_CELL_UNITS - len(cut_short))].decode("utf-16-le", "ignore") + cut_short


def reads_as_formula(text: str) -> bool:
    return _FORMULA.match(text) is not None
