from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.database import transaction
from indexer.sqlite.filing import file_articles
from indexer.sqlite.fulltext import Words
from indexer.sqlite.membership import all_numbers
from indexer.sqlite.prune import remove_articles
from indexer.sqlite.searcher import SqliteSearcher
from shimai.articles import Article
from tests.agents.desk import QUAKE, START, Desk, analyser, desk_fixture, story

TERMS = {"地震": 1.0, "大理": 1.0, "救援": 1.0, "象棋": 1.0}
REPORT = Article(
    id="r", title="大理地震", content="大理发生地震，救援队已经赶到，余震仍在继续。", arrived_at=START
)

desk = desk_fixture


@pytest.fixture(autouse=True, params=[1, 10**6], ids=["in a file", "in memory"])
def _room(request, monkeypatch):
    monkeypatch.setattr("indexer.sqlite.kept_postings.MOST_BYTES_IN_MEMORY", request.param)
    monkeypatch.setattr("indexer.sqlite.searcher.CHAMPIONS", 4)


@pytest.fixture
def terms_read(monkeypatch):
    read, postings = [], Words.postings
    monkeypatch.setattr(Words, "postings", lambda words, term: read.append(term) or postings(words, term))
    return read


def seen(desk):
    searcher, numbers = SqliteSearcher(desk.db, search_segmenter(desk.folder)), np.array(all_numbers(desk.db))
    return (
        searcher.scores(list(TERMS), numbers).tolist(),
        searcher.rivals(TERMS, numbers[:0], 1.0, 5).tolist(),
        searcher.events_of(numbers),
    )


def seen_afresh(desk):
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(seen, desk).result()


def store(desk, article):
    with transaction(desk.db):
        return file_articles(desk.db, [analyser().analyse(article)]).outcomes


def add(desk):
    desk.file("more", [("大理 大理 地震 地震 救援 救援 象棋", "象棋" * 300)] * 3)


def correct(desk):
    assert store(desk, replace(REPORT, content=REPORT.content.replace("救援队", "象棋队")))["corrected"]


def move(desk):
    desk.db.execute("UPDATE articles SET event_id = 'other', copy_of = 'r' WHERE number % 2")


def prune_and_add(desk):
    with transaction(desk.db):
        remove_articles(desk.db, [2])
    desk.file(None, [("大理", "")])


def fill(desk):
    store(desk, REPORT)
    desk.file("dali", story("大理发生地震", QUAKE, 12))
    return seen(desk)


def test_changes_are_taken_in_without_reading_a_term_again(desk, terms_read):
    before = fill(desk)
    for change in add, correct, move, add:
        change(desk)
        terms_read.clear()
        after = seen(desk)
        assert not terms_read
        assert before != after == seen_afresh(desk)
        before = after


def test_a_pruned_article_is_forgotten(desk):
    before = fill(desk)
    prune_and_add(desk)
    assert before != seen(desk) == seen_afresh(desk)


def test_only_so_many_changes_are_held(desk, terms_read, monkeypatch):
    monkeypatch.setattr("indexer.sqlite.kept_postings.MOST_CHANGES", 5)
    fill(desk)
    for times_read in 1, 2:
        add(desk)
        seen(desk)
        assert terms_read.count("地震") == times_read


def test_nothing_is_taken_over_from_another_folder(desk, tmp_path_factory):
    other = Desk(tmp_path_factory.mktemp("other"))
    with closing(other.db):
        other.file(None, [("象棋", "")] * 3)
        desk.file(None, [("地震", "")] * 3)
        assert seen(other) != seen(desk) == seen_afresh(desk)
