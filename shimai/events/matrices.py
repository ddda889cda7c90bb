"""Row-wise operations on sparse matrices that never pay for the number of columns."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.events.columns import Indices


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
    """The matrix with only the largest values of each row; among equals, the first. None is negative."""
    sizes = np.diff(matrix.indptr)
    if sizes.max(initial=0) <= count:
        return matrix
    # The bits of such numbers sort as the numbers do.
    ranks = row_numbers(matrix) << 32 | np.invert(matrix.data.astype(np.float32).view(np.uint32))
    last = matrix.indptr[:-1] + np.minimum(sizes, count) - 1
    least = np.sort(ranks)[last].repeat(sizes)
    keep, ties = ranks < least, np.flatnonzero(ranks == least)
    rows = ranks[ties] >> 32
    room = count - np.bincount(ranks.compress(keep) >> 32, minlength=len(sizes))
    keep[ties] = np.arange(len(ties)) - rows.searchsorted(rows) < room[rows]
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
