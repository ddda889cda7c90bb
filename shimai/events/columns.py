"""The columns of a report's row. Terms are hashed, so there is no vocabulary to keep or to outgrow."""

from collections.abc import Iterable, Sequence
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


def pair_columns(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """Each text's distinct pairs of Chinese characters: the text, in order, and what `columns_of` gives."""
    codes = np.frombuffer("\n".join(texts).encode("utf-32-le"), "<u4").astype(np.intp)
    sources = np.arange(len(texts)).repeat([len(text) + 1 for text in texts])
    is_han = (codes >= ord("一")) & (codes <= ord("鿿"))
    starts = np.flatnonzero(is_han[:-1] & is_han[1:])
    pairs = np.sort(sources[starts] << 32 | codes[starts] << 16 | codes[starts + 1])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    # A checksum of this kind is linear, so that of a pair follows from those of its halves.
    used, blank = np.flatnonzero(np.bincount(codes[is_han])), "\0" * len("一".encode())
    halves = np.zeros((2, ord("鿿") + 1), np.intp)
    for half, form in zip(halves, ("{}" + blank, blank + "{}"), strict=True):
        half[used] = columns_of(map(form.format, map(chr, used.tolist())))
    columns = halves[0, pairs >> 16 & 0xFFFF] ^ halves[1, pairs & 0xFFFF] ^ columns_of([2 * blank])
    return pairs >> 32, columns
