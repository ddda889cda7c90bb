"""Finding the reports that may belong with a report, without reading the archive.

A report is posted under its heaviest features, and looks for its neighbours under the same ones.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.events.columns import PART_WIDTH, Indices, Part
from shimai.events.matrices import compact, from_values, heaviest, row_numbers, select, unit
from shimai.events.reports import Report

KEYS = 24
# Only the latest reports under a key are kept, so a look-up does not slow as the archive grows.
POSTED_PER_KEY = 48
NEIGHBOURS, LEAST_COSINE = 12, 0.02

POSTING = np.dtype([("number", "<i4"), ("weight", "<f2")])


def features_in(rows: sparse.csr_array) -> sparse.csr_array:
    """Rows of length 1, with a column for each term."""
    chosen = select(rows, rows.indices // PART_WIDTH == Part.FEATURES)
    return unit(from_values(chosen.data, chosen.indices, chosen.indptr, PART_WIDTH))


def keys_in(rows: sparse.csr_array) -> sparse.csr_array:
    return unit(heaviest(features_in(rows), KEYS))


class Lookup:
    """Some reports' keys."""

    def __init__(self, rows: sparse.csr_array, reports: Sequence[Report]) -> None:
        self._numbers = np.array([report.number for report in reports], np.intp)
        keys, self._weights = compact(keys_in(rows))
        self.keys: list[int] = keys.tolist()

    def posted(self, postings: Mapping[int, bytes]) -> dict[int, bytes]:
        """The postings under these keys, with these reports at the end, and only there."""
        found, ends = self._read(postings)
        by_key = self._weights.tocsc()
        added = np.empty(by_key.nnz, POSTING)
        added["number"], added["weight"] = self._numbers[by_key.indices], by_key.data
        is_other = ~np.isin(found["number"], self._numbers)
        before, after = (
            np.repeat(np.arange(len(self.keys)), np.diff(each)) for each in (ends, by_key.indptr)
        )
        keys = np.concatenate([before[is_other], after])
        data = np.concatenate([found[is_other], added])[np.argsort(keys, kind="stable")].tobytes()
        bounds = pairwise([0, *(np.cumsum(np.bincount(keys)) * POSTING.itemsize).tolist()])
        return {key: data[start:end] for key, (start, end) in zip(self.keys, bounds, strict=True)}

    def nearest(self, postings: Mapping[int, bytes]) -> sparse.csr_array:
        """For each report, its cosine with its nearest few, in a column for each article number."""
        found, ends = self._read(postings)
        numbers, columns = np.unique(found["number"], return_inverse=True)
        cosines = self._weights @ from_values(found["weight"], columns, ends, len(numbers))
        is_other = numbers[cosines.indices] != self._numbers[row_numbers(cosines)]
        cosines = select(cosines, is_other & (cosines.data >= LEAST_COSINE))
        # Turning it twice is the quickest way to sort its columns, so that ties fall alike in any batch.
        near = heaviest(cosines.tocsc().tocsr(), NEIGHBOURS)
        return from_values(near.data, numbers[near.indices], near.indptr, numbers.max(initial=0) + 1)

    def _read(self, postings: Mapping[int, bytes]) -> tuple[NDArray[np.void], Indices]:
        lists = [postings.get(key, b"") for key in self.keys]
        return np.frombuffer(b"".join(lists), POSTING), np.cumsum([0, *map(len, lists)]) // POSTING.itemsize


def without(postings: Mapping[int, bytes], numbers: Collection[int]) -> dict[int, bytes]:
    """Those of the postings that hold any of these reports, with them taken out."""
    keys, lists = list(postings), list(postings.values())
    is_gone = np.isin(np.frombuffer(b"".join(lists), POSTING)["number"], list(numbers))
    ends = np.cumsum([0, *map(len, lists)]) // POSTING.itemsize
    return {
        keys[at]: np.frombuffer(lists[at], POSTING)[~is_gone[ends[at] : ends[at + 1]]].tobytes()
        for at in np.unique(np.searchsorted(ends, np.flatnonzero(is_gone), "right") - 1).tolist()
    }


def latest(posting: bytes) -> bytes:
    return posting[-POSTED_PER_KEY * POSTING.itemsize :]
