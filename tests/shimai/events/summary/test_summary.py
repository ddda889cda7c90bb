from contextlib import closing

import pytest
from msgspec.structs import replace

from indexer.results import search_events
from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.event_store import load_members
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.events.clock import DAY_SECONDS
from shimai.events.records import Member
from shimai.events.summary.look_alikes import look_alikes_of
from shimai.events.summary.timeline import MILESTONES, timeline_of
from shimai.events.summary.titles import MOST_CHARACTERS, matter_of
from shimai.suggest.event_terms import vocabulary_of
from shimai.suggest.sample import Report
from tests.agents.desk import QUAKE, desk_fixture, story
from tests.shimai.hotspots.events import event as bare_event

desk = desk_fixture


def reports_of(desk, event_id):
    members = load_members(desk.db, event_id)
    return list(map(Report, members, load_analyses(desk.db, [member.number for member in members])))


def described(desk, headlines, event_id="event", day=0):
    """The record of an event with one of the headlines each day."""
    desk.file(event_id, [(headline, f"{headline}。") for headline in headlines], day=day, hours_apart=24)
    return desk.event(event_id)


@pytest.mark.parametrize(
    ("headlines", "title"),
    [
        (
            ["时评：东营化工厂爆炸", "东营化工厂为何爆炸？", "东营一化工厂发生爆炸", "歌手为东营捐款"],
            "东营一化工厂发生爆炸",
        ),
        (
            ["【本地】快讯｜东营化工厂发生爆炸", "东营爆炸现场浓烟滚滚", "化工厂负责人被控制"],
            "东营化工厂发生爆炸",
        ),
        (["东营化工厂爆炸事件共致18人受伤", "东营化工厂爆炸事件现场？"], "东营化工厂爆炸事件共致18人受伤"),
        (["东营发布化工厂管理办法（征求意见稿）"] * 2, "东营发布化工厂管理办法（征求意见稿）"),
        (["东营化工厂爆炸事故已致2人死亡", "东营化工厂爆炸事故已致9人死亡"], "东营化工厂爆炸事故"),
        (
            ["东营化工厂发生爆炸 附近学校停课商铺歇业", "东营化工厂爆炸后居民连夜疏散转移"],
            "东营化工厂发生爆炸",
        ),
        (
            ["受东营化工厂爆炸影响 高速公路封闭", "东营化工厂爆炸原因成谜？"],
            "受东营化工厂爆炸影响 高速公路封闭",
        ),
        (
            ["顾问：油价或致东营经济放缓 化工厂面临 “两难”抉择"] * 2,
            "顾问：油价或致东营经济放缓 化工厂面临 “两难”抉择",
        ),
        (["东营工厂官宣搭载天玑 8500 处理器", "东营工厂手机搭载天玑？"], "东营工厂官宣搭载天玑 8500 处理器"),
        (
            [
                "澳门下半旗哀悼遇难同胞",
                "中国各地下半旗哀悼遇难同胞",
                "中国举行哀悼活动",
                "中国民众为同胞默哀",
            ],
            "中国各地下半旗哀悼遇难同胞",
        ),
    ],
)
def test_the_title_is_the_central_headline_without_what_will_date(desk, headlines, title):
    assert described(desk, headlines).title == title


def test_a_body_given_as_a_title_is_clipped(desk):
    event = described(desk, ["大理“地震 " * 200])
    assert len(event.title) == len(event.timeline[0].headline) == MOST_CHARACTERS


def test_key_elements_are_shared_names_with_their_surroundings(desk):
    desk.file("dali", [*story("大理发生地震", QUAKE, 11), ("大理发生地震", "来自哈尔滨的游客平安。")])
    event = desk.event("dali")
    [element] = event.key_elements
    assert (element.name, element.kind, element.reports) == ("大理", "place", 12)
    assert "云南" in element.within
    assert event.features[0] == "地震"
    assert "大理" not in event.features


def test_the_timeline_runs_from_first_to_latest_and_repeats_nothing(desk):
    ids = desk.file("dali", story("大理发生地震", QUAKE, 36), hours_apart=12)
    [latest] = desk.file("dali", [("大理举行周年纪念仪式", "大理地震一周年。")], day=365)
    timeline = desk.event("dali").timeline
    assert (timeline[0].article_id, timeline[-1].article_id) == (ids[0], latest)
    assert 5 <= len({milestone.headline for milestone in timeline}) == len(timeline) <= MILESTONES
    assert [milestone.at for milestone in timeline] == sorted(milestone.at for milestone in timeline)


@pytest.mark.parametrize("years", [-10, 10])
def test_a_reprint_dated_years_off_does_not_age_its_event(desk, years):
    [first, *_] = desk.file("dali", story("大理发生地震", QUAKE, 4))
    before = desk.event("dali")
    desk.file("dali", [("大理发生地震", "")], day=365 * years, copy_of=first)
    after = desk.event("dali")
    assert (after.first_at, after.last_at, after.copies) == (before.first_at, before.last_at, 5)


def test_what_an_analyst_joined_across_years_keeps_its_dates(desk):
    desk.file("dali", story("大理发生地震", QUAKE, 4))
    desk.file("dali", story("大理发生地震", QUAKE, 2, seed=1), day=1000)
    event = desk.event("dali")
    assert (event.last_at - event.first_at).days == 1000


def test_the_timeline_reaches_a_quiet_present_past_many_busier_days(desk):
    desk.file("long", [("大理发生地震", "")])
    [template] = reports_of(desk, "long")
    reports = [
        Report(
            Member(number, str(number), number // 2 * DAY_SECONDS, "", None),
            replace(template.analysis, title_terms=[f"term{number}"]),
        )
        for number in range(61)
    ]
    assert timeline_of(reports[0], reports, {})[-1].article_id == "60"


def test_a_name_that_few_reports_have_is_no_key_element(desk):
    desk.file("dali", [*[("大理发生地震", "")] * 11, ("哈尔滨游客在大理遇到地震", "")])
    assert [element.name for element in desk.event("dali").key_elements] == ["大理"]


def test_an_event_that_is_only_found_by_our_phrases_is_no_look_alike():
    ours, quake, budget = (
        bare_event(name, [0], features=features)
        for name, features in [("ours", ["地震", "余震"]), ("quake", ["地震", "帐篷"]), ("budget", ["预算"])]
    )
    assert [other.event_id for other in look_alikes_of(ours, [budget, quake])] == ["quake"]


def test_a_key_element_keeps_its_other_names_and_search_offers_them(desk):
    event = described(desk, ["世卫组织发布疫情报告", "世界卫生组织发布疫情报告", "世界卫生组织更新疫情报告"])
    [body] = [element for element in event.key_elements if element.kind == "organisation"]
    assert (body.name, body.other_names) == ("世卫组织", ("世界卫生组织",))
    assert sum("卫" in phrase.text for phrase in event.keyphrases) == 1
    with closing(SqliteCatalog(desk.folder)) as catalog:
        assert search_events(catalog, "世界卫生组织", 5).other_names == ["世卫组织"]
        assert search_events(catalog, "疫情", 5).other_names == []


def test_an_events_phrases_and_queries_are_written_as_its_reports_write_them(desk):
    event = described(desk, [f"华为昇腾芯片{ending}" for ending in ("发布", "量产", "供不应求")])
    shown = " ".join([*event.features, *(each.text for each in (*event.keyphrases, *event.queries))])
    assert "昇腾" in shown and "升腾" not in shown


def test_a_story_is_named_after_what_its_headlines_share_and_not_after_one_of_them(desk):
    headlines = [
        "中美关税谈判在日内瓦开始",
        "股市因中美关税谈判上涨",
        "中美关税谈判进入第二轮",
        "商务部回应中美关税谈判进展",
    ]
    described(desk, headlines)
    analyses = load_analyses(desk.db, [member.number for member in load_members(desk.db, "event")])
    vocabulary = vocabulary_of(analyses, lambda terms: [1] * len(terms))
    assert matter_of(analyses, vocabulary) == "中美关税谈判"
    assert matter_of(analyses[:1], vocabulary) is None


@pytest.mark.parametrize(
    ("headlines", "matter"),
    [
        (
            ["西昌发生森林火灾", "西昌市森林火灾仍在蔓延", "西昌突发森林火灾", "西昌：森林火灾已扑灭"],
            "西昌森林火灾",
        ),
        (["航母舰队驶向伊朗", "航母舰队逼近伊朗", "航母舰队已到伊朗附近"], None),
        (["猫狗", "猫狗！", "猫狗？"], None),
    ],
)
def test_a_matter_gets_a_place_only_where_headlines_put_it_there(desk, headlines, matter):
    described(desk, headlines)
    analyses = load_analyses(desk.db, [member.number for member in load_members(desk.db, "event")])
    assert matter_of(analyses, vocabulary_of(analyses, lambda terms: [1] * len(terms))) == matter
