"""BM25 for many trial queries at once, from the full-text index's own postings."""

import math
import sqlite3
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from indexer.sqlite.fulltext import K1, Words
from indexer.sqlite.kept_postings import Holders, kept_postings
from shimai.events.columns import Floats, Indices
from shimai.suggest.lots import sampling_lots

if TYPE_CHECKING:
    from shimai.text.search_terms import SearchSegmenter

# If an event's terms have more articles than this on average, each puts forward only so many as rivals:
# those that use it most. That bounds an event's work, however large the archive is.
CHAMPIONS = 2048
# This many times the rivals wanted are then ranked by all their terms.
SHORTLIST = 3
_SEARCH_COST = 8  # looking an article up takes as long as walking so many postings


class SqliteSearcher:
    """For one state of the folder, and until the thread makes another, which takes over what it has read.

    It reads only the postings of the terms asked for, and the lengths of the articles scored.
    """

    def __init__(self, db: sqlite3.Connection, segmenter: "SearchSegmenter") -> None:
        self._db, self._words, self._segmenter = db, Words(db), segmenter
        self._kept = kept_postings(db, self._words)
        self._columns = self._kept.columns
        # By article number, and 0 between uses. A use touches only the articles that it is about.
        self._places = np.zeros(len(self._columns), np.int32)

    def terms(self, phrase: str) -> frozenset[str]:
        return _terms(self._segmenter, phrase)

    def word_count(self, phrase: str) -> int:
        return _word_count(self._segmenter, phrase)

    def rivals(self, weights: Mapping[str, float], own: Indices, lot_limit: float, limit: int) -> Indices:
        """Ranked as if all articles were of one length, so that only the winners' rows are read."""
        if not weights:
            return own[:0]
        # Thinning must leave as many champions. Few depths are used, so that they can be kept.
        depth = CHAMPIONS << math.ceil(-math.log2(lot_limit))
        whole = [self._kept.holders(term, self._words) for term in weights]
        is_cut = sum([len(each.numbers) for each in whole]) > depth * len(whole)
        put_forward = [
            self._champions(term, each, depth) if is_cut and len(each.numbers) > depth else each
            for term, each in zip(weights, whole, strict=True)
        ]
        factors = self._idfs(whole) * np.array(list(weights.values()), np.float32)
        found, scores = self._summed(put_forward, factors, own)
        if lot_limit < 1:
            is_drawn = sampling_lots(found) <= lot_limit
            found, scores = found[is_drawn], scores[is_drawn]
        if not is_cut:
            return self._best_reports(found, scores, limit)
        found = self._best_reports(found, scores, SHORTLIST * limit)
        counts = self._counts(whole, found)
        return self._best_reports(found, (factors[:, None] * counts / (counts + K1)).sum(0, float), limit)

    def scores(self, terms: Sequence[str], numbers: Indices) -> Floats:
        self._columns.read(self._db, numbers)
        whole = [self._kept.holders(term, self._words) for term in terms]
        lengths = self._columns["length"][numbers]
        return self._words.bm25(self._idfs(whole)[:, None], self._counts(whole, numbers), lengths)

    def events_of(self, numbers: Indices) -> list[str | None]:
        self._columns.read(self._db, numbers)
        return self._columns.names_of(self._columns["event_id"][numbers])

    def _idfs(self, holders: Sequence[Holders]) -> Floats:
        return np.array([self._words.idf(len(each.numbers)) for each in holders], np.float32)

    def _champions(self, term: str, whole: Holders, depth: int) -> Holders:
        """The `depth` articles that use it most."""

        def select() -> Holders:
            best = _highest(whole.counts.astype(np.float32), whole.numbers, depth)
            return Holders(whole.numbers[best], whole.counts[best])

        return self._kept.selection(term, depth, select)

    def _summed(
        self, holders: Sequence[Holders], factors: Floats, without: Indices
    ) -> tuple[Indices, NDArray[np.number]]:
        """Each article that has any of the terms, in no order, and its score."""
        numbers, counts, sizes = _end_to_end(holders)
        uses = counts.astype(np.float32)
        self._places[numbers] = np.arange(1, len(numbers) + 1, dtype=np.int32)
        self._places[without] = 0
        scores = np.bincount(self._places[numbers], factors.repeat(sizes) * uses / (uses + K1))[1:]
        self._places[numbers] = 0
        [places] = (scores > 0).nonzero()
        return numbers[places], scores[places]

    def _counts(self, holders: Sequence[Holders], numbers: Indices) -> Floats:
        """Of shape (terms, numbers). Short postings are walked, and long ones are searched."""
        table = np.zeros((len(holders), len(numbers)), np.float32)
        short = {}
        for row, each in enumerate(holders):
            if len(each.numbers) > _SEARCH_COST * len(numbers):
                # Without the last, every place found is inside the array.
                places = each.numbers[:-1].searchsorted(numbers.astype(np.uint32))
                table[row] = each.counts[places] * (each.numbers[places] == numbers)
            else:
                short[row] = each
        if short:
            walked, counts, sizes = _end_to_end(list(short.values()))
            self._places[numbers] = np.arange(1, len(numbers) + 1)
            columns = self._places[walked]
            self._places[numbers] = 0
            [asked] = (columns > 0).nonzero()
            table[np.array(list(short), np.int16).repeat(sizes)[asked], columns[asked] - 1] = counts[asked]
        return table

    def _best_reports(self, found: Indices, scores: NDArray[np.number], limit: int) -> Indices:
        """In order of number. What is returned does not depend on how many rounds this takes."""
        wanted = limit
        while True:
            wanted += wanted // 4 + 1  # reprints take places
            best = _highest(scores, found, wanted)
            self._columns.read(self._db, found[best])
            reports = best[~self._columns["is_copy"][found[best]]]
            if len(reports) >= limit or len(best) == len(found):
                return np.sort(found[reports[_highest(scores[reports], found[reports], limit)]])


@lru_cache(maxsize=50_000)
def _terms(segmenter: "SearchSegmenter", phrase: str) -> frozenset[str]:
    return frozenset(segmenter.terms(phrase))


@lru_cache(maxsize=50_000)
def _word_count(segmenter: "SearchSegmenter", phrase: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in segmenter.segmenter.jieba.cut(phrase))


def _end_to_end(holders: Sequence[Holders]) -> tuple[Indices, NDArray[np.unsignedinteger], list[int]]:
    numbers, counts = zip(*holders, strict=True)
    return np.concatenate(numbers, dtype=np.intp), np.concatenate(counts), list(map(len, numbers))


def _highest(scores: NDArray[np.number], numbers: NDArray[np.integer], count: int) -> Indices:
    """Where the highest scores stand. Of equal ones, those of the earliest articles are taken."""
    if len(scores) <= count:
        return np.arange(len(scores))
    least = np.partition(scores, -count)[-count]
    [higher], [equal] = (scores > least).nonzero(), (scores == least).nonzero()
    return np.concatenate([higher, equal[numbers[equal].argsort(kind="stable")[: count - len(higher)]]])
