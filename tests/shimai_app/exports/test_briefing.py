import pytest
from selectolax.lexbor import LexborHTMLParser

from shimai.events.records import Group
from shimai.links import web_link
from shimai_app.exports import briefing
from shimai_app.exports.briefing import brief
from shimai_app.exports.downloads import day_briefing
from shimai_app.exports.wording import wording
from tests.indexer.newsroom import at

# Hour 0 is 14:00 on 25 April in China, so the 26th runs from hour 10 to hour 34.
END_OF_26TH = at(33.999)


@pytest.fixture
def three_days(room):
    def quake(article_id, title, hours, content="", **options):
        room.add(article_id, title, content, hours=hours, event="quake", **options)

    quake("q1", "青岚县地震已致3人遇难", 9.9, "青岚县发生地震。")
    quake("q2", "青岚县地震已致3人遇难！", 10, phrases=["青岚县", "堰塞湖"])
    quake("q3", "青岚县地震已致12人遇难", 15, "据县政府通报，遇难人数上升。", outlet="望川日报")
    quake("q4", "山体滑坡形成堰塞湖", 20, phrases=["青岚县", "堰塞湖"])
    quake("q5", "山体滑坡形成堰塞湖", 21, copy_of="q4")
    quake("q6", "青岚县地震已致40人遇难", 34)
    room.describe("quake", "青岚县地震已致40人遇难")
    room.add("b1", "朔风大桥通车", "全长九公里的朔风大桥今天通车。", hours=18, event="bridge")
    room.describe("bridge", "朔风大桥通车")
    room.add("s1", "春茶上市", hours=0, event="tea")
    room.add("s2", "春茶涨价", hours=40, event="tea")
    room.describe("tea", "春茶上市")
    room.add("t1", "望川市今日空气质量良", hours=19, event="air")
    room.describe("air", "空气质量", series=Group("air", "空气质量日报"))


def page_of(catalog, language="zh", end=END_OF_26TH):
    return LexborHTMLParser(b"".join(day_briefing(catalog, end, language).chunks).decode())


def test_the_day_is_chinas_and_events_are_new_running_or_routine(three_days, catalog):
    day = brief(catalog, END_OF_26TH)
    assert [entry.event_id for entry in day.new.featured] == ["bridge"]
    assert [entry.event_id for entry in day.running.featured] == ["quake"]
    assert [entry.event_id for entry in day.routine.listed] == ["air"]
    assert (len(day.articles_by_hour), sum(day.articles_by_hour), day.articles_day_before) == (24, 6, 2)


def test_a_running_event_shows_what_changed_and_not_what_was_repeated(three_days, catalog):
    [entry] = brief(catalog, END_OF_26TH).running.featured
    assert entry.before.id == "q1"
    assert [article.id for article in entry.developments] == ["q3", "q4"]
    assert entry.phrases == ["堰塞湖"]
    assert (entry.reports, entry.reprints, entry.reports_day_before, entry.reports_in_all) == (3, 1, 1, 4)


@pytest.mark.parametrize(
    ("language", "date"), [("zh", "2025年4月26日 星期六"), ("en", "Saturday 26 April 2025")]
)
def test_each_change_has_its_source_and_time_and_nothing_later_shows(three_days, catalog, language, date):
    page = page_of(catalog, language)
    lines = [" ".join(item.text().split()) for item in page.css("#running .timeline li")]
    assert page.css_first("h1").text() == date
    assert lines[1].startswith("05:00 青岚县地震已致12人遇难 望川日报")
    assert "全长九公里" in page.css_first("#new .summary").text()
    assert "40人" not in page.html


def test_a_day_without_news_says_so(catalog):
    assert page_of(catalog).css_first(".empty").text() == "这一天没有事件的报道。"


def test_lesser_events_get_a_line_and_the_least_a_count(room, catalog, monkeypatch):
    monkeypatch.setattr(briefing, "MOST_LISTED", 2)
    for number in range(10):
        room.add(f"a{number}", f"第{number}条", hours=12, event=f"e{number}")
        room.describe(f"e{number}", f"第{number}条")
    page = page_of(catalog)
    assert (len(page.css("#new article")), len(page.css("#new .lines li"))) == (5, 2)
    assert "另有 3 个" in page.css_first("#new .note").text()


def test_text_stays_text_and_only_web_addresses_are_links(room, catalog):
    marked = '<script>x()</script><img src="/x">{{ 1 }}'
    urls = {"甲乙丙丁": "javascript:x()", "子丑寅卯": 'https://news.example/"onclick="x()'}
    for title, url in urls.items():
        text = title * 30 + "".join(chr(ord(title[0]) + step) for step in range(30)) + marked
        fields = {"url": url, "published_at": None}
        room.add(title, text, marked, hours=12, event="e", outlet=marked, phrases=[marked], fields=fields)
    room.describe("e", marked)
    page = page_of(catalog)
    assert page.css_first("h3").text() == marked
    assert [node.text() for node in page.css(".when")] == ["时间不详"] * 2
    assert not page.css("script, [src], link, [onclick]")
    assert [link.attributes["href"] for link in page.css("a")] == [urls["子丑寅卯"]]
    assert "url(" not in page.html and "@import" not in page.html


@pytest.mark.parametrize(
    "url", ["", " javascript:x", "data:text/html,x", "//a.example", "http:x", "httpſ://a"]
)
def test_other_addresses_are_no_links(url):
    assert web_link(url) is None


def test_both_languages_have_the_same_words():
    def keys(table):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}

    assert keys(wording("zh")) == keys(wording("en"))


def test_a_waking_event_leads_one_with_more_of_its_usual_news(room, catalog):
    for day in range(-6, 1):
        for number in range(5):
            hours = 24 * day + 12 + number
            room.add(f"u{day}-{number}", "案件开庭", hours=hours, event="usual", outlet=f"报{number}")
    room.add("w", "大桥开工", hours=-24 * 20, event="waking")
    for number in range(3):
        room.add(f"w{number}", "大桥垮塌", hours=12 + number, event="waking", outlet=f"报{number}")
    for event_id in "usual", "waking":
        room.describe(event_id, event_id)
    assert [entry.event_id for entry in brief(catalog, END_OF_26TH).highlights] == ["waking", "usual"]


@pytest.mark.parametrize(("first", "reprints"), [("时评：大桥通车", 0), ("朔风：大桥通车", 2)])
def test_the_main_report_is_no_commentary_and_is_the_one_reprinted(room, catalog, first, reprints):
    room.add("first", first, hours=12, event="bridge")
    room.add("second", "望川：大桥通车", hours=13, event="bridge")
    for number in range(reprints):
        room.add(f"copy{number}", "望川：大桥通车", hours=14, event="bridge", copy_of="second")
    room.describe("bridge", "大桥通车")
    assert brief(catalog, END_OF_26TH).highlights[0].main.id == "second"
