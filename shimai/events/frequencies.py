"""How many reports of the stream so far have each term."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from shimai.events.columns import PART_WIDTH, Floats, Indices

# The general language counts as this many reports. Without it, a stream that is all about
# one earthquake would take that earthquake's own words for stop words.
PRIOR_REPORTS = 1000
# A term with this general IDF is in about every report.
EVERYDAY_IDF = 3.0


class Frequencies:
    def __init__(self) -> None:
        self.reports = 0
        self._counts = np.zeros(PART_WIDTH, np.int32)

    def count(self, reports: int, columns: Indices, times: int = 1) -> None:
        """`columns` holds each report's distinct terms."""
        self.reports = max(self.reports + times * reports, 0)
        np.add.at(self._counts, columns, np.int32(times))
        # A report that was corrected after it was counted takes out terms that it never brought.
        self._counts[columns] = np.maximum(self._counts[columns], 0)

    def rarity(self, columns: Indices, general_idf: NDArray[np.floating]) -> Floats:
        expected = PRIOR_REPORTS * np.exp(np.minimum(EVERYDAY_IDF - general_idf, 0))
        idf = np.log((self.reports + PRIOR_REPORTS + 2) / (self._counts[columns] + expected + 1))
        return np.asarray(idf, np.float32)

    def to_bytes(self) -> bytes:
        columns = np.flatnonzero(self._counts)
        return np.concatenate([[self.reports], columns, self._counts[columns]]).astype("<i4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values, frequencies = np.frombuffer(data, "<i4"), cls()
        columns, counts = values[1:].reshape(2, -1)
        frequencies.reports = int(values[0])
        frequencies._counts[columns] = counts
        return frequencies
