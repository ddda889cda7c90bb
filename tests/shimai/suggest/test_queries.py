"""The search for queries, on scores that are set by hand."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np

from shimai.events.records import Member
from shimai.suggest.event_phrases import Phrase
from shimai.suggest.lots import HELD_OUT, holding_lots
from shimai.suggest.queries import best_combinations
from shimai.suggest.sample import Report, Sample
from shimai.suggest.trial import run_trial


def sample_of(count):
    reports = [Report(Member(number, str(number), 0, "", None), None) for number in range(1, count + 1)]
    return Sample.of(reports, count, 1.0)


def trial_of(weights, words=1):
    """Every article has every phrase, so only the weights set phrases apart."""
    searcher = SimpleNamespace(
        terms=lambda text: frozenset([text]),
        word_count=lambda text: words,
        rivals=lambda *_: np.arange(100, 140),
        scores=lambda terms, numbers: np.ones((len(terms), len(numbers)), np.float32),
    )
    phrases = [Phrase(f"p{row}", (f"p{row}",), weight) for row, weight in enumerate(weights)]
    return run_trial(phrases, {}, sample_of(12), 40, searcher)


def test_no_report_both_chooses_and_measures():
    sample = sample_of(12)
    choosing, held_out = ({r.member.number for r in part} for part in (sample.choosing, sample.held_out))
    assert (len(held_out), choosing) == (3, set(range(1, 13)) - held_out)


def test_no_rival_both_chooses_and_measures():
    trial = trial_of([1])
    held = np.count_nonzero(holding_lots(trial.rivals) < HELD_OUT)
    assert 0 < held == trial.held_out.rivals.shape[1] == 40 - trial.choosing.rivals.shape[1]


def test_of_phrases_that_retrieve_alike_the_heaviest_are_taken():
    assert best_combinations(trial_of([0.1, 0.1, 1, 1, 1, 1]), [], [], 1) == [(2, 3, 4, 5)]


def test_a_query_has_at_most_six_words():
    assert [len(rows) for rows in best_combinations(trial_of([1] * 6, words=3), [], [], 3)] == [2, 2, 2]


def test_a_query_takes_at_most_half_of_its_phrases_from_another():
    chosen = [set(rows) for rows in best_combinations(trial_of([1, 1, 1, 1, 0.1, 0.1, 0.1]), [], [], 3)]
    assert len(chosen) == 3
    assert all(2 * len(one & later) <= len(later) for one, later in combinations(chosen, 2))
    assert len(best_combinations(trial_of([1, 1, 1, 0.1]), [], [], 3)) == 1


def test_no_query_is_offered_that_finds_less_only_to_differ():
    trial = trial_of([1] * 8)
    trial.choosing.rivals[:4] = 0
    assert best_combinations(trial, [], [], 3) == [(0, 1, 2, 3)]


def test_a_required_phrase_is_in_every_query_however_light():
    assert all(5 in rows for rows in best_combinations(trial_of([1, 1, 1, 1, 1, 0.1]), [{5}], [], 3))
