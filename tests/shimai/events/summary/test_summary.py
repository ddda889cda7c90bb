import pytest
from msgspec.structs import replace

from indexer.sqlite.articles import load_analyses
from indexer.sqlite.events import load_members
from shimai.events.records import Member
from shimai.events.summary.look_alikes import look_alikes_of
from shimai.events.summary.series import series_of
from shimai.events.summary.timeline import DAY, MILESTONES, timeline_of
from shimai.events.summary.titles import MOST_CHARACTERS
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
        (["东营化工厂爆炸事故已致2人死亡", "东营化工厂爆炸事故已致9人死亡"], "东营化工厂爆炸事故"),
        (
            ["东营化工厂发生爆炸 附近学校停课商铺歇业", "东营化工厂爆炸后居民连夜疏散转移"],
            "东营化工厂发生爆炸",
        ),
        (
            ["受东营化工厂爆炸影响 高速公路封闭", "东营化工厂爆炸原因成谜？"],
            "受东营化工厂爆炸影响 高速公路封闭",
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


def test_one_places_tallies_are_one_series_across_events(desk):
    early = described(desk, ["上海新增3例确诊病例", "上海昨日新增确诊病例5例"], "early")
    late = described(desk, ["上海市新增境外输入确诊病例2例 累计死亡1例"], "late", day=30)
    other = described(desk, ["天津新增3例确诊病例", "天津新增1例确诊病例"], "other")
    assert early.series == late.series
    assert (early.series.title, other.series.title) == ("上海疫情通报", "天津疫情通报")
    assert early.series.id != other.series.id


def test_a_tally_of_many_places_belongs_to_none_of_them(desk):
    headlines = ["31省份和新疆兵团新增确诊病例48例", "31省份和新疆兵团新增确诊病例36例"]
    assert described(desk, headlines).series.title == "疫情通报"


def test_tallies_stay_routine_among_unrelated_local_news(desk):
    tallies = [f"上海新增{count}例确诊病例" for count in (3, 5)]
    assert described(desk, [*tallies, "上海公园恢复开放", "上海发放消费券", "上海地铁加开班次"]).series


@pytest.mark.parametrize(
    ("headlines", "title"),
    [
        (["北京今天晴 最高气温18℃", "北京今明两天有小雨", "北京天气预报"], "北京天气预报"),
        (["沪指收涨0.5%", "收评：沪指跌0.3% 银行股走弱"], "股市行情"),
        ([f"{day}日丹江口水库水位{150 + day}米" for day in range(1, 6)], "×日丹江口水库水位×米"),
    ],
)
def test_reports_that_come_by_the_calendar_are_routine(desk, headlines, title):
    assert described(desk, headlines).series.title.endswith(title)


@pytest.mark.parametrize(
    "headlines",
    [
        [f"东营化工厂爆炸已致{toll}人死亡" for toll in (2, 5, 9, 12, 13)],
        [f"东营楼房倒塌死亡人数升至{toll}人" for toll in (2, 5, 9, 12, 13)],
        ["天津发现首例确诊病例", "天津首例确诊病例出院 新增0例"],
        ["美股暴跌7%触发熔断", "美股再度熔断 道指跌9%"],
        ["第3届丹江口马拉松开跑"] * 5,
        ["上海新增3例确诊病例", "上海宣布关闭景区", "上海景区暂停开放"],
    ],
)
def test_a_rising_toll_or_a_single_happening_is_not_routine(desk, headlines):
    assert described(desk, headlines).series is None


def test_headlines_that_tell_of_an_incident_do_not_count_toward_a_series(desk):
    calm = ["沪指收涨0.5%", "沪指收涨0.3%"]
    incidents = ["沪指暴跌7%触发熔断", "沪指再度熔断 收跌9%", "沪指收跌8% 三度熔断"]
    desk.file("markets", [(headline, "") for headline in calm + incidents])
    reports = reports_of(desk, "markets")
    assert series_of(reports[:2], calm[0]) is not None
    assert series_of(reports, calm[0]) is None


def test_the_timeline_reaches_a_quiet_present_past_many_busier_days(desk):
    desk.file("long", [("大理发生地震", "")])
    [template] = reports_of(desk, "long")
    reports = [
        Report(
            Member(number, str(number), number // 2 * DAY, "", None),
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
