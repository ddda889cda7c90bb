"""Toneless pinyin, as pypinyin gives it. Its own tables are slow to load and large in memory."""

from bisect import bisect_left
from functools import cache

from msgspec import Struct, msgpack

from shimai.tables import read_table


class PinyinTable(Struct, frozen=True):
    spellings: list[str]  # characters and words, sorted
    readings: list[str]  # of each: a space between characters, and a comma between the readings of one


def syllables_of(characters: str) -> list[list[str]]:
    """Each character's readings, likeliest first. The longest known word that it is in narrows them."""
    found: list[list[str]] = []
    while rest := characters[len(found) :]:
        size, word = 0, rest[0]
        while size < len(rest) and (known := _first_from(rest[: size + 1])[0]).startswith(rest[: size + 1]):
            size += 1
            if len(known) == size:
                word = known
        # pypinyin looks for no words inside the start of a longer one.
        for piece in rest if size == len(rest) and len(word) == 1 else [word]:
            known, reading = _first_from(piece)
            found += [each.split(",") for each in (reading if known == piece else piece).split(" ")]
    return found


def _first_from(spelling: str) -> tuple[str, str]:
    """The first spelling that sorts no earlier, and its reading."""
    table = _table()
    row = bisect_left(table.spellings, spelling, hi=len(table.spellings) - 1)
    return table.spellings[row], table.readings[row]


@cache
def _table() -> PinyinTable:
    return msgpack.decode(read_table("pinyin"), type=PinyinTable)
