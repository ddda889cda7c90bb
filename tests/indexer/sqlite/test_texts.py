import pytest
from msgspec.structs import replace

from indexer.sqlite.database import transaction
from indexer.sqlite.term_refresh import refresh_search_terms
from indexer.sqlite.texts import INDEXES, index_afresh
from shimai.commands import Prune
from tests.agents.news_stream import START, Stream, news

URL = "https://example.org/quake"
FIRST = news("quake", "大理发生地震", "云南大理发生6.4级地震，暂无伤亡。", url=URL)
SECOND = news("quake", "大理发生地震", "云南大理发生6.4级地震，已致3人遇难。", url=URL)
THIRD = news("quake", "大理发生地震", "云南大理发生6.4级地震，救援结束。", url=URL)
LATER = news("fire", "西昌森林火灾", "四川西昌发生森林火灾。", day=9)


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path)
    with stream.owner:
        for index in INDEXES:
            stream.rows(f"CREATE VIRTUAL TABLE temp.{index}_tokens USING fts5vocab (main, {index}, instance)")
        yield stream


def assert_the_indexes_hold_just_the_texts(stream):
    queries = [f"SELECT * FROM {index}_{part}" for index in INDEXES for part in ("tokens", "docsize")]
    queries.append("SELECT block FROM fulltext_data WHERE id = 1")  # the totals that BM25 goes by
    held = list(map(stream.rows, queries))
    with transaction(stream.owner.db):
        index_afresh(stream.owner.db)
    assert all(held) and held == list(map(stream.rows, queries))


@pytest.mark.parametrize("stored_before", range(4))
def test_a_correction_leaves_no_token_of_earlier_versions_however_they_were_batched(stream, stored_before):
    items = [FIRST, LATER, SECOND, THIRD]
    outcomes = stream.feed(items[:stored_before]) + stream.feed(items[stored_before:])
    assert outcomes == {"added": 2, "corrected": 2}
    assert_the_indexes_hold_just_the_texts(stream)


def test_a_pruned_article_leaves_no_token(stream):
    stream.feed([FIRST, LATER, Prune(START.timestamp() + 1)])
    assert stream.rows("SELECT id FROM articles") == [("fire",)]
    assert_the_indexes_hold_just_the_texts(stream)


def test_terms_that_are_cut_again_replace_the_old_and_only_their_article_is_sent_again(stream):
    stream.feed([replace(FIRST, search_text="旧 的 切法"), LATER])
    [(sequence,)] = stream.rows("SELECT max(sequence) FROM changes")
    refresh_search_terms(stream.owner.db, stream.folder)
    terms = stream.rows("SELECT term FROM fulltext_tokens WHERE doc = 1 ORDER BY offset")
    assert [term for (term,) in terms] == FIRST.search_text.split()
    query = "SELECT key FROM changes WHERE kind = 'article' AND sequence > ?"
    assert stream.rows(query, sequence) == [("quake",)]
    assert_the_indexes_hold_just_the_texts(stream)
