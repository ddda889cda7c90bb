"""Postings that a process has read, kept so that it reads each term of the index once, in bounded memory."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

from indexer.sqlite.fulltext import Postings

# Past this, those used longest ago wait in a temporary file.
MOST_BYTES_IN_MEMORY = 32_000_000
_ENTRY_BYTES = 500


class Holders(NamedTuple):
    """A term's postings, or some of them, in the narrowest types that hold them."""

    numbers: NDArray[np.uint32]
    counts: NDArray[np.unsignedinteger]
    idf: float

    @classmethod
    def of(cls, postings: Postings) -> "Holders":
        numbers, counts, idf = postings
        narrow = np.min_scalar_type(int(counts.max(initial=0)))
        return cls(numbers.astype(np.uint32), counts.astype(narrow), idf)

    @property
    def size(self) -> int:
        return self.numbers.nbytes + self.counts.nbytes + _ENTRY_BYTES


class KeptPostings:
    """For one version of the index. Copying an array back is far quicker than stepping through FTS5 again."""

    def __init__(self) -> None:
        self._recent: OrderedDict[str, Holders] = OrderedDict()
        self._bytes = 0
        self._file: sqlite3.Connection | None = None

    def get(self, key: str, read: Callable[[], Holders]) -> Holders:
        if holders := self._recent.get(key):
            self._recent.move_to_end(key)
            return holders
        holders = self._recent[key] = self._from_file(key) or read()
        self._bytes += holders.size
        while self._bytes > MOST_BYTES_IN_MEMORY:
            oldest, its_holders = self._recent.popitem(last=False)
            self._bytes -= its_holders.size
            self._to_file(oldest, its_holders)
        return holders

    def _from_file(self, key: str) -> Holders | None:
        query = "SELECT numbers, counts, type, idf FROM kept WHERE key = ?"
        if not (row := self._file and self._file.execute(query, (key,)).fetchone()):
            return None
        numbers, counts, narrow, idf = row
        return Holders(np.frombuffer(numbers, np.uint32), np.frombuffer(counts, narrow), idf)

    def _to_file(self, key: str, holders: Holders) -> None:
        if not self._file:
            # With no name, it is a file that SQLite removes however the process ends.
            self._file = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            finalize(self, self._file.close)
            self._file.executescript(
                "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; "
                "CREATE TABLE kept (key TEXT PRIMARY KEY, type TEXT, idf REAL, numbers BLOB, counts BLOB)"
            )
        if not self._file.execute("SELECT 1 FROM kept WHERE key = ?", (key,)).fetchone():
            numbers, counts, idf = holders
            row = key, counts.dtype.str, idf, numbers.tobytes(), counts.tobytes()
            self._file.execute("INSERT INTO kept VALUES (?, ?, ?, ?, ?)", row)
