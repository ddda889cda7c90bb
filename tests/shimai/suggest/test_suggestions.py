from itertools import combinations

import numpy as np
import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st

from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.event_store import load_members
from indexer.sqlite.searcher import SqliteSearcher
from shimai.suggest.grammar import is_glued
from shimai.suggest.lots import holding_lots
from shimai.suggest.queries import precision_and_recall
from shimai.suggest.sample import Report, Sample
from shimai.suggest.suggestions import suggest_for_event
from tests.agents.desk import QUAKE, desk_fixture, story
from tests.indexer.newsroom import rank_by_words

MEETING = {
    "agenda": (
        ["审议报告", "表决议案", "听取汇报", "分组讨论"],
        ["委员出席会议。", "会议审议了预算报告。", "委员分组讨论议案。", "会议表决通过人事任免。"],
    )
}

desk = desk_fixture


def first_hits(desk, query, count):
    hits = rank_by_words(desk.db, search_segmenter(desk.folder).terms(query.text), count)
    return {number for number, _ in hits}


def members(desk, event_id):
    return {member.number for member in load_members(desk.db, event_id)}


def test_each_of_two_earthquakes_is_named_by_its_place(desk):
    desk.file_disasters()
    for event_id, place in ("dali", "大理"), ("puer", "普洱"):
        event = desk.event(event_id)
        assert place in event.keyphrases[0].text
        assert all(place in query.text for query in event.queries)
        best = event.queries[0]
        assert (best.text, best.precision, best.recall) == (f"{place} 地震", 1, 1)
        assert first_hits(desk, best, event.reports) == members(desk, event_id)


def test_meetings_that_differ_only_in_their_ordinal_are_told_apart(desk):
    for ordinal in "第十次", "第十一次":
        desk.file(ordinal, story(f"市人大常委会{ordinal}会议", MEETING, 6))
    for ordinal in "第十次", "第十一次":
        for query in desk.event(ordinal).queries:
            assert ordinal in query.text
            assert first_hits(desk, query, 6) == members(desk, ordinal)


def test_words_that_always_stand_together_are_one_phrase(desk):
    desk.file_disasters()
    event = desk.event("xichang")
    assert any("森林火灾" in phrase.text for phrase in event.keyphrases)
    assert not any("森林" in query.text.split() for query in event.queries)


def test_queries_are_short_and_differ(desk):
    desk.file_disasters()
    queries = [query.text for query in desk.event("xichang").queries]
    words = [{word for word in rjieba.cut(text) if word.strip()} for text in queries]
    assert len(queries) == 3
    assert all(2 <= len(text.split()) <= 4 for text in queries)
    assert all(len(its) <= 6 for its in words)
    assert all(len(one ^ other) >= 2 for one, other in combinations(words, 2))


def test_figures_are_withheld_under_ten_reports(desk):
    desk.file("nine", story("大理发生地震", QUAKE, 9))
    desk.file("ten", story("普洱发生地震", QUAKE, 10))
    assert {(query.precision, query.recall) for query in desk.event("nine").queries} == {(None, None)}
    assert all(query.precision is not None for query in desk.event("ten").queries)


def test_figures_come_from_reports_that_did_not_choose_the_query(desk):
    held_out = np.argsort(holding_lots(np.arange(1, 13)))[:3]
    texts = list(story("大理发生地震", QUAKE, 12))
    for at in held_out:
        texts[at] = ("象棋锦标赛开赛", "棋手争夺象棋冠军。")
    desk.file("dali", texts)
    event = desk.event("dali")
    assert {(query.precision, query.recall) for query in event.queries} == {(0, 0)}
    assert not any("象棋" in query.text for query in event.queries)


def test_precision_falls_when_a_look_alike_cannot_be_told_apart(desk):
    desk.file("one", story("大理发生地震", QUAKE, 24))
    assert min(query.precision for query in desk.event("one").queries) == 1
    desk.file("other", story("大理发生地震", QUAKE, 48, seed=1))
    assert max(query.precision for query in desk.event("one").queries) < 0.7


def test_english_phrases_are_words_and_not_stems(desk):
    endings = ["as rescuers arrive", "and damages houses", "injuring villagers"]
    body = "An earthquake damaged houses in Nepal. Rescuers said that villagers were injured in Nepal."
    desk.file("nepal", [(f"Earthquake strikes Nepal {ending}", body) for ending in endings])
    event = desk.event("nepal")
    written = set(f"{body} strikes {' '.join(endings)}".lower().replace(".", "").split())
    shown = [*event.features, *(phrase.text for phrase in event.keyphrases), *(q.text for q in event.queries)]
    assert set(" ".join(shown).lower().split()) <= written
    assert {"nepal", "earthquake"} <= set(event.queries[0].text.lower().split())


def test_a_tail_of_a_longer_word_is_recognised():
    openings = "搜寻失联者\n找到失联者\n失联者家属赶到\n家属等待\n慰问家属"
    assert is_glued("联者", openings)
    assert not is_glued("失联者", openings)
    assert not is_glued("家属", openings)
    assert is_glued("规定精神", "落实八项规定精神\n" * 3)
    assert not is_glued("地震", "尼泊尔地震\n" * 3)


scores = st.lists(st.integers(0, 6), max_size=12)


@given(scores.filter(bool), scores)
def test_precision_and_recall_match_a_plain_ranking(own, rivals):
    ranked = sorted(
        [(-score, True) for score in own if score] + [(-score, False) for score in rivals if score]
    )
    first, twice = ([is_own for _, is_own in ranked[: times * len(own)]] for times in (1, 2))
    expected = sum(first) / max(len(first), 1), sum(twice) / len(own)
    found = precision_and_recall(np.array(own, np.float32), np.array(rivals, np.float32), 1)
    assert found == pytest.approx(expected, abs=0.006)


def test_a_spokesperson_does_not_lead_but_a_person_in_the_headlines_does(desk):
    body = "魏百川介绍，粮食库存充足。魏百川表示，粮食供应稳定。"
    desk.file("grain", [(f"粮食库存充足 {ending}", body) for ending in ("不必抢购", "供应稳定", "价格平稳")])
    body = "罗景岳辞职。罗景岳表示，辞职已获批准。"
    desk.file("leaving", [(f"罗景岳{ending}", body) for ending in ("宣布辞职", "辞职获批", "回应辞职")])
    assert "魏百川" not in [phrase.text for phrase in desk.event("grain").keyphrases[:2]]
    assert "罗景岳" in desk.event("leaving").keyphrases[0].text


def suggestions_beside_a_look_alike(desk, rarities):
    """Two earthquakes that differ only in their place. Any term but those given has a rarity of 1."""
    body = "{0}：地震。{0}，余震不断，房屋倒塌，帐篷运到，救援开始。"
    for place in "大理", "普洱":
        desk.file(place, [(f"{place} 地震 余震 房屋 帐篷 救援", body.format(place))] * 6)
    desk.file(None, [("象棋锦标赛开赛", "棋手争夺冠军。")] * 40)
    reports = load_members(desk.db, "大理")
    analyses = load_analyses(desk.db, [member.number for member in reports])
    sample = Sample.of(list(map(Report, reports, analyses)), len(reports), 1.0)
    searcher = SqliteSearcher(desk.db, search_segmenter(desk.folder))
    return suggest_for_event(sample, lambda terms: [rarities.get(term, 1) for term in terms], searcher)


def test_a_phrase_that_a_look_alike_shares_gives_way_to_a_lighter_one(desk):
    suggestions = suggestions_beside_a_look_alike(desk, {"地震": 3, "大理": 2.5})
    assert next(iter(suggestions.vocabulary.weights)) == "地震"
    assert suggestions.keyphrases[0].text == "大理"


def test_every_query_tells_the_event_from_its_look_alike_even_where_weights_prevail(desk, monkeypatch):
    monkeypatch.setattr("shimai.suggest.queries.PRIOR_REPORTS", 1000)
    queries = suggestions_beside_a_look_alike(desk, {"大理": 0.1}).queries
    assert len(queries) > 1 and all("大理" in query.text for query in queries)
