"""Completing what is typed to a suggested query, from any of its words, in characters, pinyin or initials.

Each suggestion has keys: for every word, the rest of the suggestion from that word on, in each of the three
spellings. An index then only has to find keys by prefix.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from shimai.errors import ShimaiError
from shimai.events.records import Account
from shimai.suggest.pinyin import syllables_of
from shimai.text.normalise import HAN, HAS_HAN, normalise

if TYPE_CHECKING:
    from shimai.text.search_terms import SearchSegmenter

# Bounds what one event adds to an index.
MOST_SUGGESTIONS = 20
MOST_TYPED_CHARACTERS = 100
# Names are seldom in the pinyin dictionary, and may take a character's second or third reading (尼泊尔).
MOST_SYLLABLES = 3
MOST_READINGS = 8

# Signs are dropped from keys and from typing alike (歼-20, xi'an), except a decimal point: 7.8 is not 78.
_UNITS = re.compile(rf"([{HAN}]+)|(?:[^\W_{HAN}]|(?<=\d)\.(?=\d))+")


class Completion(Struct, frozen=True, array_like=True):
    text: str
    precision: float | None
    keys: list[str]


class Typed(NamedTuple):
    """A suggestion matches if a key starts with `whole`, or if each of the `pieces` starts some key."""

    whole: str  # ni bo er
    pieces: list[str]  # 地震 尼泊

    def matches(self, keys: Sequence[str]) -> bool:
        def starts_a_key(prefix: str) -> bool:
            return any(key.startswith(prefix) for key in keys)

        return starts_a_key(self.whole) or (len(self.pieces) > 1 and all(map(starts_a_key, self.pieces)))


class _Spelling(NamedTuple):
    characters: str
    pinyin: str
    initials: str


def read_typed(text: str) -> Typed | None:
    """None when there is nothing to complete."""
    if len(text) > MOST_TYPED_CHARACTERS:
        raise ShimaiError(f"cannot complete {len(text)} characters; the limit is {MOST_TYPED_CHARACTERS}")
    words = normalise(text).lower().split()
    pieces = [piece for word in words if (piece := "".join(unit[0] for unit in _UNITS.finditer(word)))]
    return Typed("".join(pieces), pieces) if pieces else None


def completions_of(event: Account) -> list[Completion]:
    """The event's suggestions, best first."""
    chosen = event.queries[:MOST_SUGGESTIONS]
    return [Completion(query.text, query.precision, keys_of(query.text)) for query in chosen]


def keys_of(suggestion: str) -> list[str]:
    phrases = [readings for phrase in suggestion.split() if (readings := _readings(phrase))]
    keys: set[str] = set()
    for turn in range(max(map(len, phrases), default=0)):
        rest = ["", "", ""]
        for readings in reversed(phrases):
            tails = readings[turn % len(readings)]
            keys.update(start + end for tail in tails for start, end in zip(tail, rest, strict=True))
            rest = [start + end for start, end in zip(tails[0], rest, strict=True)]
    return sorted(keys)


@lru_cache(maxsize=50_000)
def _readings(phrase: str) -> list[list[_Spelling]]:
    """For each way to read the phrase, its spellings from each of its words on, the whole phrase first."""
    phrase = normalise(phrase).lower()
    usual: dict[int, _Spelling] = {}  # by position: a Chinese character, or a run of letters and digits
    others: list[dict[int, _Spelling]] = []
    starts = set()
    for unit in _UNITS.finditer(phrase):
        if not unit[1]:
            usual[unit.start()] = _Spelling(unit[0], unit[0], unit[0])
            starts.add(unit.start())
            continue
        for position, syllables in enumerate(syllables_of(unit[1]), unit.start()):
            likely = syllables[:MOST_SYLLABLES]
            usual[position], *rarer = (_Spelling(phrase[position], each, each[0]) for each in likely)
            others += [{position: spelling} for spelling in rarer]
    if not usual:
        return []
    if HAS_HAN.search(phrase):
        starts.update(start for start, end, _ in _segmenter().spans(phrase) if end - start > 1)
    firsts = [index for index, position in enumerate(usual) if index == 0 or position in starts]
    readings = [list((usual | other).values()) for other in [{}, *others][:MOST_READINGS]]
    return [
        [_Spelling(*map("".join, zip(*reading[first:], strict=True))) for first in firsts]
        for reading in readings
    ]


@cache
def _segmenter() -> "SearchSegmenter":
    from shimai.text.search_terms import SearchSegmenter

    return SearchSegmenter()
