"""One suite for SQLite, and for the search server through the official client and through plain requests."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.catalog import StoredArticle, Suggestion
from indexer.sqlite.membership import merge_stories, tell
from indexer.sqlite.rejects import forget_reject, keep_reject
from indexer.sqlite.term_refresh import refresh_search_terms
from shimai.analysis import Keyphrase
from shimai.articles import Reject
from shimai.errors import ShimaiError
from tests.indexer.newsroom import (
    at,
    hits_for,
    two_earthquakes,
)


def found(catalog, query, limit=10, **filters):
    return [hit.article.id for hit in hits_for(catalog, query, limit, **filters)]


def offered(catalog, text, limit=10):
    return [suggestion.text for suggestion in catalog.complete(text, limit)]


def test_an_article_comes_back_as_it_was_stored(catalog):
    assert catalog.article("n2") == StoredArticle(
        id="n2",
        title="尼泊爾地震救援展開",
        headline="尼泊爾地震救援展開",
        content="救援隊抵達加德滿都。",
        url="",
        outlet="朔风快报",
        language="zh",
        published_at=at(2),
        moment=at(2),
        event_id="nepal",
        reason="",
        copy_of=None,
        keyphrases=[Keyphrase("尼泊爾", 0.5)],
    )


def test_unknown_ids_give_nothing(catalog):
    assert catalog.article("../nobody") is None
    assert catalog.event("_search") is None
    assert catalog.article_ids("nothing") == []
    assert (catalog.story("nepal"), catalog.story_article_ids("nepal")) == (None, [])


def test_articles_come_oldest_first_in_pages(catalog):
    def ids(*arguments):
        return [article.id for article in catalog.articles(*arguments)]

    assert ids() == ["n1", "n4", "n2", "n3", "f1", "x1", "y1", "y2"]
    assert ids("nepal") == catalog.article_ids("nepal") == ["n1", "n4", "n2", "n3"]
    assert ids("nepal", 2, 1) == ["n4", "n2"]
    assert ids(None, None, 6) == ["y1", "y2"]
    assert ids(None, 5, 8) == ids(None, 0) == []


def test_events_are_those_whose_span_meets_the_period(catalog):
    def ids(**period):
        return sorted(event.id for event in catalog.events(**period))

    assert ids() == ["flight", "nepal", "yunnan"]
    assert ids(since=at(4)) == ["flight", "yunnan"]
    assert ids(since=at(1), until=at(2)) == ["nepal"]


def test_status_counts_what_is_stored(catalog):
    status = catalog.status()
    assert (status.articles, status.unassigned, status.events, status.rejects) == (8, 1, 3, 0)
    assert status.clock == at(49)
    assert status.last_stored_at > at(49)
    assert status.last_clustered_at is None


def test_a_query_is_a_ranked_or(catalog):
    hits = found(catalog, "鲁甸 地震 救援")
    assert hits[0] == "y2"
    assert set(hits) == {"y1", "y2", "n1", "n2", "n3", "n4"}
    assert found(catalog, "鲁甸 地震 救援", 1) == ["y2"]


def test_a_term_in_most_articles_still_counts(catalog):
    common, rare = (hits_for(catalog, term, 10)[0].score for term in ("地震", "鲁甸"))
    assert rare / 10 < common < rare


@pytest.mark.parametrize(("query", "expected"), [("加德滿都", {"n1", "n2", "n4"}), ("ｍｈ３７０", {"f1"})])
def test_script_width_and_case_make_no_difference(catalog, query, expected):
    assert set(found(catalog, query)) == expected


@pytest.mark.parametrize(
    "query", ['"鲁甸', "鲁甸*", "鲁甸 AND 火星", "鲁甸-", "title:鲁甸", "NOT 鲁甸", "(鲁甸\0"]
)
def test_all_but_quotes_and_a_leading_minus_is_text(catalog, query):
    assert set(found(catalog, query)) == {"y1", "y2"}


@pytest.mark.parametrize("query", ["", " ", '"', "*", "-", "AND", "火星", "\ud800"])
def test_a_query_that_meets_nothing_has_no_hits(catalog, query):
    assert found(catalog, query) == []


def test_hits_are_filtered_by_event_and_time(catalog):
    assert set(found(catalog, "地震", event_id="yunnan")) == {"y1", "y2"}
    assert set(found(catalog, "地震", since=at(2), until=at(48))) == {"n2", "n3", "y1"}
    assert found(catalog, "地震", event_id="nepal", since=at(48)) == []


def test_the_longest_query_is_run_and_a_longer_one_refused(catalog):
    rare = "".join(map(chr, range(0x3400, 0x3400 + 297)))
    for longest in f"鲁甸 {rare}", f"鲁甸 {' '.join(rare)[:297]}":
        assert set(found(catalog, longest)) == {"y1", "y2"}
    with pytest.raises(ShimaiError, match="301 characters; the limit is 300"):
        hits_for(catalog, longest + "x", 1)


@pytest.mark.parametrize("text", ["尼泊", "尼泊爾", "nibo", "NIB", "nbe", "ni bo er", "地震 尼", "尼泊尔地"])
def test_completion_takes_characters_pinyin_and_initials(catalog, text):
    assert catalog.complete(text, 10) == [Suggestion("尼泊尔 地震", "nepal", 0.9)]


def test_completion_starts_from_any_word_and_puts_the_hottest_first(catalog):
    assert offered(catalog, "地震") == offered(catalog, "dz") == ["鲁甸 地震", "尼泊尔 地震"]
    assert offered(catalog, "地震", 1) == ["鲁甸 地震"]


def test_completion_keeps_digits_and_decimal_points(catalog):
    assert offered(catalog, "MH37") == ["MH370 残骸"]
    assert offered(catalog, "7.8") == ["加德满都 7.8级"]
    assert offered(catalog, "MH17") == offered(catalog, "78") == []


@pytest.mark.parametrize("text", ["", "*", '"', "尼泊 7.8", "OR"])
def test_completion_offers_nothing_that_does_not_match(catalog, text):
    assert offered(catalog, text) == []


def test_threads_may_share_a_catalog(catalog):
    def read(_):
        return len(catalog.events()), found(catalog, "残骸"), len(list(catalog.articles()))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(12))) == [(3, ["f1"], 8)] * 12


def test_an_empty_index_answers_and_then_fills(room, back_end):
    catalog = back_end.catalog
    back_end.publish()
    assert (catalog.events(), found(catalog, "地震"), offered(catalog, "d")) == ([], [], [])
    assert (catalog.status().articles, catalog.status().clock, catalog.status().last_stored_at) == (
        0,
        None,
        None,
    )

    long_id = "长" * 400
    for article_id, title in [
        ("a", "地震 地震"),
        (long_id, "地震 之后 重建 家园"),
        ("c", "菜价"),
        ("d", "天气"),
    ]:
        room.add(article_id, title)
    back_end.publish()
    assert found(catalog, "地震") == ["a", long_id]
    assert catalog.article(long_id).id == long_id


def test_readers_follow_merges_and_new_descriptions(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    back_end.publish()
    assert len(catalog.events()) == 3

    room.merge("flight", "yunnan")
    room.merge("yunnan", "nepal")
    merged = room.describe("nepal", "地震", ["尼泊尔 余震"], merged_ids=["flight", "yunnan"])
    back_end.publish()
    assert catalog.events() == [merged]
    assert catalog.event("flight") == merged
    assert catalog.events_by_id(["yunnan", "nothing", "nepal"]) == {"yunnan": merged, "nepal": merged}
    assert catalog.article_ids("flight") == catalog.article_ids("nepal")
    assert found(catalog, "残骸", event_id="flight") == ["f1"]
    assert offered(catalog, "nibo") == ["尼泊尔 余震"]
    assert offered(catalog, "7.8") == offered(catalog, "MH") == offered(catalog, "鲁甸") == []


def test_a_story_holds_its_events_articles_and_its_lone_ones(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    quakes = room.tell("quakes", "地震", ["yunnan", "nepal"], ["x1"])
    search = room.tell("search", "搜索", ["flight"], routine=True)
    back_end.publish()
    assert sorted(catalog.stories(), key=lambda story: story.id) == [quakes, search]
    assert catalog.stories(since=at(5)) == catalog.stories(until=at(3)) == [catalog.story("quakes")]
    assert catalog.story_article_ids("quakes") == ["n1", "n4", "n2", "n3", "x1", "y1", "y2"]
    page = catalog.articles(None, 2, 3, story_id="quakes")
    assert [(each.id, each.event_id, each.story_id) for each in page] == [
        ("n3", "nepal", "quakes"),
        ("x1", None, "quakes"),
    ]


def test_readers_follow_stories_that_merge_lose_events_and_end(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    room.tell("quakes", "地震", ["yunnan", "nepal"])
    room.tell("search", "搜索", ["flight"])
    room.tell("prices", "菜价", article_ids=["x1"])
    back_end.publish()
    assert len(catalog.stories()) == 3

    merge_stories(room.db, "search", "quakes")
    tell(room.db, {"nepal": None})
    merged = room.tell("quakes", "灾难", merged_ids=["search"])
    room.remove("x1")
    room.db.execute("DELETE FROM stories WHERE id = 'prices'")
    back_end.publish()
    assert catalog.stories() == [merged]
    assert catalog.stories_by_id(["search", "prices", "quakes"]) == {"search": merged, "quakes": merged}
    assert catalog.story_article_ids("search") == ["f1", "y1", "y2"]
    assert catalog.article("n1").story_id is None


def test_readers_follow_corrections_and_deletions(room, back_end):
    catalog = back_end.catalog
    two_earthquakes(room)
    refused = [Reject(f"news.jsonl:{line}", "not JSON", b"\xff{") for line in (9, 10, 11)]
    for reject in refused:
        keep_reject(room.db, reject)
    back_end.publish()
    assert list(catalog.rejects()) == refused
    assert list(catalog.rejects(2)) == refused[1:]

    room.add("x1", "本市菜价平稳", "番茄供应充足。")
    room.remove("f1")
    room.db.execute("DELETE FROM events WHERE id = 'flight'")
    forget_reject(room.db, refused[0])
    back_end.publish()
    assert (found(catalog, "白菜"), found(catalog, "番茄"), found(catalog, "残骸")) == ([], ["x1"], [])
    assert (catalog.event("flight"), offered(catalog, "MH"), len(catalog.events())) == (None, [], 2)
    assert list(catalog.rejects()) == refused[1:]


def test_a_changed_dictionary_stops_search_until_articles_are_cut_again(room, back_end):
    room.add("a", "鲲焱岚发布新品")
    room.add("b", "焱岚山景区开放")
    back_end.publish()
    room.folder.knowledge.mkdir()
    room.folder.dictionary.write_text("鲲焱岚\n", "utf-8")
    with pytest.raises(ShimaiError, match="shimai reindex"):
        hits_for(back_end.catalog, "鲲焱岚", 10)

    refresh_search_terms(room.db, room.folder)
    back_end.publish()
    assert found(back_end.catalog, "鲲焱岚") == ["a"]
