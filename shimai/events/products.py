"""What pairs of rows have in common, part by part, all in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.events.columns import PART_WIDTH, Floats, Indices, Part
from shimai.events.matrices import compact, from_values

PARTS = len(Part)


class Overlaps(NamedTuple):
    """Sums over the terms that a part of one row shares with a part of the other, as (wanted, pairs)."""

    products: Floats  # of both weights
    lefts: Floats  # of the left row's weights
    rights: Floats


class Products:
    def __init__(self, rows: sparse.csr_array, wanted: Sequence[tuple[Part, Part]]) -> None:
        """`wanted` pairs a part of the left row with a part of the right."""
        parts, terms = np.divmod(rows.indices, PART_WIDTH)
        _, narrow = compact(from_values(rows.data, terms, rows.indptr, PART_WIDTH))
        self._cells = narrow.data, narrow.indices.astype(np.uint32), parts.astype(np.uint8), narrow.indptr
        self._terms = narrow.shape[1]
        self._slots = np.full((PARTS, PARTS), -1, np.int32)
        self._slots[tuple(np.array(wanted).T)] = np.arange(len(wanted))

    def __call__(self, left: Indices, right: Indices) -> Overlaps:
        """Quickest when equal left rows come together."""
        sums = np.zeros((len(left), self._slots.max() + 1, len(Overlaps._fields)), np.float32)
        _add_overlaps(
            *self._cells, self._terms, self._slots, left.astype(np.intp), right.astype(np.intp), sums
        )
        return Overlaps(*np.ascontiguousarray(sums.T))


@numba.njit(cache=True, nogil=True)
def _add_overlaps(
    weights: Floats,
    terms: NDArray[np.uint32],
    parts: NDArray[np.uint8],
    ends: NDArray[np.int32],
    term_count: int,
    slots: NDArray[np.int32],
    left: Indices,
    right: Indices,
    sums: Floats,
) -> None:
    """Chains a left row's cells by term once, for all the rows that it is paired with.

    It reads no global: numba's disk cache would keep the old value when another file changes.
    """
    last = np.full(term_count, -1, np.int32)  # the left row's last cell with each term
    before = np.empty(np.diff(ends).max() if len(left) else 0, np.int32)  # and the one before each cell
    start = end = 0
    for pair in range(len(left)):
        if pair == 0 or left[pair] != left[pair - 1]:
            for cell in range(start, end):
                last[terms[cell]] = -1
            start, end = ends[left[pair]], ends[left[pair] + 1]
            for cell in range(start, end):
                before[cell - start] = last[terms[cell]]
                last[terms[cell]] = cell
        for other in range(ends[right[pair]], ends[right[pair] + 1]):
            cell = last[terms[other]]
            while cell >= 0:
                slot = slots[parts[cell], parts[other]]
                if slot >= 0:
                    sums[pair, slot, 0] += weights[cell] * weights[other]
                    sums[pair, slot, 1] += weights[cell]
                    sums[pair, slot, 2] += weights[other]
                cell = before[cell - start]
