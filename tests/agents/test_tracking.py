import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from agents.pool import advance
from indexer.sqlite import membership
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.frequency_store import load_frequencies
from shimai.commands import Prune, Regroup
from shimai.events.corrections import Detach, Merge, Rename
from tests.agents.desk import FIRE, QUAKE, story
from tests.agents.news_stream import START, Stream, news, sample, sample_events
from tests.indexer.newsroom import hits_for

WIRE_TITLE = "天水一座跨河大桥垮塌 两车坠河"
WIRE_BODY = (
    "甘肃天水一座跨河大桥今日清晨发生垮塌，两辆货车坠入河中。天水市应急部门已派出救援队赶赴现场，"
    "潜水员正在河中搜寻失联司机。交通部门封闭了大桥两侧道路，事故原因正在调查。附近居民说，大桥去年曾经加固。"
)


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path)
    yield stream
    stream.owner.close()


def told(prefix, opening, phases=QUAKE, count=6, day=0, seed=0):
    texts = story(opening, phases, count, seed)
    return [news(f"{prefix}{at}", *text, day=day + at / 24) for at, text in enumerate(texts)]


def ids(*stories):
    return sorted(sorted(item.article.id for item in items) for items in stories)


def record(stream, event_id):
    with closing(SqliteCatalog(stream.folder)) as catalog:
        return catalog.event(event_id)


def sequence(stream):
    return stream.rows("SELECT max(sequence) FROM changes")


@pytest.mark.parametrize("batch", [1, 7, 1000])
def test_the_sample_gives_its_events_however_often_it_is_clustered(stream, batch):
    for start in range(0, len(sample()), batch):
        stream.owner.accept(sample()[start : start + batch])
        stream.cluster()
    found = stream.events
    assert len(found) == len(sample_events())
    for wanted in sample_events():
        [members] = [members for members in found.values() if members & wanted]
        assert members <= wanted
        assert len(members) >= 0.5 * len(wanted)
        # A follow-up in other words may miss the event, but is then beside it in its story.
        story_id = stream.story(min(members))
        told = [each for each in wanted if each in members or (story_id and stream.story(each) == story_id)]
        assert len(told) >= 0.9 * len(wanted)


def test_a_wire_story_on_twenty_sites_is_one_report(stream):
    stream.feed(
        news(f"c{n}", f"{WIRE_TITLE}_第{n}新闻网", f"{WIRE_BODY}\n欢迎订阅{n}号频道", source=f"站点{n}")
        for n in range(20)
    )
    [event_id] = stream.events
    event = record(stream, event_id)
    assert (event.reports, event.copies, event.outlets) == (1, 20, 20)
    with closing(SqliteCatalog(stream.folder)) as catalog:
        assert len(hits_for(catalog, "大桥 垮塌", 50)) == 20


def test_a_report_becomes_an_event_when_a_later_run_brings_only_its_reprint(stream):
    stream.feed([news("first", WIRE_TITLE, WIRE_BODY)])
    assert stream.groups == []
    stream.feed([news("second", WIRE_TITLE, WIRE_BODY)])
    stream.feed([news("third", WIRE_TITLE, WIRE_BODY)])
    assert stream.groups == [["first", "second", "third"]]


def test_notices_of_one_template_are_not_reprints(stream):
    body = "中国地震台网正式测定：{}发生{}级地震，震源深度十千米。"
    body += "震中附近人口密度较低，震中周边多为山地，暂无人员伤亡报告。"
    stream.feed(
        [
            news("a", "新疆沙雅县发生地震", body.format("新疆沙雅县", 4.1)),
            news("b", "西藏双湖县发生地震", body.format("西藏双湖县", 4.1)),
        ]
    )
    assert stream.rows("SELECT id FROM articles WHERE copy_of NOT NULL") == []
    assert stream.groups == []


def test_a_new_report_joins_its_event_before_any_clustering_and_says_why(stream):
    stream.feed(told("q", "云南漾濞发生地震") + told("f", "四川木里发生森林火灾", FIRE))
    stream.owner.accept([news("new", "云南漾濞地震已致三人受伤", "云南漾濞发生地震，救援队正在搜救。")])
    assert stream.home("new") == stream.home("q0")
    assert "漾濞" in stream.rows("SELECT reason FROM articles WHERE id = 'new'")[0][0]


def test_ids_hold_through_more_articles_and_a_restart(stream):
    stream.feed(sample()[:-3])
    before = stream.events
    stream.restart()
    stream.feed(sample()[-3:])
    assert all(members <= stream.events[event_id] for event_id, members in before.items())


def test_the_same_articles_again_change_nothing(stream):
    stream.feed(sample())
    before = sequence(stream)
    assert stream.feed(sample())["known"] == len(sample())
    assert sequence(stream) == before


def test_the_order_of_batches_into_accept_does_not_change_the_result(tmp_path):
    results = []
    for size in (1, 60):
        stream = Stream(tmp_path / str(size))
        stream.feed(sample()[:35])
        for start in range(35, len(sample()), size):
            stream.owner.accept(sample()[start : start + size])
        results.append(stream.rows("SELECT id, event_id, reason FROM articles"))
        stream.owner.close()
    assert results[0] == results[1]


@pytest.mark.parametrize("count", [0, 1, 2, 25])
def test_articles_all_on_one_event_give_one_event(stream, count):
    items = told("q", "云南漾濞发生地震", count=count)
    stream.feed(items)
    assert stream.groups == (ids(items) if count > 1 else [])


def test_unrelated_articles_and_stop_words_give_no_event(stream):
    related = set().union(*sample_events())
    unrelated = [item for item in sample() if item.article.id not in related]
    stream.feed([*unrelated, news("empty", "的了", "的了和是。"), news("emptier", "的了", "我们和他们。")])
    assert stream.groups == []


def test_error_pages_are_no_event(stream):
    real = [
        told("q", "云南漾濞发生地震"),
        told("f", "四川木里发生森林火灾", FIRE),
        told("g", "青海玛多发生地震"),
    ]
    pages = [news(f"e{n}", "页面不存在", "很抱歉，您访问的页面不存在或已被删除。" * 3) for n in range(50)]
    stream.feed([*pages, *real[0], *real[1], *real[2]])
    assert stream.groups == ids(*real)


MEETING = {
    "all": (
        ["在京举行", "审议多部法律草案", "举行分组审议", "表决通过决定"],
        ["会议审议了法律草案。", "委员们提出修改意见。", "会议听取了工作报告。", "会议表决通过了任免案。"],
    )
}
CRASH = {
    "all": (
        ["搜救持续", "黑匣子仍未找到", "家属等待消息", "调查组成立"],
        ["搜救队找到客机残骸。", "航空公司开通家属热线。", "调查人员分析雷达数据。", "黑匣子是搜寻重点。"],
    )
}


@pytest.mark.parametrize("count", [3, 40])
@pytest.mark.parametrize(
    ("one", "other", "phases"),
    [
        ("十二届全国人大常委会第十次会议", "十二届全国人大常委会第十一次会议", MEETING),
        ("四川泸定发生地震", "四川芦山发生地震", QUAKE),
        ("四川西昌发生森林火灾", "四川木里发生森林火灾", FIRE),
        ("马航MH370客机失事", "马航MH17客机失事", CRASH),
    ],
)
def test_look_alikes_of_the_same_day_stay_apart(stream, one, other, phases, count):
    stories = told("a", one, phases, count), told("b", other, phases, count)
    stream.feed(random.Random(0).sample(stories[0] + stories[1], 2 * count))
    assert sum(map(len, stream.groups)) == 2 * count
    assert all(len({member[0] for member in group}) == 1 for group in stream.groups)
    assert count > 3 or stream.groups == ids(*stories)


def test_reports_with_no_mark_do_not_bridge_two_marks(stream):
    def round_of_talks(id, mark, detail):
        headline = f"{mark}挪威冰岛鲭鱼配额磋商在奥斯陆举行"
        return news(id, headline, f"{headline}。{detail}")

    details = ["双方交换了意见。", "气氛坦诚。", "渔民表示关注。", "会后发表声明。"]
    unmarked = [round_of_talks(f"u{at}", "", detail) for at, detail in enumerate(details)]
    stream.feed([round_of_talks("ten", "第十轮", ""), round_of_talks("eleven", "第十一轮", ""), *unmarked])
    assert stream.home("u0") in {stream.home("ten"), stream.home("eleven")} - {None}
    assert stream.home("ten") != stream.home("eleven")


def test_traditional_characters_join_the_event_and_are_stored_as_they_came(stream):
    title = "尼泊爾加德滿都發生地震 救援隊連夜搜救"
    stream.feed([*told("q", "尼泊尔加德满都发生地震"), news("t", title, "尼泊爾加德滿都發生地震。")])
    assert len(stream.groups) == 1
    assert stream.home("t")
    with closing(SqliteCatalog(stream.folder)) as catalog:
        assert catalog.article("t").title == title


def test_a_round_up_joins_no_two_events(stream):
    stream.feed(sample())
    before = stream.groups
    firsts = [next(item for item in sample() if item.article.id in members) for members in before]
    body = "\n".join(f"{item.article.title}。{item.analysis.lead}" for item in firsts)
    moment = firsts[-1].article.published_at
    stream.feed(news(f"r{n}", f"早报{n}：今日要闻", body[n * 40 :], published_at=moment) for n in range(3))
    homes = [stream.home(members[0]) for members in before]
    assert len(set(homes)) == len(before)


def test_a_wrong_date_does_not_move_the_clock_and_a_late_article_finds_its_event(stream):
    stream.feed(told("q", "云南漾濞发生地震"))
    stream.feed(told("f", "四川木里发生森林火灾", FIRE, 12, day=31))
    clock = stream.rows("SELECT value FROM entries WHERE key = 'clock'")
    [late] = told("late", "云南漾濞发生地震", count=1, seed=1)
    stream.feed([news("future", WIRE_TITLE, WIRE_BODY, published_at=datetime(3102, 1, 1, tzinfo=UTC)), late])
    assert stream.rows("SELECT value FROM entries WHERE key = 'clock'") == clock
    assert stream.home("late0") == stream.home("q0")


def test_undated_articles_form_events(stream):
    items = [
        news(f"u{n}", *text, published_at=None) for n, text in enumerate(story("云南漾濞地震", QUAKE, 6))
    ]
    assert stream.feed(items)["undated"] == 6
    assert stream.groups == ids(items)


def test_a_body_that_is_not_the_titles_does_not_join_unrelated_titles(stream):
    quake = told("q", "云南漾濞发生地震")
    videos = [
        news("v0", "云南漾濞地震救援现场", WIRE_BODY),
        news("v1", "大熊猫宝宝学爬树憨态可掬", WIRE_BODY),
    ]
    stream.feed(quake + videos)
    assert stream.groups == ids([*quake, videos[0]])


@pytest.fixture
def two_quakes(stream):
    stream.feed(told("a", "四川泸定发生地震", count=4) + told("b", "四川芦山发生地震", count=8))
    return stream.home("a0"), stream.home("b0")


def grow(stream):
    """Enough news on both earthquakes that their events are co-clustered afresh."""
    stream.restart()
    stream.feed(
        told("c", "四川泸定发生地震", count=24, seed=1) + told("d", "四川芦山发生地震", count=24, seed=1)
    )


def test_a_merge_lasts_and_the_other_id_resolves(stream, two_quakes):
    small, large = two_quakes
    stream.feed([Merge((small, large))])
    grow(stream)
    assert list(stream.events) == [small]
    assert record(stream, large).id == small
    assert large in record(stream, small).merged_ids


def test_a_detached_article_does_not_return(stream, two_quakes):
    stream.feed([Detach(two_quakes[0], "a1")])
    assert stream.home("a1") is None
    grow(stream)
    assert stream.home("a0") == stream.home("c0") == two_quakes[0] != stream.home("a1")


def test_a_detached_articles_reprint_does_not_return_once_that_article_is_pruned(stream):
    body = f"云南漾濞发生地震。{''.join(sentence for _, its in QUAKE.values() for sentence in its)}"
    copies = [news(f"c{day}", "云南漾濞发生地震 震感强烈", body, day=day) for day in (0, 1)]
    stream.feed([*copies, *told("q", "云南漾濞发生地震", day=1)])
    assert stream.home("c1") == stream.home("q0")
    stream.feed([Detach(stream.home("q0"), "c0")])
    stream.feed([Prune((START + timedelta(hours=12)).timestamp())])
    stream.feed([Regroup()])
    assert stream.rows("SELECT id, copy_of FROM articles WHERE id LIKE 'c%'") == [("c1", None)]
    assert stream.home("c1") != stream.home("q0")


def test_a_name_lasts(stream, two_quakes):
    stream.feed([Rename(two_quakes[0], " 泸定地震 ")])
    grow(stream)
    assert record(stream, stream.home("c0")).title == "泸定地震"


def test_corrections_twice_are_corrections_once(stream, two_quakes):
    corrections = [Merge(two_quakes), Detach(two_quakes[1], "b1"), Rename(two_quakes[1], "四川地震")]
    stream.feed(corrections)
    before = sequence(stream)
    assert not stream.feed(corrections)
    assert sequence(stream) == before


def test_an_impossible_correction_is_kept_with_its_reason(stream, two_quakes):
    stream.feed([Merge((two_quakes[0], "nope")), Detach(two_quakes[0], "nobody"), Rename(two_quakes[0], " ")])
    reasons = [reason for (reason,) in stream.rows("SELECT reason FROM rejects ORDER BY rowid")]
    assert [reason[:18] for reason in reasons] == [
        "there is no event ",
        "there is no articl",
        "a title has 1 to 2",
    ]
    assert len(stream.events) == 2


def test_a_split_leaves_the_id_with_the_larger_part(stream, two_quakes):
    small, large = two_quakes
    membership.merge(stream.owner.db, large, small)  # as if it were our mistake
    stream.owner.catch_up(afresh=True)
    stream.feed(
        told("d", "四川芦山发生地震", count=40, seed=1) + told("c", "四川泸定发生地震", count=1, seed=1)
    )
    assert stream.home("b0") == small != stream.home("a0")
    assert record(stream, stream.home("a0")).split_from == small


def test_articles_and_corrections_that_arrive_during_a_clustering_are_not_lost(stream, two_quakes):
    owner = stream.owner
    owner.accept(told("c", "四川泸定发生地震", count=12, seed=1))
    stream.cluster(meanwhile=[*told("d", "四川芦山发生地震", count=2, seed=1), Merge(two_quakes)])
    owner.settle()
    assert list(stream.events) == [two_quakes[0]]
    assert len(stream.events[two_quakes[0]]) == 26


def test_a_corrected_article_moves_to_the_event_that_it_is_now_about(stream, two_quakes):
    stream.feed(
        [
            news(
                "x",
                "四川泸定发生地震 多地有震感",
                "四川泸定发生地震，震感明显。",
                url="https://example.com/x",
            )
        ]
    )
    assert stream.home("x") == two_quakes[0]
    fixed = news(
        "x", "四川芦山发生地震 多地有震感", "四川芦山发生地震，震感明显。", url="https://example.com/x"
    )
    assert stream.feed([fixed])["corrected"] == 1
    assert stream.home("x") == two_quakes[1]


def test_a_replay_cannot_undo_a_correction(stream):
    first, fixed = news("x", WIRE_TITLE, "一车坠河。"), news("x", WIRE_TITLE, "两车坠河。")
    assert stream.feed([first, fixed, first]) == {"added": 1, "corrected": 1, "known": 1}
    with closing(SqliteCatalog(stream.folder)) as catalog:
        assert [article.content for article in catalog.articles()] == ["两车坠河。"]
        assert hits_for(catalog, "一车", 5) == []


def test_another_article_under_a_taken_id_gets_a_stable_suffix(tmp_path):
    found = []
    for name in "ab":
        stream = Stream(tmp_path / name)
        stream.feed([news("1", WIRE_TITLE, WIRE_BODY), news("1", "大熊猫学爬树", "大熊猫宝宝学会爬树。")] * 2)
        found.append([article_id for (article_id,) in stream.rows("SELECT id FROM articles ORDER BY number")])
        stream.owner.close()
    assert found[0] == found[1]
    assert [article_id[:2] for article_id in found[0]] == ["1", "1~"]


def test_a_rebuild_keeps_events_reprints_and_waiting_reports_findable(stream, two_quakes):
    fire = told("f", "云南玉龙发生森林火灾", FIRE, 2)
    stream.feed([fire[0], news("w0", WIRE_TITLE, WIRE_BODY)])
    stream.owner.catch_up(afresh=True)
    stream.feed([fire[1], news("w1", WIRE_TITLE, WIRE_BODY), *told("c", "四川泸定发生地震", count=1, seed=1)])
    assert stream.home("c0") == two_quakes[0]
    assert stream.events[stream.home("f0")] == {"f0", "f1"}
    assert stream.rows("SELECT copy_of FROM articles WHERE id = 'w1'") == [("w0",)]


@pytest.mark.parametrize("seed", range(4))
def test_every_id_ever_shown_resolves_to_an_event_with_members(stream, seed):
    dice = random.Random(seed)
    items, shown = dice.sample(sample(), len(sample())), set()
    while items:
        batch, items = items[: (size := dice.randint(1, 15))], items[size:]
        events = stream.events
        if len(events) > 1:
            one, other = dice.sample(sorted(events), 2)
            victim, donor = dice.choice(sorted(events[one])), dice.choice(sample())
            article = msgspec.structs.replace(donor.article, id=victim, published_at=START + timedelta(seed))
            url = next(item.article.url for item in sample() if item.article.id == victim.split("~")[0])
            rewritten = msgspec.structs.replace(donor, article=msgspec.structs.replace(article, url=url))
            batch = [*batch, dice.choice([Merge((one, other)), Detach(one, victim), rewritten])]
        stream.feed(batch)
        shown |= set(stream.events)
        for event_id in shown:
            event = record(stream, event_id)
            assert event.copies == len(stream.events[event.id])
    strays = (
        "SELECT c.id FROM articles c JOIN articles o ON c.copy_of = o.id WHERE c.event_id IS NOT o.event_id"
    )
    assert stream.rows(strays) == []


def test_an_events_only_report_cannot_be_detached(stream):
    stream.feed([news("first", WIRE_TITLE, WIRE_BODY), news("second", WIRE_TITLE, WIRE_BODY)])
    assert stream.feed([Detach(stream.home("first"), "second")]) == {"refused": 1}
    assert stream.groups == [["first", "second"]]


def test_an_unlisted_error_page_served_many_times_is_no_event(stream):
    body = "系统正在升级维护，服务暂时无法使用。"
    body += "请稍候刷新浏览器，或者清除缓存之后重新登录账号，给您带来不便敬请谅解。"
    stream.feed(news(f"e{n}", "系统升级维护", body) for n in range(5))
    assert stream.rows("SELECT count(*) FROM articles WHERE copy_of NOT NULL") == [(4,)]
    assert stream.groups == []


def test_an_article_corrected_during_a_clustering_is_clustered_as_corrected(stream, two_quakes):
    stream.owner.accept([news("x", "地震快报", "四川泸定发生地震，震感明显。")])
    stream.cluster(meanwhile=[news("x", "地震快报", "四川芦山发生地震，震感明显。")])
    stream.owner.settle()
    assert stream.home("x") == two_quakes[1]


def test_an_event_whose_reports_are_all_corrected_away_is_not_left_empty(stream, two_quakes):
    stream.feed(news(f"f{n}", f"快报{n}", "云南玉龙发生森林火灾，扑火队员上山。") for n in range(2))
    fire = stream.home("f0")
    stream.feed(news(f"f{n}", f"快报{n}", "四川芦山发生地震，震感明显。") for n in range(2))
    assert record(stream, fire).id == two_quakes[1]


def test_one_shared_word_makes_no_event_however_quiet_the_stream(stream):
    chip = news("chip", "国产AI芯片开始量产", "晶圆厂的新生产线每月可以出货十万片。")
    stream.feed([chip, news("guide", "博物馆推出ＡＩ导览", "观众戴上耳机就能听到每件青铜器的故事。")])
    assert stream.groups == []


def test_a_reason_names_only_terms_that_other_reports_have(stream):
    stream.feed([news("a", "云南漾濞地震 熊猫受惊"), news("b", "云南漾濞地震 学校停课")])
    [(reason,)] = stream.rows("SELECT reason FROM articles WHERE id = 'a'")
    assert set(reason.removeprefix("shares ").split(", ")) == {"云南", "漾濞", "地震"}


def test_a_description_from_before_a_merge_is_not_shown_as_the_merged_event(stream, two_quakes):
    stream.owner.accept([Rename(event_id, "地震") for event_id in two_quakes])
    work = stream.owner.describer.describing()
    results = [job() for job in next(work)]
    stream.owner.accept([Merge(two_quakes)])
    advance(work, results)
    assert record(stream, two_quakes[1]).merged_ids == []
    stream.owner.settle()
    assert (record(stream, two_quakes[1]).merged_ids, record(stream, two_quakes[1]).copies) == (
        [two_quakes[1]],
        12,
    )


def test_few_cells_are_kept_and_the_events_do_not_depend_on_which(stream, tmp_path, monkeypatch):
    halves = sample()[::2], sample()[1::2]
    for half in halves:
        stream.feed(half)
    monkeypatch.setattr("indexer.sqlite.report_store.CELLS_KEPT", 3)
    forgetful = Stream(tmp_path / "forgetful")
    with forgetful.owner:
        for half in halves:
            forgetful.feed(half)
        assert forgetful.rows("SELECT count(*) FROM cells") == [(3,)]
        assert forgetful.events == stream.events


@pytest.mark.parametrize(("day", "is_read"), [(300, True), (400, False)])
def test_a_clustering_reads_no_group_that_is_too_old_to_be_joined(stream, day, is_read):
    stream.feed(told("old", "大理发生地震"))
    stream.owner.accept(told("new", "大理发生地震", day=day, seed=1, count=2))
    [job] = advance(stream.owner.clustering(), None)
    assert any(report.number <= 6 for report in job.reports) == is_read


def test_what_a_clustering_counted_is_saved_for_jobs_and_the_next_owner(stream):
    stream.feed(told("a", "大理发生地震"))
    [(reports, last)] = stream.rows("SELECT sum(follows IS NULL), max(number) FROM articles")
    counted_to, frequencies = load_frequencies(stream.owner.db)
    assert (counted_to, frequencies.reports) == (last, reports)
