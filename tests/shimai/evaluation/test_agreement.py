from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.evaluation.agreement import (
    LARGEST_READ,
    Mistake,
    Pair,
    PairScores,
    Part,
    Stability,
    b_cubed,
    coherent_share,
    feed_b_cubed,
    score_pairs,
    stability,
    worst_merges,
    worst_splits,
)
from shimai.evaluation.groups import Group

# The fire's articles are a, b, c and d, the flood's x and y. u has no label, and d is in no group.
TRUTH = dict.fromkeys("abcd", "fire") | dict.fromkeys("xy", "flood")
GROUPS = [Group("1", "one", list("abxu")), Group("2", "two", list("cy"))]
NAMES = {"fire": "the fire", "flood": "the flood"}


def test_b_cubed_on_a_worked_example():
    scores = b_cubed(TRUTH, GROUPS)
    # In the order a, b, c, d, x, y.
    assert scores.precision == pytest.approx(fmean([2 / 4, 2 / 4, 1 / 2, 1, 1 / 4, 1 / 2]))
    assert scores.recall == pytest.approx(fmean([2 / 4, 2 / 4, 1 / 4, 1 / 4, 1 / 2, 1 / 2]))
    assert scores.f1 == pytest.approx(65 / 138)


@given(st.lists(st.tuples(*[st.none() | st.sampled_from("123")] * 2), max_size=30))
def test_b_cubed_is_the_mean_over_labelled_articles(rows):
    rows = {str(n): row for n, row in enumerate([("1", "1"), *rows])}
    truth = {article: event for article, (event, _) in rows.items() if event}
    groups = [Group(name, "", [article for article in rows if rows[article][1] == name]) for name in "123"]
    precisions, recalls = [], []
    for article, event in truth.items():
        found = next((set(group.article_ids) for group in groups if article in group.article_ids), {article})
        true = {other for other in truth if truth[other] == event}
        precisions.append(len(found & true) / len(found))
        recalls.append(len(found & true) / len(true))
    scores = b_cubed(truth, groups)
    assert (scores.precision, scores.recall) == pytest.approx((fmean(precisions), fmean(recalls)))


def test_in_a_feed_a_group_of_lone_articles_costs_precision_and_one_left_alone_earns_nothing():
    truth = {"a": "fire", "b": "fire", "c": "fire", "x": "alone"}
    groups = [Group("1", "", list("ab")), Group("2", "", list("uv")), Group("3", "", ["w"])]
    assert b_cubed(truth, groups).precision == 1
    scores = feed_b_cubed(truth, groups)
    # In the order a, b, c, u, v.
    assert scores.precision == pytest.approx(fmean([1, 1, 1, 1 / 2, 1 / 2]))
    assert scores.recall == pytest.approx(fmean([2 / 3, 2 / 3, 1 / 3, 1, 1]))


@given(st.lists(st.tuples(*[st.none() | st.sampled_from("123")] * 2), max_size=30))
def test_a_feed_s_b_cubed_is_the_mean_over_articles_with_company(rows):
    def company(n, side):
        return {m for m, row in enumerate(rows) if m == n or (row[side] and row[side] == rows[n][side])}

    sets = [(company(n, 0), company(n, 1)) for n in range(len(rows))]
    sets = [(true, found) for true, found in sets if len(true | found) > 1] or [({0}, {0})]
    truth = {str(n): event for n, (event, _) in enumerate(rows) if event}
    groups = [Group(name, "", [str(n) for n, row in enumerate(rows) if row[1] == name]) for name in "123"]
    scores = feed_b_cubed(truth, groups)
    assert scores.precision == pytest.approx(fmean(len(true & found) / len(found) for true, found in sets))
    assert scores.recall == pytest.approx(fmean(len(true & found) / len(true) for true, found in sets))


def test_merges_and_splits_are_named_worst_first():
    assert worst_merges(TRUTH, GROUPS, NAMES) == [
        Mistake("one", 2, [Part("the fire", 2), Part("the flood", 1)], loose=1),
        Mistake("two", 1, [Part("the fire", 1), Part("the flood", 1)], loose=0),
    ]
    assert worst_splits(TRUTH, GROUPS, NAMES) == [
        Mistake("the fire", 2, [Part("one", 2), Part("two", 1)], loose=1),
        Mistake("the flood", 1, [Part("one", 1), Part("two", 1)], loose=0),
    ]


def test_right_groups_and_a_lone_article_left_alone_are_no_mistakes():
    truth, groups = {"a": "fire", "b": "fire", "x": "flood"}, [Group("1", "one", ["a", "b"])]
    assert b_cubed(truth, groups).f1 == 1
    assert worst_merges(truth, groups, NAMES) == worst_splits(truth, groups, NAMES) == []


def test_two_articles_in_no_event_are_apart():
    same = [Pair("a", "b", True), Pair("a", "c", True), Pair("d", "e", True)]
    different = [Pair("a", "x", False), Pair("d", "z", False)]
    assert score_pairs(same + different, GROUPS) == PairScores(together=1 / 3, apart=1 / 2)
    assert score_pairs(different, GROUPS).together is None


def test_each_id_shown_counts_once_and_a_redirect_counts_half():
    first = [Group("1", "", list("ab")), Group("2", "", list("cd"))]
    second = [Group("1", "", list("abe")), Group("2", "", list("cd"))]
    # a and b hold, c is redirected, d has moved, and e is in no event.
    last = [Group("1", "", list("abc"), merged_ids=["2"]), Group("3", "", list("df"))]
    assert stability([first, second], last) == Stability(shown=5, unchanged=2, redirected=1, share=0.5)
    assert stability([[]], last).share is None


def test_a_large_group_is_coherent_when_four_in_five_have_one_label():
    truth = dict.fromkeys("abcd", "fire") | dict.fromkeys("fgh", "flood") | {"i": "fire"}
    found = [Group(members, "", list(members)) for members in ("abcde", "fghi", "xy")]
    assert coherent_share(truth, found) == pytest.approx(1 / 3)
    assert coherent_share(truth, []) is None


def test_only_the_largest_groups_count_toward_coherence():
    large = [Group(str(n), "", [f"{n}{letter}" for letter in "abc"]) for n in range(LARGEST_READ)]
    truth = {member: group.id for group in large for member in group.article_ids}
    assert coherent_share(truth, [Group("strays", "", ["x", "y"]), *large]) == 1
