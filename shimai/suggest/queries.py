"""Searching combinations of phrases for the few that retrieve an event best, and measuring them."""

from collections import defaultdict
from collections.abc import Sequence, Set
from functools import reduce
from itertools import islice
from operator import or_

import numpy as np

from shimai.events.columns import Floats
from shimai.events.records import Query
from shimai.suggest.lots import HELD_OUT
from shimai.suggest.trial import Trial

MOST_PHRASES = 4
MOST_WORDS = 6
BEAM = 5
# The first query is chosen among this many of the best, for what it says to a reader.
OPENERS = 30
# The width of the step from "below the rivals" to "above them", as a share of the query's mean score.
# Rewarding margins keeps the search from fitting single reports.
SOFTNESS = 0.17
# Against the share of reports found, the phrases' own weight counts as much as so many reports,
# plus a share of them: few reports prove little, and heavy phrases are the ones that a reader knows.
PRIOR_REPORTS, PRIOR_SHARE = 6, 0.15
# A query takes at most this many of its phrases, and at most half, from any earlier one.
MOST_SHARED = 2
# Another way in is offered only if it finds this share of what the first query does.
AS_GOOD = 0.97

Combination = tuple[int, ...]  # rows of the trial
Rows = int  # a set of them, one bit for each


def best_combinations(
    trial: Trial, required: Sequence[Set[int]], preferred: Sequence[Set[int]], count: int
) -> list[Combination]:
    """Where they can, all have a phrase of each `required` group, and the first of each `preferred` one."""
    search = _Search(trial, [_bits(group) for group in required if group])
    chosen: list[Combination] = []
    wanted, least = [_bits(group) for group in preferred if group], 0.0
    while len(chosen) < count and (ranked := search.apart_from(chosen)):
        openers = (rows for rows in ranked if all(rows & g for g in wanted))
        best = next(openers, ranked[0])
        wanted, least = [], least or AS_GOOD * search.found[best]
        if search.found[best] < least:
            break
        chosen.append(tuple(row for row in range(best.bit_length()) if best >> row & 1))
    return chosen


class _Search:
    def __init__(self, trial: Trial, required: Sequence[Rows]) -> None:
        self._required = required
        # Of each combination tried: a smooth count of own reports that rank above the rivals, and its merit.
        self.found: dict[Rows, float] = {}
        self._merits: dict[Rows, float] = {}

        holders: defaultdict[str, Rows] = defaultdict(int)
        keys = [terms.union(phrase.parts) for terms, phrase in zip(trial.terms, trial.phrases, strict=True)]
        for row, key in enumerate(keys):
            for term in key:
                holders[term] |= 1 << row
        # For each phrase, itself and those that share a term with it.
        self._akin = [reduce(or_, map(holders.__getitem__, key)) for key in keys]
        self._words = trial.word_counts
        self._usable = [1 << row for row in trial.in_own.nonzero()[0].tolist()]
        self._within = [
            sum([row for row in self._usable if self._words[row.bit_length() - 1] <= room])
            for room in range(MOST_WORDS + 1)
        ]

        own, rivals = trial.choosing
        self._rows, self._reports = 1 << np.arange(len(own)), own.shape[1]
        self._scores = np.concatenate([-own, rivals], axis=1)
        self._widths = own.sum(axis=1) * (SOFTNESS / self._reports)
        weights = np.array([phrase.weight for phrase in trial.phrases], np.float32)
        self._priors = weights * ((PRIOR_REPORTS + PRIOR_SHARE * self._reports) / MOST_WORDS)

    def _is_complete(self, rows: Rows) -> bool:
        return rows.bit_count() > 1 and all(rows & group for group in self._required)

    def apart_from(self, earlier: Sequence[Combination]) -> list[Rows]:
        """Beam search, a phrase at a time. The best complete ones that it tried, or else the best of all."""
        said = [reduce(or_, map(self._akin.__getitem__, rows)) for rows in earlier]
        beam = {0: (MOST_WORDS, 0)}  # each with its room for more words, and the phrases akin to its own
        tried: list[Rows] = []
        for _ in range(MOST_PHRASES):
            parents = {}
            for rows, (room, barred) in beam.items():
                for old in said:
                    if (old & rows).bit_count() >= MOST_SHARED:
                        barred |= old
                fitting = self._within[room] & ~barred
                unmet = next((group for group in self._required if not group & rows), 0)
                fitting = fitting & unmet or fitting
                parents.update({rows | row: rows for row in self._usable if row & fitting})
            self._try([rows for rows in parents if rows not in self._merits])
            tried += parents
            before, beam = beam, {}
            for rows in sorted(parents, key=self._merits.__getitem__, reverse=True)[:BEAM]:
                (room, barred), added = before[parents[rows]], (rows ^ parents[rows]).bit_length() - 1
                beam[rows] = room - self._words[added], barred | self._akin[added]
        tried.sort(key=self._merits.__getitem__, reverse=True)
        for old in said:
            tried = [rows for rows in tried if 2 * (old & rows).bit_count() <= rows.bit_count()]
        return list(islice(filter(self._is_complete, tried), 1 if earlier else OPENERS)) or tried[:1]

    def _try(self, combinations: list[Rows]) -> None:
        if not combinations:
            return
        chosen = (np.array(combinations)[:, None] & self._rows > 0).astype(np.float32)
        odds = (chosen / (chosen @ self._widths + 1e-6)[:, None]) @ self._scores
        np.exp(np.minimum(odds, 60, out=odds), out=odds)
        crowd = (odds[:, self._reports :].sum(axis=1, keepdims=True) + 1) / self._reports
        found = (1 / (1 + crowd * odds[:, : self._reports])).sum(axis=1)
        self.found.update(zip(combinations, found.tolist(), strict=True))
        self._merits.update(zip(combinations, (found + chosen @ self._priors).tolist(), strict=True))


def _bits(rows: Set[int]) -> Rows:
    return sum(1 << row for row in rows)


def measured(rows: Sequence[int], trial: Trial) -> Query:
    """The query of those phrases, with its figures on the held-out articles."""
    text = " ".join(trial.phrases[row].text for row in rows)
    size = trial.held_out.own.shape[1]
    if not size:
        return Query(text)
    own, rivals = (scores[list(rows)].sum(axis=0) for scores in trial.held_out)
    # Whole reports are held out, so their share is a little over that of the rivals.
    rival_weight = size / (size + trial.choosing.own.shape[1]) / HELD_OUT
    return Query(text, *precision_and_recall(own, rivals, rival_weight))


def precision_and_recall(own: Floats, rivals: Floats, rival_weight: float) -> tuple[float, float]:
    """For R own reports: precision in the first R hits, and recall in the first 2R. Rivals win ties."""
    size = len(own)
    hits = np.sort(own[own > 0])[::-1]
    ahead = np.arange(len(hits)) + rival_weight * (rivals >= hits[:, None]).sum(axis=1)
    shown = min(size, len(hits) + rival_weight * np.count_nonzero(rivals))
    precision = np.clip(size - ahead, 0, 1).sum() / max(shown, 1)
    return round(float(precision), 2), round(float(np.clip(2 * size - ahead, 0, 1).sum() / size), 2)
