import numpy as np
import pytest

from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.searcher import SqliteSearcher
from shimai.suggest.lots import sampling_lots
from tests.agents.desk import desk_fixture
from tests.indexer.newsroom import rank_by_words

NONE = np.array([], np.intp)

desk = desk_fixture


def searcher_of(desk):
    return SqliteSearcher(desk.db, search_segmenter(desk.folder))


def test_scores_are_those_of_a_users_search(desk):
    desk.file_disasters()
    desk.file(None, [("地震科普", "地震时不要乘坐电梯，救援需要时间。" * 3000)])
    terms = ["地震", "大理", "救援", "没有的词"]
    expected = dict(rank_by_words(desk.db, terms, 100))
    numbers = np.arange(desk.filed, 0, -1)
    scores = searcher_of(desk).scores(terms, numbers).sum(axis=0)
    assert 30 < len(expected) < desk.filed
    assert scores.tolist() == pytest.approx([expected.get(number, 0) for number in numbers], rel=1e-4)


def test_rivals_are_the_best_reports_of_others_however_many_reprints_outrank_them(desk):
    [original] = desk.file("one", [("地震 地震 地震", "")])
    desk.file("one", [("地震 地震 地震", "")] * 30, copy_of=original)
    desk.file("other", [("地震", ""), ("地震 地震", ""), ("象棋", "")])
    desk.file(None, [("地震 地震", "")])
    searcher = searcher_of(desk)
    rivals = searcher.rivals({"地震": 1.0}, np.array([1]), 1.0, 2)
    assert rivals.tolist() == [33, 35]
    assert searcher.events_of(rivals) == ["other", None]


def test_rivals_are_thinned_like_the_sample(desk):
    desk.file(None, [("地震", "")] * 40)
    rivals = searcher_of(desk).rivals({"地震": 1.0}, NONE, 0.25, 100)
    assert 9 <= len(rivals) <= 11
    assert sampling_lots(rivals).max() <= 0.25


def test_an_empty_index_has_no_rivals(desk):
    assert not len(searcher_of(desk).rivals({"地震": 1.0}, NONE, 1.0, 5))


def test_champions_are_ranked_by_all_their_terms(desk, monkeypatch):
    """The best uses 地震 too little to be put forward by it. The next is put forward by neither term."""
    desk.file(None, [("地震 地震 地震 地震", "")] * 9 + [("大理 大理 大理 大理", "")] * 8)
    desk.file(None, [("大理 大理 大理 大理 大理 地震 地震", ""), ("大理 大理 地震", "")])
    weights = {"地震": 2.0, "大理": 1.0}
    assert searcher_of(desk).rivals(weights, NONE, 1.0, 2).tolist() == [18, 19]
    monkeypatch.setattr("indexer.sqlite.searcher.CHAMPIONS", 2)
    assert searcher_of(desk).rivals(weights, NONE, 1.0, 2).tolist() == [1, 18]
    assert searcher_of(desk).rivals(weights, NONE, 1.0, 1).tolist() == [18]


def test_a_sampled_event_does_not_crowd_out_its_rivals(desk, monkeypatch):
    monkeypatch.setattr("indexer.sqlite.searcher.CHAMPIONS", 8)
    desk.file("large", [("地震 地震", "")] * 20)
    desk.file(None, [("地震", "")] * 40)
    assert len(searcher_of(desk).rivals({"地震": 1.0}, np.arange(1, 21), 0.25, 2)) == 2


def test_long_postings_score_as_short_ones_do(desk):
    desk.file_disasters()
    searcher, terms = searcher_of(desk), ["地震", "普洱", "火灾"]
    together = searcher.scores(terms, np.arange(1, desk.filed + 1))
    for number in range(1, desk.filed + 1):
        assert searcher.scores(terms, np.array([number]))[:, 0].tolist() == together[:, number - 1].tolist()
