from contextlib import closing

import pytest

from indexer.scope import Scope, lone_reports
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.watch_store import change_watches
from shimai.search.watches import SaveWatch, Watch
from tests.indexer.newsroom import Newsroom, at, two_earthquakes

WATCH = Watch(id="w1", name="青岚电池", aliases=("QLB",))


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    room = Newsroom(tmp_path_factory.mktemp("lone"))
    two_earthquakes(room)
    room.add("blast", "化工厂爆炸致两人受伤", hours=6)
    room.add("copy", "化工厂爆炸致两人受伤", hours=12, copy_of="blast")
    room.add("drill", "化工厂举行爆炸事故演练", hours=7)
    room.add("aside", "新书出版", "书中写到一场火灾。", hours=7)
    room.add("fine", "某银行被罚五十万", "它是QLB的股东。", hours=8)
    room.add("quits", "董事长辭職", hours=9)
    room.add("watched", "新厂投产", "青岚电池今天宣布。", hours=10)
    change_watches(room.db, SaveWatch(WATCH))
    with closing(room.db), closing(SqliteCatalog(room.folder)) as catalog:
        yield catalog


def found(catalog, since=None, **scope):
    return [
        (each.article.id, each.concern, each.watches)
        for each in lone_reports(catalog, Scope(**scope), since, 50)
    ]


def test_a_lone_report_matters_for_its_title_or_for_a_watched_name(catalog):
    assert found(catalog) == [
        ("watched", None, ["青岚电池"]),
        ("quits", "resignation", []),
        ("fine", "penalty", ["青岚电池"]),
        ("blast", "accident", []),
    ]


def test_they_keep_to_the_period_the_watch_and_the_words(catalog):
    assert [each[0] for each in found(catalog, at(9))] == ["copy", "watched", "quits"]
    assert [each[0] for each in found(catalog, watch=WATCH)] == ["watched", "fine"]
    assert [each[0] for each in found(catalog, text="银行")] == ["fine"]
    assert found(catalog, place="印度") == []
