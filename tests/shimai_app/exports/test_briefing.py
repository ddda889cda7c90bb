import pytest

from indexer.briefing import briefing_builder
from indexer.briefing.briefing_builder import Period, brief, period_of
from indexer.briefing.briefing_records import without
from indexer.scope import Scope
from indexer.sqlite.watch_store import change_watches
from shimai.events.records import Group, KeyElement
from shimai.search.watches import SaveWatch, Watch
from tests.indexer.newsroom import at

# Hour 0 is 14:00 on 25 April in China, so the 26th runs from hour 10 to hour 34.
THE_26TH = Period(at(10), at(33.999))
EVERYTHING = Scope()


@pytest.fixture
def three_days(room):
    def quake(article_id, title, hours, content="", **options):
        room.add(article_id, title, content, hours=hours, event="quake", names=["青岚县"], **options)

    quake("q1", "青岚县地震已致3人遇难", 9.9, "青岚县发生地震。")
    quake("q2", "青岚县地震致3人遇难！", 10)
    quake("q3", "青岚县地震已致12人遇难", 15, "据县政府通报，遇难人数上升。", outlet="望川日报")
    quake("q4", "青岚县地震区山体滑坡形成堰塞湖", 20)
    quake("q5", "青岚县地震区山体滑坡形成堰塞湖", 21, copy_of="q4")
    quake("q6", "青岚县地震已致40人遇难", 34)
    place = KeyElement("青岚县", "place", 5)
    room.quake = room.describe("quake", "青岚县地震已致40人遇难", key_elements=[place])
    room.add("b1", "朔风大桥通车", "全长九公里的朔风大桥今天通车。", hours=18, event="bridge")
    room.describe("bridge", "朔风大桥通车")
    room.add("s1", "春茶上市", hours=0, event="tea")
    room.add("t1", "望川市今日空气质量良", hours=19, event="air")
    room.describe("air", "空气质量", series=Group("daily", "空气质量日报"))
    room.tell("daily", "空气质量日报", ["air"], routine=True)
    room.add("x1", "远岚银行原行长被查", hours=22)
    room.add("x2", "本市菜价平稳", hours=22)
    room.add("x3", "望川隧道发生坍塌", hours=35)
    room.add("s2", "春茶涨价", hours=40, event="tea")
    room.describe("tea", "春茶上市")


def day(catalog, scope=EVERYTHING, period=THE_26TH):
    return brief(catalog, period, scope, "zh")


def leads(briefing):
    return {section.id: [item.lead.article_id for item in section.items] for section in briefing.sections}


def lines(item):
    return [(line.role, line.article_id) for line in item.lines]


def item_of(briefing, article_id):
    [item] = [item for item in briefing.items if item.lead.article_id == article_id]
    return item


def test_a_day_has_new_running_and_routine_events_and_lone_reports_and_nothing_later(three_days, catalog):
    briefing = day(catalog)
    assert leads(briefing) == {"new": ["b1"], "running": ["q3"], "lone": ["x1"], "routine": ["t1"]}
    assert briefing.highlights == ["quake", "bridge"]
    assert briefing.overview == "本期有 3 个事件的 6 篇文章，其中新发事件 2 个。"
    assert "40人" not in repr(briefing)


def test_a_running_event_gives_its_latest_toll_where_it_stood_and_what_else_changed(three_days, catalog):
    item = item_of(day(catalog), "q3")
    assert lines(item) == [("before", "q1"), ("development", "q4")]
    assert [line.source for line in (item.lead, *item.lines)] == [
        "望川日报 2025-04-26 05:00",
        "远岚社 2025-04-25 23:54",
        "远岚社 2025-04-26 10:00",
    ]
    assert item.facts == ["3 篇报道", "1 篇转载", "2 家媒体", "始于 2025-04-25"]
    assert (item.excerpt, item.week) == ("据县政府通报，遇难人数上升。", [0, 0, 0, 0, 0, 1, 4])


def test_a_period_is_exact_to_the_minute(room, catalog):
    for minute, title in {
        -1: "春茶上市",
        0: "大桥通车",
        30: "机场启用",
        31: "隧道贯通",
        90: "菜价平稳",
    }.items():
        room.add(title, title, hours=17.25 + minute / 60, event=title)
        room.describe(title, title)
    briefing = day(catalog, period=Period(at(17.25), at(17.75)))
    assert sorted(briefing.highlights) == sorted(["大桥通车", "机场启用"])
    assert briefing.period == "北京时间 2025-04-26 07:15 至 2025-04-26 07:45"


def test_a_period_ends_now_at_the_latest_and_starts_with_its_last_day(three_days, catalog):
    assert period_of(catalog, None, at(20)) == Period(at(10), at(20))
    assert period_of(catalog, at(1), at(999)) == Period(at(1), at(40))


def test_a_lone_report_that_is_dated_after_the_streams_end_is_not_listed(room, catalog):
    room.add("stray", "望川隧道发生坍塌", hours=900)
    room.add("x1", "远岚银行原行长被查", hours=22)
    assert leads(day(catalog, period=period_of(catalog, None, None))) == {"lone": ["x1"]}


@pytest.mark.parametrize(
    ("scope", "said", "expected"),
    [
        (Scope(place="青岚"), "地点“青岚”", {"running": ["q3"]}),
        (Scope(text="大桥"), "含“大桥”", {"new": ["b1"]}),
        (Scope(watch=Watch(name="远岚银行")), "关注“远岚银行”", {"lone": ["x1"]}),
        (Scope(muted=("daily",)), "不含“空气质量日报”", {"new": ["b1"], "running": ["q3"], "lone": ["x1"]}),
        (Scope(place="朔风", text="地震"), "地点“朔风”；含“地震”", {}),
    ],
)
def test_it_keeps_to_its_scope_and_says_what_that_is(three_days, catalog, scope, said, expected):
    briefing = day(catalog, scope)
    assert (briefing.scope, leads(briefing)) == (f"范围：{said}", expected)
    assert (briefing.overview == "这段时间没有可列出的报道。") == (not expected)


def test_under_a_watch_an_event_is_quoted_on_its_subject_and_a_mention_is_set_apart(room, catalog):
    for number in range(3):
        room.add(f"f{number}", "望川车展开幕", hours=12, event="fair")
    room.add("ours", "远岚电池在望川车展发布新品", hours=13, event="fair")
    room.add("m", "股市收盘", "大盘平稳。" * 40 + "远岚电池涨2%。", hours=14, event="market")
    room.add("early", "朔风大桥开工", "远岚电池出资。", hours=0, event="bridge")
    room.add("b", "朔风大桥通车", hours=15, event="bridge")
    for event_id in "fair", "market", "bridge":
        room.describe(event_id, event_id)
    briefing = day(catalog, Scope(watch=Watch(name="远岚电池")))
    assert leads(briefing) == {"new": ["ours"], "mentions": ["m"]}
    assert not item_of(briefing, "ours").lines
    assert item_of(briefing, "m").excerpt == "远岚电池涨2%。"


def test_a_saved_watch_brings_its_lone_reports_into_any_briefing_but_a_round_up_does_not_come(room, catalog):
    change_watches(room.db, SaveWatch(Watch(id="w1", name="远岚电池")))
    room.add("round-up", "早报：某厂发生爆炸；菜价平稳", hours=12)
    room.add("watched", "远岚电池发布新品", hours=12)
    [item] = day(catalog).items
    assert (item.lead.article_id, item.facts) == ("watched", ["关注“远岚电池”"])


@pytest.mark.parametrize(
    ("title", "names", "is_in_story", "is_background"),
    [
        ("青岚县化工厂爆炸", ["青岚县"], True, True),
        ("青岚县化工厂爆炸", ["青岚县"], False, False),
        ("望川市化工厂爆炸", ["望川市"], True, False),
        ("青岚县举办春茶节", ["青岚县"], True, False),
        ("时评：青岚县化工厂爆炸", ["青岚县"], True, False),
    ],
)
def test_background_is_news_of_the_same_story_that_the_report_itself_retells(
    room, catalog, title, names, is_in_story, is_background
):
    room.add("earlier", title, hours=0, event="blast", names=names)
    room.describe("blast", title)
    room.add("lone", "青岚县化工厂厂长被刑拘", "该厂昨天发生爆炸。", hours=12, names=["青岚县"])
    room.tell("story", "化工厂", ["blast"] if is_in_story else [], ["lone"])
    assert lines(item_of(day(catalog), "lone")) == [("before", "earlier")] * is_background


@pytest.fixture
def summit(room):
    titles = {
        "open": "望川峰会开幕",
        "meet": "朔风代表团在望川峰会期间会见各方",
        "sign": "望川峰会签署十项粮食协议",
        "stray": "远岚队夺得联赛冠军",
    }
    for event_id, title in titles.items():
        for number in range(3 if event_id == "open" else 1):
            room.add(f"{event_id}{number}", title, hours=12, event=event_id, phrases=[title[-4:]])
    events = {its: room.describe(its, title, story_id="summit") for its, title in titles.items()}
    return room.tell("summit", "望川峰会", titles), events


def test_a_story_holds_its_events_but_hides_none_that_is_about_something_else(summit, catalog):
    briefing = day(catalog)
    assert leads(briefing) == {"new": ["open0", "stray0"]}
    assert sorted(lines(briefing.items[0])) == [("related", "meet0"), ("related", "sign0")]


def test_a_given_name_is_in_every_line_about_its_event_or_story(summit, three_days, room, catalog):
    story, events = summit
    room.give_name(story, "峰会专题")
    room.give_name(events["sign"], "粮食")
    room.give_name(room.quake, "青岚震灾")
    briefing = day(catalog)
    names = {line.article_id: line.name for item in briefing.items for line in (item.lead, *item.lines)}
    assert {its: name for its, name in names.items() if name} == {
        **dict.fromkeys(["open0", "meet0", "stray0"], "峰会专题"),
        "sign0": "峰会专题 · 粮食",
        **dict.fromkeys(["q1", "q3", "q4"], "青岚震灾"),
        "t1": "空气质量日报",
    }


def test_lesser_events_get_a_line_and_the_least_a_count_unless_they_are_grave(room, catalog, monkeypatch):
    monkeypatch.setattr(briefing_builder, "MOST_FEATURED", 1)
    monkeypatch.setattr(briefing_builder, "MOST_MATTERS", 2)
    for number, title in enumerate(["某厂被罚", *(f"第{n}条" for n in range(5))]):
        for copy in range(3 if number else 1):
            room.add(f"a{number}-{copy}", title, hours=12, event=f"e{number}", outlet=f"报{copy}")
        room.describe(f"e{number}", title)
    briefing = day(catalog)
    [section] = briefing.sections
    assert [(item.id, item.featured) for item in section.items] == [
        ("e1", True),
        ("e2", False),
        ("e0", False),
    ]
    assert "另有 3 个" in section.note


def test_nothing_takes_the_place_of_what_is_left_out(three_days, catalog):
    briefing = day(catalog)
    before, development = item_of(briefing, "q3").lines
    kept = without(briefing, ["bridge", before.id])
    assert leads(kept) == {"running": ["q3"], "lone": ["x1"], "routine": ["t1"]}
    assert (kept.highlights, item_of(kept, "q3").lines) == (["quake"], [development])


def test_a_waking_event_leads_one_with_more_of_its_usual_news(room, catalog):
    for back in range(-6, 1):
        for number in range(5):
            hours = 24 * back + 12 + number
            room.add(f"u{back}-{number}", "案件开庭", hours=hours, event="usual", outlet=f"报{number}")
    room.add("w", "大桥开工", hours=-24 * 20, event="waking")
    for number in range(3):
        room.add(f"w{number}", "大桥通车", hours=12 + number, event="waking", outlet=f"报{number}")
    for event_id in "usual", "waking":
        room.describe(event_id, event_id)
    assert day(catalog).highlights == ["waking", "usual"]


@pytest.mark.parametrize(
    ("first", "reprints"), [("时评：大桥通车", 0), ("一桥飞架——大桥通车", 0), ("朔风：大桥通车", 2)]
)
def test_the_lead_is_no_commentary_or_feature_and_is_the_one_reprinted(room, catalog, first, reprints):
    room.add("first", first, hours=12, event="bridge")
    room.add("second", "望川：大桥通车", hours=13, event="bridge")
    for number in range(reprints):
        room.add(f"copy{number}", "望川：大桥通车", hours=14, event="bridge", copy_of="second")
    room.describe("bridge", "大桥通车")
    assert leads(day(catalog)) == {"new": ["second"]}


def test_both_languages_have_the_same_words():
    words = briefing_builder._wording()
    assert words["zh"].keys() == words["en"].keys()
