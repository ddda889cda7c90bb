"""Searching combinations of phrases for the few that retrieve an event best, and measuring them."""

from collections.abc import Sequence, Set

import numpy as np

from shimai.events.columns import Floats, Indices
from shimai.events.records import Query
from shimai.suggest.lots import HELD_OUT
from shimai.suggest.trial import Scores, Trial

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


def best_combinations(
    trial: Trial, required: Sequence[Set[int]], preferred: Sequence[Set[int]], count: int
) -> list[Combination]:
    """Where they can, all have a phrase of each `required` group, and the first of each `preferred` one."""
    search = _Search(trial, [group for group in required if group])
    chosen: list[Combination] = []
    least = 0.0
    while len(chosen) < count and (merits := search.apart_from(chosen)):
        ranked = sorted(merits, key=merits.__getitem__, reverse=True)
        wanted = [] if chosen else [group for group in preferred if group]
        openers = (
            rows
            for rows in ranked[:OPENERS]
            if merits[rows][0] and not any(g.isdisjoint(rows) for g in wanted)
        )
        best = next(openers, ranked[0])
        found = _found(np.array([best]), trial.choosing).item()
        least = least or AS_GOOD * found
        if found < least:
            break
        chosen.append(best)
    return chosen


class _Search:
    def __init__(self, trial: Trial, required: Sequence[Set[int]]) -> None:
        self._trial, self._required = trial, required
        self._weights = np.array([phrase.weight for phrase in trial.phrases], np.float32)
        self._rows = np.flatnonzero(trial.in_own).tolist()
        keys = [terms.union(phrase.parts) for terms, phrase in zip(trial.terms, trial.phrases, strict=True)]
        # For each phrase, itself and those that share a term with it.
        self._akin = [{other for other in self._rows if not keys[other].isdisjoint(key)} for key in keys]

    def apart_from(self, earlier: Sequence[Combination]) -> dict[Combination, tuple[bool, float]]:
        """Beam search, a phrase at a time. For each combination tried: is it complete, and its merit."""
        words = self._trial.word_counts
        said = [set[int]().union(*[self._akin[row] for row in rows]) for rows in earlier]
        beam: list[Combination] = [()]
        merits: dict[Combination, tuple[bool, float]] = {}
        for step in range(MOST_PHRASES):
            grown: dict[Combination, bool] = {}
            for combination in beam:
                room = MOST_WORDS - sum(words[row] for row in combination)
                barred = set[int]().union(*[self._akin[row] for row in combination])
                barred.update(*[old for old in said if len(old.intersection(combination)) >= MOST_SHARED])
                fitting = [row for row in self._rows if words[row] <= room and row not in barred]
                unmet = [group for group in self._required if group.isdisjoint(combination)]
                meeting = set(fitting).intersection(*unmet)
                if unmet:
                    fitting = [row for row in fitting if row in unmet[0]] or fitting
                grown.update(
                    {tuple(sorted((*combination, row))): step > 0 and row in meeting for row in fitting}
                )
            if not grown:
                break
            combinations = list(grown)
            values = _merits(np.array(combinations), self._trial.choosing, self._weights)
            merits.update(zip(combinations, zip(grown.values(), values.tolist(), strict=True), strict=True))
            beam = [combinations[at] for at in np.argsort(-values, kind="stable")[:BEAM].tolist()]
        return {
            rows: merit
            for rows, merit in merits.items()
            if all(2 * len(old.intersection(rows)) <= len(rows) for old in said)
        }


def _merits(combinations: Indices, scores: Scores, weights: Floats) -> Floats:
    prior = (
        (PRIOR_REPORTS + PRIOR_SHARE * scores.own.shape[1]) * weights[combinations].sum(axis=1) / MOST_WORDS
    )
    return np.asarray(_found(combinations, scores) + prior)


def _found(combinations: Indices, scores: Scores) -> Floats:
    """A smooth count of own reports that rank above the rivals. One for each combination."""
    chosen = np.zeros((len(combinations), len(scores.own)), np.float32)
    chosen[np.arange(len(combinations))[:, None], combinations] = 1
    reports = scores.own.shape[1]
    scaled = chosen / (SOFTNESS * (chosen @ scores.own.sum(axis=1)) / reports + 1e-6)[:, None]
    crowd = (np.exp(np.minimum(scaled @ scores.rivals, 60)).sum(axis=1, keepdims=True) + 1) / reports
    return np.asarray((1 / (1 + crowd * np.exp(-(scaled @ scores.own)))).sum(axis=1))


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
