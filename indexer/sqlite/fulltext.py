"""Reading the full-text indexes: which articles have a word or a row of tokens, and BM25."""

import math
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indexer.sqlite.scripts import quote
from shimai.events.columns import Floats, Indices

# Lucene's defaults.
K1, B = 1.2, 0.75


class Postings(NamedTuple):
    numbers: Indices
    counts: Floats
    idf: float


class Words:
    """The index of the segmenter's terms, as it stands in the connection's present transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.occurrences USING fts5vocab (main, fulltext, instance)"
        )
        [(totals,)] = db.execute("SELECT block FROM fulltext_data WHERE id = 1")
        self.articles, tokens = (*varints(totals), 0, 0)[:2]
        self._mean_length = max(tokens, 1) / max(self.articles, 1)

    def postings(self, term: str) -> Postings:
        listed = numbers_from(self._db, "SELECT group_concat(doc) FROM occurrences WHERE term = ?", term)
        is_edge = np.ones(len(listed) + 1, np.bool_)
        np.not_equal(listed[1:], listed[:-1], out=is_edge[1:-1])
        [edges] = is_edge.nonzero()
        numbers = listed[edges[:-1]]
        return Postings(numbers, (edges[1:] - edges[:-1]).astype(np.float32), self.idf(len(numbers)))

    def idf(self, holders: int) -> float:
        return math.log1p((self.articles - holders + 0.5) / (holders + 0.5))

    def bm25(self, idfs: Floats | float, counts: Floats, lengths: Floats) -> Floats:
        damping = K1 * (1 - B + B * lengths / self._mean_length)
        return np.asarray((K1 + 1) * idfs * counts / (counts + damping))


def holders_of(db: sqlite3.Connection, tokens: str, first: int, last: int) -> Indices:
    """The articles in that range of numbers that have the tokens in a row."""
    query = "SELECT group_concat(rowid) FROM exact WHERE exact MATCH ? AND rowid BETWEEN ? AND ?"
    return numbers_from(db, query, quote(tokens), first, last)


def numbers_from(db: sqlite3.Connection, query: str, *parameters: object) -> Indices:
    """Of a `group_concat`. One string crosses into Python several times quicker than a row for each."""
    [(listed,)] = db.execute(query, parameters)
    return np.fromstring(listed or "", np.intp, sep=",")


def varints(blob: bytes) -> Iterator[int]:
    """FTS5 keeps its counts as SQLite's variable-length integers: seven bits a byte, high bits first."""
    value = 0
    for byte in blob:
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            yield value
            value = 0
