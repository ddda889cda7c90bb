"""How rare a term is before any article has been read."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from shimai.knowledge.keys import KeyIndex
from shimai.tables import read_table

# The median of jieba's IDF file, which jieba also gives to words that the file lacks.
UNKNOWN_IDF = 11.95

_KEY_BYTES, _IDF_BYTES = 8, 4


class PriorIdf:
    """jieba's IDF file for Chinese, and TextBlob's word counts on the same scale for English."""

    def __init__(self) -> None:
        # Every key's first byte, then every key's second, and so on, as that compresses; then the values.
        table = np.frombuffer(read_table("idf"), np.uint8).reshape(_KEY_BYTES + _IDF_BYTES, -1)
        self._terms = KeyIndex(table[:_KEY_BYTES].T.ravel().view("<i8"))
        self._values = table[_KEY_BYTES:].ravel().view("<f4")

    def __call__(self, term: str) -> float:
        row = self._terms.row(term)
        return self._values.item(row) if row >= 0 else UNKNOWN_IDF

    def of_keys(self, keys: NDArray[np.int64]) -> NDArray[np.float64]:
        values, (found, rows) = np.full(len(keys), UNKNOWN_IDF), self._terms.find(keys)
        values[found] = self._values[rows]
        return values


@cache
def prior_idf() -> PriorIdf:
    return PriorIdf()


@lru_cache(maxsize=100_000)
def is_guessed(term: str) -> bool:
    """Whether it is Chinese, and jieba's file lacks it."""
    return not term[:1].isascii() and abs(prior_idf()(term) - UNKNOWN_IDF) < 0.01
