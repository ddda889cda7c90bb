"""An event's phrases run against the index: its own reports, and the rivals that the phrases also find."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from shimai.events.columns import Floats, Indices
from shimai.suggest.event_phrases import Phrase
from shimai.suggest.lots import HELD_OUT, holding_lots
from shimai.suggest.sample import Sample, numbers_of

# An event is a look-alike when its best reports score this share of what our own typically do.
LIKENESS = 0.35
LOOK_ALIKES = 5
RIVALS_TRACED = 60


class Searcher(Protocol):
    """A query is a ranked OR, so its score is the sum of its terms' scores. Articles go by number."""

    def terms(self, phrase: str) -> frozenset[str]:
        """What the index looks up for the phrase."""

    def word_count(self, phrase: str) -> int: ...

    def rivals(self, weights: Mapping[str, float], own: Indices, lot_limit: float, limit: int) -> Indices:
        """The reports that best match the weighted terms, except `own` and any with a higher lot."""

    def scores(self, terms: Sequence[str], numbers: Indices) -> Floats:
        """BM25, of shape (terms, numbers)."""

    def events_of(self, numbers: Indices) -> list[str | None]: ...


class Scores(NamedTuple):
    """Each phrase's BM25 scores, of shape (phrases, articles)."""

    own: Floats
    rivals: Floats


class Trial(NamedTuple):
    phrases: list[Phrase]
    terms: list[frozenset[str]]
    word_counts: list[int]
    choosing: Scores
    held_out: Scores
    rivals: Indices
    likeness: Floats  # each rival's score for all the phrases, as a share of an own report's
    in_own: Floats  # for each phrase, the share of the choosing reports that have it
    in_rivals: NDArray[np.bool_]  # (phrases, rivals)


def run_trial(
    phrases: Sequence[Phrase],
    heavy_terms: Mapping[str, float],
    sample: Sample,
    most_rivals: int,
    searcher: Searcher,
) -> Trial:
    """The `heavy_terms` help to find rivals, whether or not they are fit for a query."""
    phrases = [phrase for phrase in phrases if searcher.terms(phrase.text)]
    terms = [searcher.terms(phrase.text) for phrase in phrases]
    weights: dict[str, float] = {}
    for text, weight in [*heavy_terms.items(), *((phrase.text, phrase.weight) for phrase in phrases)]:
        for term in sorted(its_terms := searcher.terms(text)):
            weights.setdefault(term, weight / len(its_terms))
    own = numbers_of([*sample.choosing, *sample.held_out])
    rivals = searcher.rivals(weights, own, sample.lot_limit, most_rivals)
    by_term = searcher.scores(list(weights), np.concatenate([own, rivals]))

    position = {term: at for at, term in enumerate(weights)}
    made_of = np.zeros((len(phrases), len(weights)), np.float32)
    made_of.put([row * len(weights) + position[term] for row, its in enumerate(terms) for term in its], 1)
    scores = made_of @ by_term
    present = made_of @ (by_term == 0) == 0
    overall = np.array(list(weights.values()), np.float32) @ by_term
    split, end = len(sample.choosing), len(own)
    is_held = holding_lots(rivals) < (HELD_OUT if sample.held_out else 0)
    return Trial(
        phrases,
        terms,
        [searcher.word_count(phrase.text) for phrase in phrases],
        Scores(scores[:, :split], scores[:, end:][:, ~is_held]),
        Scores(scores[:, split:end], scores[:, end:][:, is_held]),
        rivals,
        overall[end:] / max(overall[:split].mean(), 1e-6),
        _shares(present[:, :split]),
        present[:, end:],
    )


def look_alikes_in(trial: Trial, searcher: Searcher) -> dict[str, Floats]:
    """The events that the phrases find best, nearest first, with each phrase's share of the reports found."""
    nearest = np.argsort(-trial.likeness, kind="stable")[:RIVALS_TRACED]
    found: defaultdict[str, list[int]] = defaultdict(list)
    for rival, event_id in zip(nearest.tolist(), searcher.events_of(trial.rivals[nearest]), strict=True):
        if event_id:
            found[event_id].append(rival)
    likeness = trial.likeness.tolist()
    # One stray report among an event's many does not make it a look-alike, so its best two count.
    closeness = {other: sum(likeness[rival] for rival in its[:2]) / 2 for other, its in found.items()}
    alike = sorted((other for other in found if closeness[other] >= LIKENESS), key=lambda o: -closeness[o])
    return {other: _shares(trial.in_rivals[:, found[other]]) for other in alike[:LOOK_ALIKES]}


def _shares(present: NDArray[np.bool_]) -> Floats:
    return np.asarray(present.sum(axis=1, dtype=np.float32) / present.shape[1])
