"""The columns of a report's row. Terms are hashed, so there is no vocabulary to keep or to outgrow."""

from collections.abc import Iterable
from enum import IntEnum
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Floats = NDArray[np.float32]

PART_WIDTH = 1 << 21


class Part(IntEnum):
    """A row's parts lie side by side. Up to HEADLINED, a cell is weighed by its term's rarity."""

    FEATURES = 0  # the terms of the sentences that name someone or somewhere, by their counts
    ELEMENTS = 1  # named entities, by how central each is
    GRAMS = 2  # the title's pairs of characters, which survive a different segmentation
    NUMBERS = 3  # the figures of the title and lead
    TITLE = 4  # the title's terms
    OPENING = 5  # the terms of the title and lead
    ACTORS = 6  # the people and organisations of the title and lead
    PHRASES = 7  # keyphrases
    HEADLINED = 8  # the entities in the title
    NAMED = 9  # 1 for each entity named anywhere, and for the places around it
    PLACES = 10  # the most specific places of the title and lead, as shares of 1
    AROUND = 11  # the same shares, on the places that those lie in
    MARKS = 12  # 1 for each ordinal, code or date that names it: 第10次, MH370, 7·23
    SORTS = 13  # 1 for the pattern of each mark: 第#次
    DATES = 14  # 1 for each day of the month that the title and lead name
    OPENING_GRAMS = 15  # 1 for each pair of characters in the title and lead


WIDTH = len(Part) * PART_WIDTH


def columns_of(terms: Iterable[str]) -> Indices:
    """Each term's column within a part."""
    return np.fromiter(map(crc32, map(str.encode, terms)), np.intp) % PART_WIDTH
