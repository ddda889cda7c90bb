import pytest

from indexer.catalog import Suggestion
from indexer.querying import offer
from indexer.results import search_events
from indexer.selection import Selection
from indexer.sqlite.folder_catalog import SqliteCatalog
from tests.indexer.newsroom import at, two_earthquakes


@pytest.fixture
def catalog(room):
    two_earthquakes(room)
    return SqliteCatalog(room.folder)


def layout_of(result):
    return [
        (group.event and group.event.id, {r.article.id for r in group.reports}) for group in result.groups
    ]


def test_a_query_maps_to_a_small_event_that_fits_it_best_and_else_to_the_one_with_most_hits(room, catalog):
    result = search_events(catalog, "鲁甸 地震", 10)
    assert layout_of(result) == [("yunnan", {"y1", "y2"}), ("nepal", {"n1", "n2", "n3"})]
    assert result.event.id == "yunnan"

    room.add("first", "火山喷发 浓烟", event="few")
    for number in range(3):
        room.add(f"many{number}", f"火山喷发 浓烟 {number}", event="many")
    for event_id in "few", "many":
        room.describe(event_id, "火山喷发", ["火山"])
    result = search_events(catalog, "火山", 1)
    assert (result.hits[0].article.id, result.event.id) == ("first", "many")


def test_an_article_in_no_event_ranks_by_its_score(room, catalog):
    room.add("lone", "地震保险理赔", "地震保险开始理赔。")
    assert layout_of(search_events(catalog, "地震 保险", 10))[0] == (None, {"lone"})


@pytest.mark.parametrize(
    "query", ["地震 保险", "残骸 鲁甸 震感 余震", "火星殖民残骸"], ids=["lone", "scattered", "few words"]
)
def test_a_query_that_fits_no_event_maps_to_none(room, catalog, query):
    room.add("lone", "地震保险理赔", "地震保险开始理赔。")
    result = search_events(catalog, query, 10)
    assert any(hit.article.event_id for hit in result.hits)
    assert result.event is None


def test_a_suggested_query_maps_to_its_own_event_though_another_scores_higher(room, catalog):
    room.add("rival", "MH370 残骸 残骸", event="other")
    room.describe("other", "别的残骸")
    assert search_events(catalog, "残骸 MH370", 10).event.id == "other"
    assert search_events(catalog, "MH370 残骸", 10).event.id == "flight"
    assert search_events(catalog, "MH370 残骸", 10, Selection(until=at(1))).event.id == "other"


def test_reprints_fold_under_their_original_and_do_not_crowd_others_out(room, catalog):
    for copy in range(150):
        room.add(f"copy{copy}", "鲁甸地震", event="yunnan", copy_of="y1")
    result = search_events(catalog, "鲁甸 地震", 3)
    first = result.groups[0].reports[0]
    assert (first.article.id, len(first.reprints)) == ("y1", 150)
    assert sum(len(group.reports) for group in result.groups) == 3


def test_narrower_queries_keep_what_was_typed_and_leave_one_event_each(catalog):
    narrower = search_events(catalog, "地震", 10).narrower
    assert {each.text for each in narrower} == {'地震 "尼泊尔"', '地震 "鲁甸"'}
    for each in narrower:
        assert {hit.article.event_id for hit in search_events(catalog, each.text, 10).hits} == {each.event_id}
    assert search_events(catalog, "鲁甸 地震", 10).narrower == []
    assert search_events(catalog, "地震", 10, Selection(event_id="nepal")).narrower == []


def test_hits_are_highlighted_in_the_text_as_it_came(catalog):
    [report] = search_events(catalog, "尼泊尔 加德满都 展开", 1).groups[0].reports
    assert [piece.text for piece in report.title + report.snippet if piece.marked] == [
        "尼泊爾",
        "展開",
        "加德滿都",
    ]


def test_no_hits_give_an_empty_result(catalog):
    result = search_events(catalog, "火星", 10)
    assert (result.event, result.groups, result.narrower, result.hits) == (None, [], [], [])


def test_the_hottest_event_leaves_room_for_others_and_no_text_is_offered_twice():
    matches = [Suggestion(f"hot {n}", "hot", None) for n in range(9)]
    matches += [Suggestion("hot 0", "cool", None), Suggestion("cool 1", "cool", None)]
    assert [each.text for each in offer(matches, 5)] == ["hot 0", "hot 1", "hot 2", "hot 3", "cool 1"]
    assert offer(matches, 50) == [*matches[:9], matches[10]]


def test_only_the_ten_best_reports_vote(room, catalog):
    for number in range(10):
        room.add(f"near{number}", "帐篷 帐篷", event="yunnan")
    for number in range(15):
        room.add(f"far{number}", "一批帐篷和棉被今天运到了灾区", event="nepal")
    assert search_events(catalog, "帐篷", 30).event.id == "yunnan"
