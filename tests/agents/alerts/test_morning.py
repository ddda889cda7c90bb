import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, time

import pytest
from msgspec.structs import replace

from agents import briefing_sink, sinks
from agents.briefing_sink import BriefingSink
from agents.webhook_sink import WebhookSink
from indexer.sqlite.alert_ledger import read_ledger, write_ledger
from indexer.sqlite.watch_store import change_watches
from shimai.alerts import pacing
from shimai.alerts.alert_records import Entry
from shimai.alerts.alert_settings import AlertSettings
from shimai.search.watches import SaveWatch, Watch
from tests.agents.alerts.desk import Desk, webhook
from tests.indexer.newsroom import at
from tests.shimai.alerts.samples import alert, briefing

SEVEN = 17  # hours from the newsroom's start to 07:00 on 26 April in China


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "data")
    with closing(desk.db):
        desk.burst("old", "望川春茶上市", count=2, hours=SEVEN - 24.1)
        desk.burst("quake", count=3, hours=1)
        desk.burst("bridge", "朔风大桥通车", count=2, hours=SEVEN - 0.1)
        desk.burst("later", "远岚机场启用", count=2, hours=SEVEN + 0.1)
        yield desk


def look(desk, *hours, hour=7, **settings):
    """By a fresh sink, as after a restart. Returns the ledger."""
    settings = AlertSettings(webhook_url="http://127.0.0.1/unused", **settings)
    with closing(BriefingSink(desk.folder, settings, time(hour))) as sink:
        for each in hours:
            sink.step(at(each))
    return read_ledger(desk.db)


def points(entry):
    return [point.title for point in entry.alert.briefing.points]


def test_it_tells_the_24_hours_up_to_its_time_once_a_day_whatever_restarts(desk):
    assert look(desk, SEVEN - 0.01) == []
    [entry] = look(desk, SEVEN + 3)
    assert points(entry) == ["青岚县发生地震", "朔风大桥通车"]
    assert look(desk, SEVEN + 4) == look(desk, SEVEN + 5, hour=9) == look(desk, SEVEN + 23) == [entry]
    assert points(look(desk, SEVEN + 24)[1]) == ["远岚机场启用"]


def test_it_waits_a_little_for_articles_that_are_in_no_event_yet(desk):
    desk.add("new", "本市菜价平稳", hours=SEVEN, clustered=False)
    assert look(desk, SEVEN, SEVEN + 1 / 60) == []
    assert len(look(desk, SEVEN, SEVEN + 3 / 60)) == 1


def test_an_empty_folder_does_not_use_up_the_day(tmp_path):
    desk = Desk(tmp_path)
    with closing(desk.db):
        assert look(desk, SEVEN) == []


def test_it_keeps_to_its_watch_and_is_not_sent_unscoped_if_that_is_gone(desk):
    [failed] = look(desk, SEVEN - 24, briefing_watch="大桥")
    assert failed.progress == "failed" and "SHIMAI_BRIEFING_WATCH: there is no watch" in failed.error
    change_watches(desk.db, SaveWatch(Watch(id="w1", name="大桥")))
    entry = look(desk, SEVEN, briefing_watch="大桥")[1]
    assert points(entry) == ["朔风大桥通车"]
    assert entry.alert.briefing.query == "since=2025-04-25T07:00&until=2025-04-26T07:00&watch=w1"


def test_others_can_write_while_it_is_built(desk, monkeypatch):
    def brief(*arguments, build=briefing_sink.brief):
        with closing(sqlite3.connect(desk.folder.database, timeout=0, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            return build(*arguments)

    monkeypatch.setattr(briefing_sink, "brief", brief)
    assert len(look(desk, SEVEN)) == 1


def test_it_is_retried_like_an_alert_and_links_to_its_page(desk, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_RETRY_SECONDS", 0.01)
    [entry] = look(desk, SEVEN)
    write_ledger(desk.db, [replace(entry, decided_at=datetime.now(UTC))])
    answers = iter([(503, {}), (200, {"errcode": 0})])
    options = {"webhook_format": "wecom", "page_url": "http://board.example/"}
    with (
        webhook(lambda _: next(answers), **options) as (settings, seen),
        closing(WebhookSink(desk.folder, settings)) as sink,
    ):
        sinks.finish_delivering(sink)
    text = json.loads(seen[1].body)["text"]["content"]
    assert "1. 青岚县发生地震\n第0报 2025-04-25 15:00" in text
    assert text.endswith("http://board.example/briefing?since=2025-04-25T07:00&until=2025-04-26T07:00")
    assert [each.progress for each in read_ledger(desk.db)] == ["sent"]


@pytest.mark.parametrize("refused", ["burst", "briefing"])
def test_a_briefing_and_alerts_go_apart_and_neither_holds_the_other_up(refused):

    waiting = [Entry(alert=each, anchors=[], decided_at=at(0), attempts=1) for each in (briefing(), alert())]
    waiting = [replace(each, attempts=2) if each.alert.kind == refused else each for each in waiting]
    [next_one] = pacing.next_message(waiting, may_retry=True)
    assert next_one.alert.kind != refused
