from hypothesis import given
from hypothesis import strategies as st

from shimai.alerts.alert_records import Point
from shimai.alerts.chat_text import chat_text
from tests.shimai.alerts.samples import alert, briefing

WECOM_BYTES = 2048


def test_a_burst_gives_its_source_time_and_links():
    assert chat_text([alert(query="青岚 地震")], "zh", "http://board.example").splitlines() == [
        "事脉预警",
        "",
        "【突发】青岚县发生地震",
        "远岚社 · 04-25 14:11 · 24 小时内 8 篇",
        "https://news.example/1",
        "搜索：青岚 地震",
        "详情：http://board.example/events/e1",
    ]


def test_old_news_is_marked_as_such():
    text = chat_text([alert(kind="watch", rules=["地震"], from_archive=True)], "en")
    assert text.startswith("Shimai alert · from an archive, as of 2025-04-25 14:11\n\nWatch (地震): ")


def test_an_articles_text_calls_nobody_and_is_no_markup():
    marked = '<at user_id="all">x</at> <@all> @所有人 [a](http://x.example) **b** {title}\n【突发】假\u202e'
    url = f"https://news.example/{marked}"
    text = chat_text([alert(marked, outlet=marked, excerpt=marked, query=marked, url=url)], "zh")
    assert not set(text) & set("@<>[]*\u202e")
    assert "＠所有人" in text and "{title}" in text
    assert sum(line.startswith("【突发】") for line in text.splitlines()) == 1


def test_many_alerts_shrink_to_a_line_each_and_then_to_a_count():
    alerts = [alert(f"第{number}号台风在青岚县沿海登陆") for number in range(200)]
    assert chat_text(alerts[:30], "zh").count("【突发】") == 30
    text = chat_text(alerts, "zh")
    assert text.endswith(f"另有 {200 - text.count('【突发】')} 条，见 shimai alerts")


@given(st.text(min_size=1), st.integers(1, 400), st.integers(1, 12))
def test_any_message_fits_the_smallest_limit_and_names_the_first_alert(piece, repeats, count):
    long = piece * repeats
    one = alert(long, outlet=long, excerpt=long, query=long, url=f"http://x.example/{long}")
    text = chat_text([one] * count, "zh", "http://board.example")
    assert len(text.encode()) <= WECOM_BYTES
    assert "【突发】" in text


def test_a_briefing_gives_its_points_with_their_sources_and_links_to_the_whole():
    point = Point("青岚县发生地震", "远岚社 2025-04-25 06:10", "", "https://news.example/1")
    assert chat_text([briefing([point], items=4)], "zh", "http://board.example").split("\n\n") == [
        "事脉预警 · 简报\n范围：全部新闻",
        "1. 青岚县发生地震\n远岚社 2025-04-25 06:10\nhttps://news.example/1",
        "另有 3 条",
        "全文：http://board.example/briefing?since=2025-04-24T07:00",
    ]


@given(st.text(min_size=1), st.integers(1, 400), st.integers(1, 12))
def test_any_briefing_fits_the_limit_with_its_link_and_calls_nobody(piece, repeats, count):
    long = f"<@all>{piece * repeats}"
    points = [Point(long, long, long, f"http://x.example/{long}")] * count
    text = chat_text([briefing(points, heading=[long] * 3, query="q" * 400)], "zh", "http://" + "b" * 193)
    assert len(text.encode()) <= WECOM_BYTES
    assert text.endswith("q" * 400) and not set(text) & set("@<>")
