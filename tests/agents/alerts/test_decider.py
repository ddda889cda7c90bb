from contextlib import closing
from datetime import timedelta

import pytest

from indexer.sqlite.alert_decider import Decider
from indexer.sqlite.alert_ledger import read_ledger
from indexer.sqlite.outbox import read_page
from indexer.sqlite.outbox_decisions import EPOCH
from indexer.sqlite.restore import restore
from indexer.sqlite.state_entries import write_entry
from indexer.sqlite.watch_store import adopt_setting, change_watches
from shimai.events.records import Group
from shimai.search.watches import SaveWatch, Watch, watches_in_setting
from tests.agents.alerts.desk import Desk
from tests.indexer.newsroom import at

A_YEAR = 365 * 24


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "data")
    with closing(desk.db):
        yield desk


@pytest.fixture
def decide(desk):
    """Each call is a fresh decider, as after a restart."""

    def decide(hours=0, watch="", burst_articles=5, **options):
        adopt_setting(desk.db, watches_in_setting(watch))
        decider = Decider(burst_articles)
        return [entry.alert for entry in decider.decide(desk.db, at(hours), **options)]

    return decide


@pytest.mark.parametrize("outlets", [1, 8])
def test_a_burst_of_eight_raises_one_alert_with_no_watch_list(desk, decide, outlets):
    desk.burst("quake", outlets=outlets, queries=["青岚 地震"])
    [alert] = decide()
    assert (alert.kind, alert.event_id, alert.articles, alert.query) == ("burst", "quake", 8, "青岚 地震")
    assert not alert.from_archive
    desk.burst("quake", hours=5)
    assert decide(5) == []


def test_an_empty_store_a_few_articles_and_a_routine_series_raise_nothing(desk, decide):
    assert decide() == []
    desk.burst("small", count=4)
    desk.burst("tally", count=30, series=Group("s", "每日通报"))
    assert decide() == []


def test_bursts_can_be_switched_off(desk, decide):
    desk.burst("quake")
    assert decide(burst_articles=0) == []


def test_a_steady_event_is_no_burst_and_one_that_wakes_is_told_by_its_new_headline(desk, decide):
    for day in range(4):
        desk.burst("trial", "案件开庭", hours=24 * day)
    assert decide(72) == []
    desk.burst("trial", "案件宣判", hours=24 * 20)
    desk.describe("trial", "案件开庭")
    assert [alert.title for alert in decide(24 * 20)] == ["案件宣判"]


def test_a_named_event_that_wakes_is_told_by_its_name(desk, decide):
    desk.burst("trial", "案件开庭")
    desk.burst("trial", "案件宣判", hours=24 * 20)
    desk.describe("trial", "青岚案", is_named=True)
    assert [alert.title for alert in decide(24 * 20)] == ["青岚案"]


def test_an_event_may_burst_again_after_a_silence(desk, decide):
    desk.burst("quake")
    [first] = decide()
    desk.burst("quake", hours=24 * 8)
    [second] = decide(24 * 8)
    assert first.id != second.id


def test_only_the_top_of_the_board_alerts(desk, decide):
    for number in range(14):
        desk.burst(f"e{number}", count=5 + number, outlets=99)
    assert {alert.event_id for alert in decide()} == {f"e{number}" for number in range(4, 14)}


def test_a_merge_or_a_split_repeats_no_alert(desk, decide):
    desk.burst("quake", count=12)
    assert len(decide(watch="地震")) == 2
    desk.burst("other", count=2)
    desk.merge("quake", "other")
    desk.describe("other", "青岚县发生地震")
    assert decide(watch="地震") == []
    desk.move([f"quake-0-{number}" for number in range(6)], "part")
    desk.describe("part", "青岚县地震救援")
    desk.describe("other", "青岚县发生地震")
    assert decide(watch="地震") == []


def test_a_stray_article_does_not_silence_another_event(desk, decide):
    desk.burst("quake")
    decide()
    desk.move(["quake-0-0"], "flood")
    desk.burst("flood", "望川洪水", hours=1)
    assert [alert.event_id for alert in decide(1)] == ["flood"]


def test_a_watched_term_alerts_on_whole_words_in_any_width(desk, decide):
    for name, title in {"a": "Airbus交付新机", "b": "AI芯片量产", "c": "ＡＩ大会开幕"}.items():
        desk.add(name, title)
    assert {alert.article.id for alert in decide(watch="AI")} == {"b", "c"}
    assert decide(watch="AI") == []


def test_a_watched_event_is_told_once_a_day_with_all_its_rules(desk, decide):
    desk.add("body", "县里开会", "会上通报了地震灾情。", event="quake")
    desk.add("title", "青岚地震", event="quake")
    [alert] = decide(watch="地震; 灾情; 洪水")
    assert (alert.rules, alert.articles, alert.article.id) == (["地震", "灾情"], 2, "title")
    desk.add("later", "地震救援", event="quake", hours=3)
    assert decide(3, "地震") == []
    desk.add("next", "地震重建", event="quake", hours=25)
    assert [alert.title for alert in decide(25, "地震")] == ["地震重建"]


def test_a_saved_watch_tells_an_event_once_whichever_alias_matched(desk):
    decider = Decider(5)
    desk.add("other", "菜价平稳")
    assert decider.decide(desk.db, at(0)) == []
    change_watches(desk.db, SaveWatch(Watch(id="w1", name="远岚电池", aliases=("YLB", "岚电"))))
    desk.add("name", "远岚电池工厂停产", event="halt")
    desk.add("alias", "YLB回应停产", event="halt")
    [entry] = decider.decide(desk.db, at(0))
    assert (entry.alert.rules, entry.alert.articles) == (["远岚电池"], 2)
    desk.add("later", "岚电公告停产原因", event="halt", hours=2)
    assert decider.decide(desk.db, at(2)) == []
    desk.add("elsewhere", "岚电发布新品", hours=3)
    assert [entry.alert.rules for entry in decider.decide(desk.db, at(3))] == [["远岚电池"]]


def test_a_watch_with_alerts_off_raises_none(desk, decide):
    change_watches(desk.db, SaveWatch(Watch(id="w1", name="地震", alerts=False)))
    change_watches(desk.db, SaveWatch(Watch(id="w2", name="洪水")))
    desk.add("quake", "青岚地震")
    desk.add("flood", "望川洪水")
    assert [alert.rules for alert in decide()] == [["洪水"]]


def test_a_lone_article_that_joins_an_event_or_is_reprinted_is_not_told_again(desk, decide):
    desk.add("first", "青岚地震")
    assert len(decide(watch="地震")) == 1
    desk.add("copy", "青岚地震", copy_of="first")
    assert decide(watch="地震") == []
    desk.move(["first", "copy"], "quake")
    desk.add("second", "地震救援", event="quake")
    assert decide(watch="地震") == []


def test_a_match_waits_for_co_clustering(desk, decide):
    desk.add("a", "青岚地震", clustered=False)
    desk.add("b", "菜价平稳")
    assert decide(watch="地震") == []
    desk.db.execute("UPDATE articles SET clustered = 1")
    assert len(decide(watch="地震")) == 1


def test_a_correction_that_brings_the_term_alerts(desk, decide):
    desk.add("a", "青岚县快讯", "详情稍后。")
    assert decide(watch="地震") == []
    desk.add("a", "青岚县快讯", "发生地震。")
    assert [alert.excerpt for alert in decide(watch="地震")] == ["…青岚县快讯 发生地震。…"]


def test_a_restored_owner_reads_all_again_and_repeats_nothing(desk, decide, tmp_path):
    desk.burst("quake")
    assert len(decide(watch="地震")) == 2
    desk.add("later", "地震救援", event="quake", hours=20)
    assert decide(20, "地震") == []
    desk.add("missed", "望川洪水", hours=30)
    write_entry(desk.db, "alert-position", (0, 1000))  # further than the replacement's outbox goes
    page = read_page(desk.db, 0, restorable=True)
    with closing(Desk(tmp_path / "replacement").db) as db:
        restore(db, [*(change for _, change in page.changes), page.checkpoint])
        write_entry(db, EPOCH, 1)
        adopt_setting(db, watches_in_setting("地震; 洪水"))
        entries = Decider(5).decide(db, at(30))
        assert [entry.alert.title for entry in entries] == ["望川洪水"]
        assert len(read_ledger(db)) == 3


def test_switching_on_over_a_full_store_tells_only_the_last_day(desk, decide):
    for day in range(0, 30, 2):
        desk.burst(f"day{day}", hours=24 * day)
    assert [alert.event_id for alert in decide(24 * 28, "地震")] == ["day28", "day28"]


def test_an_archive_is_judged_once_its_loading_pauses(desk):
    adopt_setting(desk.db, watches_in_setting("地震"))
    decider, wall = Decider(5), at(A_YEAR)
    for day in range(0, 10, 2):
        desk.burst(f"day{day}", hours=24 * day)
        desk.db.execute("UPDATE articles SET stored_at = ?", (wall.timestamp(),))
        assert decider.decide(desk.db, wall + timedelta(seconds=3)) == []
    entries = decider.decide(desk.db, wall + timedelta(seconds=11))
    assert [(entry.alert.event_id, entry.alert.from_archive) for entry in entries] == [("day8", True)] * 2


def test_an_archive_loaded_in_many_runs_gets_three_messages(desk, decide):
    for run in range(6):
        desk.burst(f"run{run}", hours=48 * run)
        desk.db.execute("UPDATE articles SET stored_at = ?", (at(A_YEAR).timestamp(),))
        decide(A_YEAR + run, input_ended=True)
    assert [entry.progress for entry in read_ledger(desk.db)] == ["waiting"] * 3 + ["skipped"] * 3


def test_the_ledger_forgets_what_can_no_longer_repeat(desk, decide):
    desk.add("old", "青岚地震")
    decide(watch="地震")
    desk.add("new", "望川地震", hours=24 * 8)
    decide(24 * 8, "地震")
    assert [entry.alert.article.id for entry in read_ledger(desk.db)] == ["new"]
    assert not desk.db.execute("SELECT 1 FROM entries WHERE key LIKE '%:old'").fetchall()
