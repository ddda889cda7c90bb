"""What pairs of rows have in common, part by part."""

import numpy as np
from scipy import sparse

from shimai.events.columns import PART_WIDTH, Floats, Indices, Part
from shimai.events.matrices import row_numbers

PARTS = len(Part)


class Terms:
    """Each row's distinct terms, with the parts that have each one and its weights there."""

    def __init__(self, rows: sparse.csr_array) -> None:
        row, (part, term) = row_numbers(rows), np.divmod(rows.indices, PART_WIDTH)
        cells = (row * PART_WIDTH + term) * PARTS + part
        # Sorting numbers that carry their places along is several times quicker than `argsort`.
        bits = int(np.diff(rows.indptr).max(initial=0)).bit_length()
        cells = np.sort(cells << bits | np.arange(len(cells)) - rows.indptr[row])
        weights, cells = rows.data[rows.indptr[row] + (cells & (1 << bits) - 1)], cells >> bits
        if len(repeats := np.flatnonzero(cells[1:] == cells[:-1]) + 1):  # two words with one hash
            np.add.at(weights, cells.searchsorted(cells[repeats]), weights[repeats])
            weights, cells = np.delete(weights, repeats), np.delete(cells, repeats)
        terms = cells // PARTS
        self.weights, self.first_cells = weights, np.flatnonzero(np.diff(terms, prepend=-1) > 0)
        passed = np.append(0, np.cumsum(1 << cells - terms * PARTS))
        self.parts = np.diff(passed[self.first_cells], append=passed[-1]).astype(np.uint16)  # a bit for each
        terms = terms[self.first_cells]
        self._starts = terms.searchsorted(np.arange(rows.shape[0] + 1) * PART_WIDTH)
        places = np.arange(1, len(terms) + 1) - self._starts[terms // PART_WIDTH]
        layout = (terms & PART_WIDTH - 1).astype(np.int32), self._starts.astype(np.int32)
        # A product of these two has a value where both rows have a term, and tells its place in each.
        self._left, self._right = (
            sparse.csr_array((values, *layout), shape=(rows.shape[0], PART_WIDTH))
            for values in (places * PART_WIDTH + 1, places)
        )

    def shared(self, left: Indices, right: Indices) -> "Shared":
        both = self._left[left].multiply(self._right[right])
        pairs, theirs = row_numbers(both), both.data & PART_WIDTH - 1
        ours = both.data // PART_WIDTH // theirs
        starts = self._starts - 1
        return Shared(self, len(left), pairs, starts[left][pairs] + ours, starts[right][pairs] + theirs)


class Shared:
    """Sums, for each pair, over the terms that a part of its left row shares with a part of its right."""

    def __init__(self, terms: Terms, count: int, pairs: Indices, left: Indices, right: Indices) -> None:
        self._weights, self._count, self._pairs = terms.weights, count, pairs
        self._sides = [(terms.parts[side], terms.first_cells[side]) for side in (left, right)]

    def products(self, left: Part, right: Part) -> Floats:
        found = self._found(left, right)
        return self._sums(found, self._weights_of(0, left, found) * self._weights_of(1, right, found))

    def covers(self, part: Part, within: Part) -> Floats:
        """The weight of the left row's `part` that is `within` the right row; then the other way round."""
        ours = self._found(part, within)
        theirs = ours if part == within else self._found(within, part)
        sides = enumerate((ours, theirs))
        return np.array([self._sums(found, self._weights_of(side, part, found)) for side, found in sides])

    def _found(self, left: Part, right: Part) -> Indices:
        (ours, _), (theirs, _) = self._sides
        return np.flatnonzero((ours & 1 << left > 0) & (theirs & 1 << right > 0))

    def _weights_of(self, side: int, part: Part, found: Indices) -> Floats:
        parts, first_cells = self._sides[side]
        return np.asarray(
            self._weights[first_cells[found] + np.bitwise_count(parts[found] & (1 << part) - 1)]
        )

    def _sums(self, found: Indices, values: Floats) -> Floats:
        return np.bincount(self._pairs[found], values, self._count).astype(np.float32)
