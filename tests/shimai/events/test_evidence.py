"""What is noticed about two reports, and what the shipped weights make of it."""

import numpy as np
import pytest

from shimai.events.cells import cells_of
from shimai.events.clock import DAY_SECONDS
from shimai.events.evidence import UNDATED_DAYS, Chances, Evidence
from shimai.events.frequencies import Frequencies
from shimai.events.reports import Report, traits_of
from shimai.events.rows import rows_of
from shimai.events.weights import shipped_weights
from tests.agents.news_stream import news, sample

FIRST, SECOND = np.array([0]), np.array([1])


def report(item, day=0, *, is_dated=True):
    analysis = (news("", item, f"{item}。") if isinstance(item, str) else item).analysis
    return Report(0, 1.7e9 + day * DAY_SECONDS, *cells_of([analysis]), traits_of(analysis, is_dated=is_dated))


def evidence_of(*reports):
    return Evidence(rows_of(reports, Frequencies()), reports, None)


def noticed(one, other):
    return {
        name: values.item() for name, values in evidence_of(report(one), report(other))(FIRST, SECOND).items()
    }


def chances(*pair):
    """Of one event, and of one story."""
    return Chances(evidence_of(*pair), pair, shipped_weights())(FIRST, SECOND)[0].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_evidence_is_finite_and_the_same_either_way_round(seed):
    evidence = evidence_of(*map(report, sample()), report("的了"), report("早报：今日要闻"))
    one, other = np.random.default_rng(seed).integers(0, len(sample()) + 2, (2, 300))
    there, back = (np.array(list(evidence(*pair).values())) for pair in [(one, other), (other, one)])
    assert np.isfinite(there).all()
    assert there == pytest.approx(back, abs=1e-4)


def test_the_shipped_weights_read_all_the_evidence_and_no_other():
    weights = shipped_weights()
    assert {*weights.event.inputs, *weights.story.inputs} == set(noticed("西昌发生火灾", "木里发生火灾"))


@pytest.mark.parametrize(("place", "is_other"), [("西昌", 0), ("四川", 0), ("木里县", 1), ("云南", 1)])
def test_a_place_that_lies_around_the_other_is_no_other_place(place, is_other):
    assert noticed("西昌发生森林火灾", f"{place}发生森林火灾")["other place"] == is_other


def test_a_name_that_only_one_side_has_is_detail_but_one_on_each_side_is_a_difference():
    missing = "headlined in named, least missing"
    assert noticed("王毅会见客人", "王毅在北京会见客人")[missing] == pytest.approx(0, abs=1e-5)
    assert noticed("王毅在上海会见客人", "王毅在北京会见客人")[missing] > 0.1


def test_a_date_is_no_figure():
    found = noticed("3日气温达到25度", "25日气温达到3度")
    assert found["numbers in numbers, most share"] == found["dates in dates, most share"] == 0


def test_undated_reports_are_not_taken_to_be_of_one_day():
    pair = report("西昌发生森林火灾"), report("西昌发生森林火灾", is_dated=False)
    assert evidence_of(*pair).days_apart(FIRST, SECOND).tolist() == [UNDATED_DAYS]


@pytest.mark.parametrize(
    ("one", "other", "day"),
    [
        ("全国人大常委会第十次会议在京举行", "全国人大常委会第十一次会议在京举行", 0),
        ("上海新增3例确诊病例", "天津新增3例确诊病例", 0),
        ("上海新增3例确诊病例", "上海新增3例确诊病例", 1),
        ("上海新增3例确诊病例", "上海一隔离点火灾致2人受伤 当天新增3例确诊病例", 0),
        ("新疆沙雅县发生地震", "西藏双湖县发生地震", 0),
    ],
)
def test_another_mark_tally_or_place_is_another_event(one, other, day):
    assert chances(report(one), report(other, day))[0] < 1e-5
    assert chances(report(one), report(one))[0] > 0.5


def test_a_chance_does_not_depend_on_what_was_asked_before():
    reports = list(map(report, sample()))
    one, other = np.random.default_rng(0).integers(0, len(reports), (2, 400))
    fresh, used = (Chances(evidence_of(*reports), reports, shipped_weights()) for _ in range(2))
    used(other[::3], one[::3])
    assert used(one, other) == pytest.approx(fresh(one, other), abs=1e-5)
