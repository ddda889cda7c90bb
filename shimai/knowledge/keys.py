"""Looking strings up in a mapped file, without reading them into a dict first."""

from bisect import bisect_left
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

# Keys are spread evenly, so this many of their top bits lead straight to a short stretch of the table.
_DIRECTORY_BITS = 13
_OTHER_BITS = 64 - _DIRECTORY_BITS
_NEGATIVE_STRETCHES = 1 << _DIRECTORY_BITS - 1
# Copying one is quicker than making one.
_UNUSED = blake2b(digest_size=8)


def key_of(text: str) -> int:
    """A 64-bit hash that is the same in every process."""
    return int.from_bytes(_digest(text), "little", signed=True)


def keys_of(texts: Iterable[str]) -> NDArray[np.int64]:
    return np.frombuffer(b"".join(map(_digest, texts)), "<i8")


def _digest(text: str) -> bytes:
    hasher = _UNUSED.copy()
    hasher.update(text.encode("utf-8", "surrogatepass"))
    return hasher.digest()


def sorted_keys(texts: Iterable[str]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The distinct keys of `texts` in order, and the index of the first text with each."""
    return np.unique(keys_of(texts), return_index=True)


class KeyIndex:
    """Finds a string's rows in a table that is sorted by key."""

    def __init__(self, keys: NDArray[np.int64]) -> None:
        # Bisecting a memoryview costs less than one call into numpy.
        self._keys = keys.data
        least_keys = np.arange(-_NEGATIVE_STRETCHES, _NEGATIVE_STRETCHES, dtype=np.int64) << _OTHER_BITS
        self._directory = np.append(keys.searchsorted(least_keys), len(keys)).data

    def __len__(self) -> int:
        return len(self._keys)

    def rows(self, text: str) -> range:
        keys = self._keys
        start = end = self.row(text)
        while 0 <= end < len(keys) and keys[end] == keys[start]:
            end += 1
        return range(start, end)

    def find(self, keys: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Which of many keys are there, and the first row of each of those."""
        table, order = np.asarray(self._keys), keys.argsort()  # a search in order stays in the cache
        rows = table.searchsorted(keys[order])
        found = np.flatnonzero(rows < len(table))
        found = found[table[rows[found]] == keys[order[found]]]
        return order[found], rows[found]

    def row(self, text: str) -> int:
        """The first row, or -1."""
        key = key_of(text)
        stretch = (key >> _OTHER_BITS) + _NEGATIVE_STRETCHES
        end = self._directory[stretch + 1]
        row = bisect_left(self._keys, key, self._directory[stretch], end)
        return row if row < end and self._keys[row] == key else -1
