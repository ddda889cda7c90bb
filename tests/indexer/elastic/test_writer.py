import random

import msgspec
import pytest

from indexer.decisions import Decision, EventMerged, version_of
from indexer.elastic import layout
from indexer.elastic.writer import Writer
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.membership import merge_stories
from shimai.errors import ShimaiError
from shimai.hotspots.heat import heat_of
from tests.indexer.newsroom import at


def seen_through(catalog):
    events = sorted(catalog.events(), key=lambda event: event.id)
    stories = catalog.stories(), catalog.story("abroad")
    return list(catalog.articles()), events, catalog.complete("j", 10), catalog.event("flight"), stories


def test_replays_in_any_order_leave_the_latest_state(room, served):
    room.tell("abroad", "境外", ["nepal"])
    room.tell("quakes", "地震", ["yunnan"])
    history = room.decisions()
    merge_stories(room.db, "abroad", "quakes")
    room.tell("quakes", "两场地震")
    room.merge("flight", "nepal")
    room.describe("nepal", "尼泊尔地震", ["救援 地震"])
    room.remove("x1")
    history += room.decisions()
    history = msgspec.msgpack.decode(msgspec.msgpack.encode(history), type=list[Decision])

    for seed in range(3):
        random.Random(seed).shuffle(history)
        served.write(history)
        assert seen_through(served.catalog) == seen_through(SqliteCatalog(room.folder))


def test_a_new_epoch_outranks_any_sequence_and_successors_are_followed(served):
    served.publish()
    served.write([EventMerged("flight", version_of(1, 1), "yunnan")])
    served.write([EventMerged("flight", version_of(0, 10**9), "nowhere")])
    served.write([EventMerged("yunnan", version_of(1, 2), "nepal")])
    assert served.catalog.event("flight").id == "nepal"


def test_heat_is_that_of_the_board_and_cools_as_the_stream_moves_on(room, served):
    def shown():
        served.publish()
        served.writer.refresh_heat()
        served.write([])
        hits = served.find("events", {})["hits"]["hits"]
        return {hit["_id"]: (hit["_source"]["heat"], hit["_source"]["state"]) for hit in hits}

    def expected(now):
        heats = {event.id: heat_of(event, now) for event in served.catalog.events()}
        return {key: (pytest.approx(heat.value, abs=0.001), heat.state) for key, heat in heats.items()}

    assert shown() == expected(at(49))
    room.add("later", "一周之后的天气", hours=200)
    cooled = shown()
    assert cooled == expected(at(200))
    assert {state for _, state in cooled.values()} == {"dormant"}


def test_a_merged_event_leaves_the_heat_curves(room, served):
    def drawn():
        served.publish()
        Writer(served.server, room.folder).refresh_heat()
        served.write([])
        reply = served.find("heat", {"size": 0, "aggs": {"ids": {"terms": {"field": "event_id"}}}})
        return {bucket["key"] for bucket in reply["aggregations"]["ids"]["buckets"]}

    assert drawn() == {"nepal", "yunnan", "flight"}
    room.merge("flight", "nepal")
    assert drawn() == {"nepal", "yunnan"}


def test_text_typed_unsegmented_finds_its_articles(served):
    def typed(text, kind="best_fields"):
        """What Kibana's query bar sends for text with no field, and for text in quotes."""
        reply = served.find(
            "articles", {"query": {"multi_match": {"query": text, "type": kind, "lenient": True}}}
        )
        return {hit["_id"] for hit in reply["hits"]["hits"]}

    served.publish()
    assert typed("云南鲁甸") == {"y1", "y2"}
    assert typed("菜") == {"x1"}
    assert typed("ｍｈ３７０") == {"f1"}
    assert typed("尼泊尔发生7.8级地震", "phrase") == {"n1", "n4"}


def test_mappings_are_strict_and_a_layout_too_old_or_too_new_is_not_written_to(served, monkeypatch):
    served.publish()
    with pytest.raises(ShimaiError, match="strict_dynamic_mapping"):
        served.server.request("PUT", f"/{served.server.prefix}-articles/_doc/odd", {"surprise": 1})
    present = layout.VERSION
    for ours, advice in ((present + 1, "run `shimai reindex`"), (present - 1, "upgrade Shimai")):
        monkeypatch.setattr(layout, "VERSION", ours)
        monkeypatch.setattr(layout, "OLDEST_WRITABLE", ours)
        with pytest.raises(ShimaiError, match=advice):
            served.writer.write([])


def test_a_reader_of_missing_indices_is_told_how_to_fill_them(served):
    for read in (served.catalog.events, served.catalog.stories, lambda: served.catalog.event("nepal")):
        with pytest.raises(ShimaiError, match=r"has no indices named test-.*shimai reindex"):
            read()
