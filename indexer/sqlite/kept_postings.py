"""What describing has read of the index, kept from job to job, so that a process reads each term once.

FTS5 gives a term's counts only by stepping through all its uses, however few of them are new.
"""

import sqlite3
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import NamedTuple
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

from indexer.sqlite.article_columns import ArticleColumns
from indexer.sqlite.fulltext import Words, numbers_from
from indexer.sqlite.outbox import last_sequence
from indexer.sqlite.texts import load_texts

# Past this, the postings used longest ago wait in a temporary file.
MOST_BYTES_IN_MEMORY = 32_000_000
# Articles that change are held as their terms, at about 10 kB each. After so many, all is read afresh.
MOST_CHANGES = 1000
_ENTRY_BYTES = 500

_thread = threading.local()


class Holders(NamedTuple):
    """A term's postings, or some of them, in the narrowest types that hold them."""

    numbers: NDArray[np.uint32]
    counts: NDArray[np.unsignedinteger]

    @classmethod
    def of(cls, numbers: NDArray[np.integer], counts: NDArray[np.number]) -> "Holders":
        return cls(numbers.astype(np.uint32), counts.astype(np.min_scalar_type(int(counts.max(initial=0)))))

    @property
    def size(self) -> int:
        return self.numbers.nbytes + self.counts.nbytes + _ENTRY_BYTES


class _Entry(NamedTuple):
    holders: Holders
    changes_seen: int


class _State(NamedTuple):
    """Where a folder stands."""

    path: str
    sequence: int
    articles: int
    newest: tuple[int, float]  # an article's number and time of storing, which no other history has

    @classmethod
    def of(cls, db: sqlite3.Connection, words: Words) -> "_State":
        [(path,)] = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'")
        newest = db.execute("SELECT number, stored_at FROM articles ORDER BY number DESC LIMIT 1").fetchone()
        return cls(path, last_sequence(db), words.articles, newest or (0, 0.0))


def kept_postings(db: sqlite3.Connection, words: Words) -> "KeptPostings":
    """This thread's, true to the connection's present transaction until it is asked for again."""
    kept: KeptPostings | None = vars(_thread).pop("kept", None)
    state = _State.of(db, words)
    if not (kept and kept.catch_up(db, state)):
        kept = KeptPostings(state)
    kept.columns.extend(db)
    _thread.kept = kept
    return kept


class KeptPostings:
    def __init__(self, state: _State) -> None:
        self.columns, self._state = ArticleColumns(), state
        self._changes: list[tuple[int, Counter[str]]] = []
        self._recent: OrderedDict[str, _Entry] = OrderedDict()
        self._bytes = 0
        self._file: sqlite3.Connection | None = None

    def catch_up(self, db: sqlite3.Connection, now: _State) -> bool:
        """False if it cannot: that is another folder, or too many articles have changed, or any has gone."""
        before, room = self._state, MOST_CHANGES - len(self._changes)
        is_there = db.execute("SELECT 1 FROM articles WHERE number = ? AND stored_at = ?", before.newest)
        if not is_there.fetchone() or now.path != before.path or now.sequence < before.sequence:
            return False
        changed = (
            "SELECT number FROM changes JOIN articles ON id = key WHERE sequence > ? AND +kind = 'article'"
        )
        query = f"SELECT group_concat(number) FROM ({changed} LIMIT ?)"
        numbers = numbers_from(db, query, before.sequence, room + 1)
        added = np.count_nonzero(numbers > before.newest[0])
        if len(numbers) > room or now.articles != before.articles + added:
            return False
        self.columns.forget(numbers[numbers < len(self.columns)])
        texts = load_texts(db, numbers.tolist())
        self._changes += [(text.number, Counter(map(sys.intern, text.search_text.split()))) for text in texts]
        self._state = now
        return True

    def holders(self, term: str, words: Words) -> Holders:
        """All of them, in order of number."""

        def make(old: _Entry | None) -> Holders:
            if old:
                return _amended(old.holders, term, self._changes[old.changes_seen :])
            return Holders.of(*words.postings(term)[:2])

        return self._get(term, make)

    def selection(self, term: str, size: int, select: Callable[[], Holders]) -> Holders:
        """What `select` took of them, unless articles have changed since."""
        return self._get(f"{term} {size}", lambda _: select())  # no term has a space

    def _get(self, key: str, make: Callable[[_Entry | None], Holders]) -> Holders:
        entry = self._recent.get(key)
        if entry and entry.changes_seen == len(self._changes):
            self._recent.move_to_end(key)
            return entry.holders
        if entry:
            self._bytes -= self._recent.pop(key).holders.size
        entry = entry or self._from_file(key)
        if not entry or entry.changes_seen < len(self._changes):
            entry = _Entry(make(entry), len(self._changes))
        self._recent[key] = entry
        self._bytes += entry.holders.size
        while self._bytes > MOST_BYTES_IN_MEMORY:
            oldest, its_entry = self._recent.popitem(last=False)
            self._bytes -= its_entry.holders.size
            self._to_file(oldest, its_entry)
        return entry.holders

    def _from_file(self, key: str) -> _Entry | None:
        query = "SELECT changes_seen, type, numbers, counts FROM kept WHERE key = ?"
        if not (row := self._file and self._file.execute(query, (key,)).fetchone()):
            return None
        changes_seen, narrow, numbers, counts = row
        return _Entry(Holders(np.frombuffer(numbers, np.uint32), np.frombuffer(counts, narrow)), changes_seen)

    def _to_file(self, key: str, entry: _Entry) -> None:
        if not self._file:
            # With no name, it is a file that SQLite removes however the process ends.
            self._file = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            finalize(self, self._file.close)
            self._file.executescript(
                "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; "
                "CREATE TABLE kept (key TEXT PRIMARY KEY, changes_seen, type, numbers, counts)"
            )
        (numbers, counts), changes_seen = entry
        query = "SELECT 1 FROM kept WHERE key = ? AND changes_seen = ?"
        if not self._file.execute(query, (key, changes_seen)).fetchone():
            row = key, changes_seen, counts.dtype.str, numbers.tobytes(), counts.tobytes()
            self._file.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?)", row)


def _amended(holders: Holders, term: str, changes: list[tuple[int, Counter[str]]]) -> Holders:
    if not changes:
        return holders
    latest = {number: terms.get(term, 0) for number, terms in changes}
    changed, counts = np.array(sorted(latest.items()), np.uint32).T
    starts, ends = holders.numbers.searchsorted(changed), holders.numbers.searchsorted(changed, "right")
    outdated, has_it = starts[starts < ends], counts > 0
    if not len(outdated) and not has_it.any():
        return holders
    numbers = np.concatenate([np.delete(holders.numbers, outdated), changed[has_it]])
    order = numbers.argsort(kind="stable")  # quick, as they are two sorted runs
    return Holders.of(
        numbers[order], np.concatenate([np.delete(holders.counts, outdated), counts[has_it]])[order]
    )
