"""Row-wise operations on sparse matrices that never pay for the number of columns."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.events.columns import Floats, Indices


def from_values(
    values: NDArray[np.floating], columns: NDArray[np.integer], ends: NDArray[np.integer], width: int
) -> sparse.csr_array:
    arrays = values.astype(np.float32), columns.astype(np.int32), ends.astype(np.int32)
    return sparse.csr_array(arrays, shape=(len(ends) - 1, width))


def row_numbers(matrix: sparse.csr_array) -> Indices:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def select(matrix: sparse.csr_array, keep: NDArray[np.bool_]) -> sparse.csr_array:
    """The matrix with only the stored values that `keep` marks."""
    kept = np.flatnonzero(keep)
    ends = np.searchsorted(kept, matrix.indptr)
    return from_values(matrix.data[kept], matrix.indices[kept], ends, matrix.shape[1])


def heaviest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The matrix with only the largest values of each row; among equals, the first."""
    keep = np.ones(matrix.nnz, np.bool_)
    _drop_lightest(matrix.data.astype(np.float32), matrix.indptr.astype(np.int32), count, keep)
    return select(matrix, keep)


def unit(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = row_numbers(matrix)
    lengths = np.sqrt(np.bincount(rows, matrix.data**2, matrix.shape[0]))
    return from_values(matrix.data / lengths[rows], matrix.indices, matrix.indptr, matrix.shape[1])


def compact(matrix: sparse.csr_array) -> tuple[Indices, sparse.csr_array]:
    """The columns in use, and the matrix with only those."""
    used = np.zeros(matrix.shape[1], np.bool_)
    used[matrix.indices] = True
    columns = np.flatnonzero(used)
    position = np.empty(matrix.shape[1], np.int32)
    position[columns] = np.arange(len(columns))
    return columns, from_values(matrix.data, position[matrix.indices], matrix.indptr, len(columns))


@numba.njit(cache=True, nogil=True)
def _drop_lightest(values: Floats, ends: NDArray[np.int32], count: int, keep: NDArray[np.bool_]) -> None:
    top = np.empty(count, np.int32)  # the heaviest so far, in falling order
    for row in range(len(ends) - 1):
        if ends[row + 1] - ends[row] <= count:
            continue
        held = 0
        for at in range(ends[row], ends[row + 1]):
            if held < count:
                held += 1
            elif values[at] > values[top[-1]]:
                keep[top[-1]] = False
            else:
                keep[at] = False
                continue
            slot = held - 1
            while slot and values[top[slot - 1]] < values[at]:
                top[slot] = top[slot - 1]
                slot -= 1
            top[slot] = at
