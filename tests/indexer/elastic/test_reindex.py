import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.elastic.layout import INDICES, LIVE, survey
from indexer.elastic.reindex import reindex
from indexer.sqlite import outbox
from indexer.sqlite.folder_catalog import SqliteCatalog
from tests.indexer.newsroom import hits_for


def test_readers_see_no_gap_and_writes_made_meanwhile_are_kept(room, served, monkeypatch):
    room.tell("quakes", "地震", ["nepal", "yunnan"])
    served.publish()
    monkeypatch.setattr(outbox, "PAGE_SIZE", 5)
    pages, done = [], threading.Event()

    def write_meanwhile(size):
        pages.append(size)
        if len(pages) == 1:  # these have just been copied
            room.remove("n2")
            room.add("n1", "尼泊尔发生7.8级地震", "震级修订。", event="nepal")
        elif size < 5:  # the copy has ended, so only the writer can bring these
            room.add("late", "鲁甸余震", hours=50, event="yunnan")
            room.merge("flight", "nepal")
        served.publish()

    def read_until_done():
        answers = set()
        while not done.wait(0.02):
            answers.add(tuple(hit.article.id for hit in hits_for(served.catalog, "白菜", 5)))
        return answers

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read_until_done)
        try:
            reindex(served.server, room.folder, write_meanwhile)
        finally:
            done.set()

    assert reader.result() == {("x1",)}
    assert list(served.catalog.articles()) == list(SqliteCatalog(room.folder).articles())
    assert served.catalog.article("late").event_id == "yunnan"
    assert served.catalog.story("quakes").event_ids == ["nepal", "yunnan"]
    assert served.catalog.event("flight").id == "nepal"
    assert sorted((each.index, each.generation, each.role) for each in survey(served.server)) == sorted(
        (index, 2, LIVE) for index in INDICES
    )


def test_an_attempt_that_is_cut_short_harms_nothing_and_the_next_clears_it_away(room, served):
    def interrupt(_):
        raise KeyboardInterrupt

    served.publish()
    with pytest.raises(KeyboardInterrupt):
        reindex(served.server, room.folder, interrupt)
    room.add("late", "鲁甸余震")
    served.publish()
    assert served.catalog.status().articles == 9

    reindex(served.server, room.folder)
    assert served.catalog.status().articles == 9
    assert [each.generation for each in survey(served.server)] == [3] * len(INDICES)
