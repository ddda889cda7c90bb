"""Linking, on chances that are given."""

import numpy as np
import pytest
from scipy import sparse

from shimai.events.linkage import Linker, Pairs
from shimai.suggest.lots import sampling_lots


def linked(chances, days=None, homes=None, near=None, rule=None):
    """Groups that join above a chance of one in e."""
    count = len(chances)
    days = np.zeros(count) if days is None else np.array(days)
    linker = Linker(
        chance=lambda one, other: chances[one, other],
        rule={"base": 1} | (rule or {}),
        large=20,
        lots=sampling_lots(np.arange(count)),
        days_apart=lambda one, other: np.abs(days[one] - days[other]),
        near=sparse.csr_array(np.zeros((count, count + 1)) if near is None else near),
        homes=np.full(count, -1) if homes is None else np.array(homes),
        stands_for=np.ones(count),
    )
    labels = linker.link(np.arange(count), Pairs(*np.triu_indices(count, 1)))
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def among(truth, within=0.9, across=0.01):
    return np.where(np.equal.outer(truth, truth), within, across)


@pytest.mark.parametrize("seed", range(5))
def test_planted_groups_of_any_size_come_back(seed):
    dice = np.random.default_rng(seed)
    truth = dice.zipf(1.6, 120) % 25
    noise = dice.uniform(0.6, 1, (120, 120))
    expected = sorted(np.flatnonzero(truth == label).tolist() for label in set(truth))
    assert linked(among(truth) * np.minimum(noise, noise.T)) == expected


def test_a_report_like_two_groups_does_not_join_them():
    chances = among([0, 0, 0, 1, 1, 1, 2])
    chances[6, :] = chances[:, 6] = 0.8
    assert sorted(map(len, linked(chances))) == [3, 4]


def test_a_report_dated_years_off_joins_nothing():
    assert linked(among([0, 0, 0]), days=[0, 1, 3000]) == [[0, 1], [2]]


def test_a_doubtful_pair_stays_as_it_is():
    assert linked(among([0, 1], across=0.33)) == [[0], [1]]
    assert linked(among([0, 1], across=0.33), homes=[5, 5]) == [[0, 1]]


def test_a_large_group_asks_less_of_a_newcomer():
    assert len(linked(among([0] * 2 + [1], across=0.2), rule={"size": 0.3})) == 2
    assert len(linked(among([0] * 15 + [1], across=0.2), rule={"size": 0.3})) == 1


@pytest.mark.parametrize(("with_others", "groups"), [(0, 1), (3, 2)])
def test_a_faint_likeness_counts_where_it_has_no_rival(with_others, groups):
    near = np.array([[0, 0.3, with_others], [0.3, 0, with_others]])
    assert len(linked(among([0, 1], across=0.2), near=near, rule={"attraction": 2})) == groups
