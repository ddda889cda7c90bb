"""Search means the same on every back end."""

import random
import time
from collections import Counter
from datetime import date

import pytest

from indexer.catalog import Suggestion
from indexer.elastic import server_catalog as elastic
from indexer.querying import complete
from indexer.results import search_events
from indexer.selection import Selection, Tally
from indexer.sqlite.state_entries import WATCHES
from indexer.sqlite.watch_store import change_watches
from shimai.errors import RequestError
from shimai.search.language import write_rules
from shimai.search.watches import RemoveWatch, SaveWatch, Watch
from tests.indexer.newsroom import at, two_earthquakes


def ids(catalog, query, **filters):
    result = search_events(catalog, query, 100, Selection(**filters))
    assert result.total == len(result.hits)
    return {hit.article.id for hit in result.hits}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("尼泊尔地震", {"n2", "n3"}),
        ("震感", {"n1", "n4"}),
        ("骸", {"f1"}),
        ("生7.8", {"n1", "n4"}),
        ("尼泊尔地震 白菜", {"n2", "n3", "x1"}),
        ("地震 -尼泊尔", {"y1", "y2"}),
        ('地震 -"地震救援" -余震', {"n1", "n4", "y1"}),
        ('地震 "救援"', {"n2", "y2"}),
        ("“救援” 鲁甸 白菜", {"y2"}),
        ('"鲁甸 地震"', set()),
        ('"云南地震"', set()),
    ],
)
def test_terms_are_found_as_typed_quotes_are_needed_and_a_minus_excludes(catalog, query, expected):
    assert ids(catalog, query) == expected
    assert not search_events(catalog, query, 1).meaning.loose


def test_a_query_of_exclusions_only_is_refused(catalog):
    with pytest.raises(RequestError, match="only excludes"):
        search_events(catalog, "-鲁甸", 10)


def test_a_term_that_no_article_has_takes_all_its_words_or_else_any_and_says_so(catalog):
    assert ids(catalog, "云南地震") == {"y1"}
    assert ids(catalog, "火星残骸") == {"f1"}
    result = search_events(catalog, "云南地震 白菜", 10)
    assert [term.text for term in result.meaning.loose] == ["云南地震"]
    assert {hit.article.id: result.meaning.is_loose(hit.article) for hit in result.hits} == {
        "y1": True,
        "x1": False,
    }


def test_a_watch_of_a_loose_search_matches_its_hits_and_the_term_as_typed(catalog):
    rules = search_events(catalog, "云南地震 -余震", 1).meaning.as_rules()
    assert write_rules(rules) == "云南地震 -余震; 云南 地震 -余震"


def test_a_filter_that_leaves_no_hit_brings_no_loose_ones(catalog):
    assert ids(catalog, "尼泊尔地震", until=at(1)) == set()


def test_hits_are_counted_by_day_in_china_outlet_and_event(catalog):
    assert ids(catalog, "地震", outlet="朔风快报") == {"n2", "y2"}
    assert ids(catalog, "地震", outlet="无此媒体") == set()
    assert ids(catalog, "地震 白菜", lone=True) == {"x1"}
    assert catalog.tally(search_events(catalog, "地震 白菜", 1).selection) == Tally(
        {date(2025, 4, 25): 5, date(2025, 4, 27): 2},
        {"远岚社": 4, "朔风快报": 2, "望川日报": 1},
        {"nepal": 4, "yunnan": 2},
        {},
    )


def test_pinyin_stands_for_its_top_completion_unless_articles_have_the_letters(catalog):
    assert search_events(catalog, "ni bo er", 1).meaning.query == "尼泊尔 地震"
    assert search_events(catalog, "dz", 1).event.id == "yunnan"
    assert [search_events(catalog, text, 1).meaning.query for text in ("mh", "zzz")] == ["mh", "zzz"]


def test_random_terms_find_just_the_articles_that_have_them_on_every_page_in_both_orders(
    room, back_end, monkeypatch
):
    monkeypatch.setattr(elastic, "MOST_HITS", 20)  # as if the archive were deeper than a server pages
    chance = random.Random(0)
    texts = {f"a{n:02}": "".join(chance.choices("宁德时代中国银行。", k=12)) for n in range(60)}
    for name in chance.sample(sorted(texts), len(texts)):
        room.add(name, texts[name], hours=int(name[1:]) // 7 * 5)
    back_end.publish()

    def paged(term, newest):
        hits = []
        while page := search_events(back_end.catalog, f'"{term}"', 9, offset=len(hits), newest=newest).hits:
            hits += page
        return hits

    for size in 1, 2, 2, 3, 4:
        term = chance.choice(list(texts.values()))[3 : 3 + size]
        best, newest = paged(term, False), paged(term, True)
        expected = [name for name, text in texts.items() if term in text]
        assert sorted(hit.article.id for hit in best) == expected
        assert best == sorted(best, key=lambda h: (-h.score, h.article.moment.timestamp(), h.article.id))
        assert newest == sorted(best, key=lambda h: (-h.article.moment.timestamp(), h.article.id))
    assert back_end.catalog.tally(Selection()).days == Counter(
        at(n // 7 * 5 + 8).date() for n in range(len(texts))
    )


def test_search_follows_what_is_added_moved_and_removed_and_can_keep_to_a_time_of_storing(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    back_end.publish()
    assert ids(catalog, "地震", lone=True) == set()
    mark = catalog.status().last_stored_at.timestamp() + 1e-6
    time.sleep(0.002)
    room.add("late", "地震演练", hours=-9)
    room.remove("y1")
    room.db.execute("UPDATE articles SET event_id = NULL WHERE id = 'n3'")
    room.tell("quakes", "地震", ["yunnan"], ["late"])
    back_end.publish()
    assert ids(catalog, "地震", lone=True) == {"late", "n3"}
    assert ids(catalog, "地震", story_id="quakes") == {"late", "y2"}
    assert ids(catalog, "地震", stored_after=mark) == {"late"}
    assert ids(catalog, "地震", stored_until=mark) == {"n1", "n2", "n3", "n4", "y2"}


def test_given_names_are_found_and_completed(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    room.tell("quakes", "地震", ["yunnan"], ["x1"])
    room.name("flight", "蓝鲸行动 搜救")
    room.name("quakes", "西南专项")
    back_end.publish()
    for query in "蓝鲸行动 搜救", "蓝鲸", "lanjing":
        assert (ids(catalog, query), search_events(catalog, query, 5).event.id) == ({"f1"}, "flight")
    room.name("nepal", "残骸 白菜")
    back_end.publish()
    assert ids(catalog, "残骸 白菜") == {"f1", "x1", "n1", "n2", "n3", "n4"}
    assert ids(catalog, "西南专项") == {"y1", "y2", "x1"}
    assert [each.id for each in search_events(catalog, "专项", 5).meaning.named] == ["quakes"]
    assert complete(catalog, "行动", 5) == [Suggestion("蓝鲸行动 搜救", "flight", None)]
    assert complete(catalog, "xnz", 5) == [Suggestion("西南专项", None, None, "quakes")]


def test_readers_see_watches_come_and_go(room, back_end):
    watch = Watch(id="w1", name="宁德时代", aliases=("CATL",))
    for change, expected in (SaveWatch(watch), [watch]), (RemoveWatch("w1"), []):
        for _ in range(2):
            change_watches(room.db, change)
        back_end.publish()
        assert back_end.catalog.entry(WATCHES, list[Watch]) == expected
