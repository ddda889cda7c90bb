"""Keyphrases and proven queries for an event or a story."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from shimai.analysis import Keyphrase
from shimai.events.columns import Floats
from shimai.events.records import Query
from shimai.suggest.event_phrases import candidate_phrases, keyphrases_of
from shimai.suggest.event_terms import Rarity, Vocabulary, vocabulary_of
from shimai.suggest.queries import MOST_PHRASES, best_combinations, measured
from shimai.suggest.sample import Sample
from shimai.suggest.trial import Searcher, Trial, look_alikes_in, run_trial

QUERIES = 3
# With more terms to choose from, the search fits the reports it is shown, and finds unseen ones no better.
TERMS = 12
# Enough to hold those that any few of the phrases would rank high, not only those that match them all.
RIVALS = 400
# A phrase loses up to this much of its score when one of the nearest look-alikes uses it as much as we do.
SHARED_DISCOUNT = 0.5
NEAREST = 3
# A phrase tells us from a look-alike when so many of our reports have it, and so few of theirs.
TELLING_OURS, TELLING_THEIRS = 0.85, 0.2
# A name, or another term, is a leading one when it weighs this share of the heaviest of its sort...
LEADING_SHARE = 0.6
# ...and this much in all. Some events have no leading name.
LEADING_WEIGHT = 0.4


class Suggestions(NamedTuple):
    vocabulary: Vocabulary
    keyphrases: list[Keyphrase]
    queries: list[Query]
    look_alike_ids: list[str]


def suggest_for_event(sample: Sample, rarity: Rarity, searcher: Searcher) -> Suggestions:
    analyses = [report.analysis for report in sample.choosing]
    vocabulary = vocabulary_of(analyses, rarity)
    heavy_terms = dict(islice(vocabulary.weights.items(), TERMS))
    trial = run_trial(candidate_phrases(vocabulary, analyses, TERMS), heavy_terms, sample, RIVALS, searcher)

    look_alikes = look_alikes_in(trial, searcher)
    nearest = list(islice(look_alikes.values(), NEAREST))
    shared = np.max([0 * trial.in_own, *nearest], axis=0) / np.maximum(trial.in_own, 1e-6)
    keyphrases = keyphrases_of(
        trial.phrases, (1 - SHARED_DISCOUNT * np.minimum(shared, 1)).tolist(), analyses
    )

    # Every query says which of two look-alikes is meant. The first also says who or where, and what.
    names = {term: weight for term, weight in vocabulary.weights.items() if term in vocabulary.names}
    others = {term: weight for term, weight in vocabulary.weights.items() if term not in names}
    telling = [_telling(trial, shares) for shares in nearest[:1]]
    leading = [_leading(names, trial), _leading(others, trial)]
    reading_order = [(phrase.parts[0] not in names, -phrase.weight) for phrase in trial.phrases]
    queries = [
        measured(sorted(rows, key=reading_order.__getitem__), trial)
        for rows in best_combinations(trial, telling, leading, QUERIES)
    ]
    return Suggestions(
        vocabulary, keyphrases, queries or [_last_resort(analyses[0].headline, searcher)], list(look_alikes)
    )


def _telling(trial: Trial, in_theirs: Floats) -> set[int]:
    return set(np.flatnonzero((trial.in_own >= TELLING_OURS) & (in_theirs <= TELLING_THEIRS)).tolist())


def _leading(weights: Mapping[str, float], trial: Trial) -> set[int]:
    least = max(LEADING_SHARE * max(weights.values(), default=0), LEADING_WEIGHT)
    leading = {term for term, weight in weights.items() if weight >= least}
    return {row for row, phrase in enumerate(trial.phrases) if not leading.isdisjoint(phrase.parts)}


def _last_resort(headline: str, searcher: Searcher) -> Query:
    """For reports with no usable phrase: whatever the index holds of a headline."""
    terms = sorted(searcher.terms(headline), key=lambda term: (-len(term), term))
    return Query(" ".join(terms[: MOST_PHRASES - 1]) or headline)
