"""Stories, routine series and round-ups, through an owner."""

import random
from contextlib import closing

import pytest

from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.events.corrections import Merge
from tests.agents.desk import FIRE
from tests.agents.news_stream import Stream, news, sample
from tests.agents.test_tracking import told

ROUNDS = ("第一轮", "第二轮", "第三轮")
TURNS = ("在日内瓦开始", "进入第二天", "结束 双方发表声明")


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path)
    yield stream
    stream.owner.close()


def stories(stream):
    with closing(SqliteCatalog(stream.folder)) as catalog:
        return {story.id: (story, set(catalog.story_article_ids(story.id))) for story in catalog.stories()}


def talks(round, count=3):
    """One round of the same talks, a week after the one before."""
    name = f"挪威与冰岛{ROUNDS[round]}鲭鱼配额谈判"
    body = "挪威渔业部与冰岛渔业部就鲭鱼捕捞配额和渔船准入交换了意见。"
    return [
        news(f"t{round}{at}", name + TURNS[at], f"{name}{TURNS[at]}。{body}", day=7 * round + at / 3)
        for at in range(count)
    ]


def daily(headlines, prefix="d", day=0):
    return [news(f"{prefix}{at}", text, f"{text}。", day=day + at) for at, text in enumerate(headlines)]


def series_of(stream, article_id):
    return stream.rows("SELECT max(series) FROM stories WHERE id = ?", stream.story(article_id))[0][0]


def test_rounds_of_one_matter_are_events_of_one_story_in_time_order(stream):
    stream.feed([*talks(2, count=1), *talks(1), *told("q", "云南漾濞发生地震"), *talks(0)])
    [(story, members)] = stories(stream).values()
    assert story.event_ids == [stream.home("t00"), stream.home("t10")]
    assert members == {"t00", "t01", "t02", "t10", "t11", "t12", "t20"}
    assert stream.home("t20") is None
    assert "鲭鱼" in story.title
    assert story.queries and story.keyphrases and not story.routine


def test_one_event_alone_is_no_story(stream):
    stream.feed(talks(0))
    assert len(stream.events) == 1
    assert stories(stream) == {}


def test_a_report_of_a_new_turn_joins_the_story_at_once_and_its_id_holds(stream):
    stream.feed([*talks(0), *talks(1)])
    story_id = stream.story("t00")
    stream.restart()
    stream.owner.accept(talks(2, count=1))
    assert (stream.home("t20"), stream.story("t20")) == (None, story_id)
    stream.feed(talks(2))
    assert stories(stream)[story_id][0].event_ids == [stream.home(f"t{round}0") for round in range(3)]


def test_a_dormant_matter_is_found_when_it_returns_months_later(stream):
    stream.feed(told("q", "云南漾濞发生地震", count=30))
    stream.feed(told("f", "四川木里发生森林火灾", FIRE, 12, day=60))
    stream.restart()
    stream.feed(told("again", "云南漾濞发生地震", count=3, day=120, seed=1))
    first, again = (stream.story(each) or stream.home(each) for each in ("q0", "again2"))
    assert first == again is not None


def test_a_report_dated_years_off_is_in_no_event_and_no_story(stream):
    stream.feed([*talks(0), *talks(1)])
    [stray] = talks(0, count=1)
    stream.feed([news("stray", stray.article.title, "挪威与冰岛讨论鲭鱼配额。", day=-3650)])
    assert (stream.home("stray"), stream.story("stray")) == (None, None)


@pytest.mark.parametrize(
    "headline",
    [
        "早报：云南漾濞发生地震",
        "云南漾濞发生地震多地有震感；木里森林火灾明火扑灭；漾濞救援队连夜搜救",
        "一周要闻｜云南漾濞发生地震",
    ],
)
def test_round_ups_start_and_join_nothing(stream, headline):
    stream.feed(told("q", "云南漾濞发生地震"))
    body = "云南漾濞发生地震，救援队在废墟中搜救。四川木里发生森林火灾，扑火队员赶赴火场。" * 2
    stream.feed(news(f"r{n}", headline, body, source=f"站点{n}") for n in range(3))
    assert {(stream.home(f"r{n}"), stream.story(f"r{n}")) for n in range(3)} == {(None, None)}


def test_one_countrys_tallies_are_one_routine_story_and_its_other_news_is_not_in_it(stream):
    body = "法国东南部一座小城发生持刀袭击，警方已逮捕嫌疑人。法国仍因疫情封城，当天新增500例确诊病例。"
    stream.feed(
        [
            *daily(["法国新增300例确诊病例", "法国新增420例确诊病例"]),
            news("attack", "法国封城期间发生持刀袭击 累计2人死亡、1人确诊", body, day=1),
            *daily(["上海新增3例确诊病例", "天津新增1例确诊病例"], "c"),
        ]
    )
    found = {story.title: members for story, members in stories(stream).values() if story.routine}
    assert found == {"法国疫情通报": {"d0", "d1"}, "中国疫情通报": {"c0", "c1"}}
    assert stream.groups == []


def test_a_round_up_that_quotes_a_tally_is_in_no_series(stream):
    tallies = [f"法国新增{count}例确诊病例" for count in (300, 420)]
    stream.feed([*daily(tallies), *daily([f"早报：{tally}" for tally in tallies], "r")])
    assert [members for _, members in stories(stream).values()] == [{"d0", "d1"}]


def test_one_tally_starts_no_series_but_joins_one_at_once(stream):
    tallies = daily([f"法国新增{count}例确诊病例" for count in (300, 420, 510)])
    stream.feed(tallies[:1])
    assert stories(stream) == {}
    stream.feed(tallies[1:2])
    stream.owner.accept(tallies[2:])
    assert series_of(stream, "d0") == series_of(stream, "d2") == "法国疫情通报"


def test_an_event_of_tallies_is_muted_with_its_series(stream):
    headlines = ["法国新增300例确诊病例", "法国新增300例确诊病例 累计9000例"]
    stream.feed(news(f"d{at}", text, f"{text}。") for at, text in enumerate(headlines))
    with closing(SqliteCatalog(stream.folder)) as catalog:
        assert catalog.event(stream.home("d0")).series.title == "法国疫情通报"


@pytest.mark.parametrize(
    ("headlines", "title"),
    [
        (["北京今天晴 最高气温18℃", "北京今明两天有小雨", "北京天气预报"], "天气预报"),
        (["沪指收涨0.5%", "收评：沪指跌0.3% 银行股走弱"], "股市行情"),
        (["31省份和新疆兵团新增确诊病例48例", "31省份和新疆兵团新增确诊病例36例"], "疫情通报"),
        ([f"{day}日丹江口水库水位{150 + day}米" for day in range(1, 6)], "×日丹江口水库水位×米"),
    ],
)
def test_reports_that_come_by_the_calendar_are_routine(stream, headlines, title):
    stream.feed(daily(headlines))
    assert series_of(stream, "d0").endswith(title)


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
def test_a_rising_toll_or_a_single_happening_is_not_routine(stream, headlines):
    stream.feed(daily(headlines))
    assert stream.rows("SELECT series FROM stories WHERE series NOT NULL") == []


def test_a_series_that_is_corrected_away_leads_to_its_reports_and_can_start_again(stream):
    def page(at, text):
        return news(f"d{at}", text, f"{text}。", day=at, url=f"https://example.com/{at}")

    stream.feed([page(0, "法国新增300例确诊病例"), page(1, "法国新增420例确诊病例")])
    series_id = stream.story("d0")
    stream.feed([page(0, "法国新增300所学校"), page(1, "法国新增420座充电站")])
    [(story, members)] = [pair for pair in stories(stream).values() if series_id in pair[0].merged_ids]
    assert members and not story.routine
    stream.feed([page(2, "法国新增510例确诊病例"), page(3, "法国新增600例确诊病例")])
    assert stories(stream)[series_id][1] == {"d2", "d3"}
    assert all(series_id not in story.merged_ids for story, _ in stories(stream).values())


@pytest.mark.parametrize("seed", range(4))
def test_every_story_id_ever_shown_leads_to_a_story_of_whole_events(stream, seed):
    dice = random.Random(seed)
    items = [
        *sample(),
        *talks(0),
        *talks(1),
        *talks(2),
        *daily([f"法国新增{n}00例确诊病例" for n in (3, 4, 5)]),
    ]
    dice.shuffle(items)
    shown = set()
    while items:
        batch, items = items[: (size := dice.randint(1, 15))], items[size:]
        if len(stream.events) > 1 and dice.random() < 0.4:
            batch = [*batch, Merge(tuple(dice.sample(sorted(stream.events), 2)))]
        stream.feed(batch)
        current, events = stories(stream), stream.events
        shown |= set(current)
        assert shown == {each for story, _ in current.values() for each in (story.id, *story.merged_ids)}
        for story, members in current.values():
            assert story.copies == len(members)
            assert {key for key, its in events.items() if its & members} == set(story.event_ids)
            assert all(events[event_id] <= members for event_id in story.event_ids)
    assert len(shown) >= 2
