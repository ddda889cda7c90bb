import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.errors import ShimaiError
from shimai.events.records import Query
from shimai.suggest.completion import MOST_SUGGESTIONS, completions_of, keys_of, read_typed
from tests.shimai.hotspots.events import event


def completes(text, suggestion):
    return read_typed(text).matches(keys_of(suggestion))


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("火灾", "西昌 森林火灾"),
        ("huoz", "西昌 森林火灾"),
        ("xcslhz", "西昌 森林火灾"),
        ("chongq", "重庆 暴雨"),
        ("shanji", "单霁翔 故宫"),
        ("dizhennibo", "地震 尼泊尔"),
        ("xi'an", "西安 地铁"),
        ("歼20", "歼-20 首飞"),
        ("sk-i", "ＳＫ－ＩＩ 召回"),
        ("5g", "5G基站"),
        ("2024", "2024 奥运会"),
        ("earthq", "Nepal earthquake"),
    ],
)
def test_a_suggestion_is_reached(text, suggestion):
    assert completes(text, suggestion)


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("震", "尼泊尔 地震"),
        ("zhongq", "重庆 暴雨"),
        ("9g", "5G基站"),
        ("MH37", "MH17 空难"),
        ("ne", "Nigeria east"),
    ],
)
def test_a_suggestion_is_not_reached(text, suggestion):
    assert not completes(text, suggestion)


@given(
    st.lists(st.text("尼泊尔地震㐂乾MH370.-·é级😀", min_size=1, max_size=6), min_size=1, max_size=4),
    st.data(),
)
def test_every_start_of_a_suggestion_completes_to_it(phrases, data):
    suggestion = " ".join(phrases)
    typed = read_typed(suggestion[: data.draw(st.integers(1, len(suggestion)))])
    assert typed is None or typed.matches(keys_of(suggestion))


def test_an_event_offers_its_best_queries_in_order():
    queries = [Query("地震", 0.9), *(Query(f"地震 {number}") for number in range(MOST_SUGGESTIONS))]
    offered = completions_of(event("e", [0], queries=queries))
    assert [Query(each.text, each.precision) for each in offered] == queries[:-1]


def test_overlong_text_is_refused():
    with pytest.raises(ShimaiError, match="limit is 100"):
        read_typed("a" * 101)
