"""Which article is which, which is the original, and when it appeared."""

import json
import random
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.china_time import CHINA
from shimai.commands import Regroup
from shimai.events.corrections import Detach
from tests.agents.desk import QUAKE
from tests.agents.driving import shimai, write_lines
from tests.agents.news_stream import START, Stream, news
from tests.agents.test_tracking import WIRE_BODY, WIRE_TITLE, told

CABBAGE = "今天市场上白菜每斤1.2元，萝卜每斤0.9元，供应充足。"
EDITED = CABBAGE.replace("1.2", "1.3")
SPINACH = "受降雪影响，菠菜涨到每斤4元，黄瓜到货减少。"
MIDNIGHT = datetime(2025, 3, 4, tzinfo=CHINA)
MORNING, NEXT_MORNING = MIDNIGHT + timedelta(hours=8), MIDNIGHT + timedelta(hours=32)
QUAKE_BODY = f"云南漾濞发生地震。{''.join(sentence for _, its in QUAKE.values() for sentence in its)}"


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path)
    with stream.owner, closing(SqliteCatalog(stream.folder)) as stream.catalog:
        yield stream


@pytest.mark.parametrize(
    ("its_id", "old", "new", "is_correction"),
    [
        ("1", (CABBAGE, MORNING, "u/1"), (SPINACH, NEXT_MORNING, "u/2"), False),
        ("1", (CABBAGE, MORNING, "u/1"), (EDITED, MORNING, "u/2"), False),
        ("1", (CABBAGE, MORNING, "u/1"), (EDITED, NEXT_MORNING, "u/1"), False),  # a daily column's one page
        ("1", (CABBAGE, MORNING, ""), (EDITED, NEXT_MORNING, ""), False),
        ("1", (CABBAGE, None, ""), (SPINACH, None, ""), False),
        ("1", (CABBAGE, MIDNIGHT, ""), (SPINACH, MIDNIGHT, ""), False),  # dates with no time of day
        ("1", (CABBAGE, MORNING, "u/1"), ("", MORNING, "u/1"), False),  # a crawl that missed the body
        ("4.98E+15", (CABBAGE, MORNING, ""), (EDITED, MORNING, ""), False),
        ("4981234567890120", (CABBAGE, MORNING, ""), (EDITED, MORNING, ""), False),
        ("4.98E+15", (CABBAGE, MORNING, "u/1"), (EDITED, MORNING, "u/1"), True),
        ("1", (CABBAGE, MORNING, "u/1"), (SPINACH, MORNING + timedelta(hours=1), "u/1"), True),
        ("1", (CABBAGE, MORNING, "u/1"), (SPINACH, MORNING, ""), False),
        ("1", (CABBAGE, None, ""), (EDITED, None, ""), False),  # two editions of a template, perhaps
        ("1", (CABBAGE, MORNING, ""), (EDITED, MORNING, ""), True),
        ("n-1042", (CABBAGE, MORNING, "u/n-1042?token=a"), (EDITED, MORNING, "u/n-1042?token=b"), True),
        ("n-1042", (CABBAGE, MORNING, "u/read?utm=a"), (CABBAGE, MORNING, "u/read?utm=b"), True),
        ("n-1042", (CABBAGE, MORNING, "u/read?page=1"), (EDITED, MORNING, "u/read?page=2"), False),
        ("tag:u,2025:1", (CABBAGE, MORNING, "u/1"), (EDITED, NEXT_MORNING, "u/1"), True),
        ("n-1042", (CABBAGE, None, ""), (SPINACH, None, ""), False),
        ("n-1042", (CABBAGE, MORNING, ""), (SPINACH, MORNING, ""), True),
        ("n-1042", (CABBAGE, None, ""), (EDITED, None, ""), True),
        ("n-1042", ("", None, ""), (SPINACH, None, ""), True),
    ],
)
@pytest.mark.parametrize("in_one_batch", [True, False])
def test_an_id_and_a_title_alone_replace_no_article(stream, its_id, old, new, is_correction, in_one_batch):
    both = [news(its_id, "今日菜价", text, published_at=date, url=url) for text, date, url in (old, new)]
    for batch in [both] if in_one_batch else zip(both):
        stream.owner.accept(batch)
    kept = sorted(article.content for article in stream.catalog.articles())
    assert kept == ([new[0]] if is_correction else sorted([old[0], new[0]]))
    assert stream.owner.accept(both) == {"known": 2}


@pytest.mark.parametrize("text", [CABBAGE, EDITED])
def test_two_publishers_articles_under_one_id_are_two(stream, text):
    both = [
        news("n-1", "今日菜价", CABBAGE, source="河北日报"),
        news("n-1", "今日菜价", text, source="湖南日报"),
    ]
    assert (stream.feed(both), stream.feed(both)) == ({"added": 2}, {"known": 2})


def test_a_date_with_no_time_of_day_does_not_take_the_credit(stream):
    stream.feed(
        news(its_id, WIRE_TITLE, WIRE_BODY, published_at=at)
        for its_id, at in (("a", MIDNIGHT), ("b", MORNING))
    )
    assert dict(stream.rows("SELECT id, copy_of FROM articles")) == {"a": "b", "b": None}


def test_two_days_of_a_column_with_the_same_row_number_are_two_articles(real_data, tmp_path):
    shimai("run", real_data / "cases" / "row-numbers-same-title.csv", "--data", tmp_path)
    assert len(shimai("articles", "--json", "--data", tmp_path).stdout.splitlines()) == 2


def test_a_file_that_is_run_again_with_its_date_field_named_is_mended(tmp_path):
    rows = [
        {
            "title": WIRE_TITLE,
            "content": WIRE_BODY,
            "何时": f"2025-03-0{day} 08:15",
            "何处": f"站点{day}",
            "url": f"u/{day}",
        }
        for day in "53"
    ]
    run = ("run", write_lines(tmp_path / "news.jsonl", [json.dumps(row).encode() for row in rows]), "--json")
    data = ("--data", tmp_path / "data")
    named = ("--field", "published_at=何时", "--field", "source=何处")
    assert json.loads(shimai(*run, *data).stdout)["undated"] == 2
    assert json.loads(shimai(*run, *data, *named).stdout)["corrected"] == 2
    for options in ((), named):
        assert json.loads(shimai(*run, *data, *options).stdout)["already_stored"] == 2

    first, second = map(json.loads, shimai("articles", "--json", *data).stdout.splitlines())
    assert (first["published_at"][:10], first["copy_of"], second["copy_of"]) == (
        "2025-03-03",
        None,
        first["id"],
    )
    [event] = map(json.loads, shimai("events", "--json", *data).stdout.splitlines())
    assert (event["first_at"][:10], event["last_at"][:10], event["is_dated"]) == (
        "2025-03-03",
        "2025-03-05",
        True,
    )


def test_a_missing_source_is_filled_in_and_a_correction_loses_neither_it_nor_the_date(stream):
    stream.feed([news("x", "今日菜价", CABBAGE)])
    assert stream.feed([news("x", "今日菜价", CABBAGE, source="岭北日报")]) == {"corrected": 1}
    stream.feed([news("x", "今日菜价", EDITED, published_at=None)])
    [article] = stream.catalog.articles()
    assert (article.content, article.outlet, article.published_at) == (EDITED, "岭北日报", START)


@pytest.mark.parametrize("seed", range(6))
def test_the_earliest_published_is_the_original_in_any_order_of_arrival(stream, seed):
    dice = random.Random(seed)
    copies = [news(f"c{n}", WIRE_TITLE, WIRE_BODY, day=n / 24, source=f"站点{n}") for n in range(5)]
    items = dice.sample([*copies, news("undated", WIRE_TITLE, WIRE_BODY, published_at=None)], 6)
    while items:
        stream.feed(items[: (size := dice.randint(1, 4))])
        items = items[size:]
    shown = {article.id: (article.copy_of, article.reason) for article in stream.catalog.articles()}
    original, reason = shown.pop("c0")
    assert (original, "reprint" in reason, set(shown.values())) == (None, False, {("c0", "reprint of c0")})
    [event] = stream.catalog.events()
    assert (event.reports, event.copies, event.timeline[0].outlet) == (1, 6, "站点0")


def test_the_credit_moves_on_when_the_original_is_rewritten_and_regrouping_mends_an_old_one(stream):
    stream.feed(news(f"c{n}", WIRE_TITLE, WIRE_BODY, day=n / 24, url=f"u/{n}") for n in (2, 0, 1))
    stream.feed([news("c0", WIRE_TITLE, SPINACH, url="u/0")])
    expected = {"c0": None, "c1": None, "c2": "c1"}
    assert dict(stream.rows("SELECT id, copy_of FROM articles")) == expected
    stream.rows("UPDATE articles SET copy_of = follows")  # as format 1 had it
    stream.feed([Regroup()])
    assert dict(stream.rows("SELECT id, copy_of FROM articles")) == expected


@pytest.mark.parametrize("detached", ["c0", "c1"])
@pytest.mark.parametrize("edited", ["c0", "c1"])
@pytest.mark.parametrize("body", [f"{QUAKE_BODY}（完）", "云南漾濞发生地震，居民跑到空旷地带避险。"])
def test_no_copy_of_a_detached_text_returns_when_one_is_edited(stream, detached, edited, body):
    title = "云南漾濞发生地震 震感强烈"
    stream.feed(
        [*(news(f"c{n}", title, QUAKE_BODY, url=f"u/c{n}") for n in range(3)), *told("q", "云南漾濞发生地震")]
    )
    assert stream.home("c2") == stream.home("q0")
    stream.feed([Detach(stream.home("q0"), detached)])
    assert stream.feed([news(edited, title, body, url=f"u/{edited}")])["corrected"] == 1
    stream.feed([Regroup()])
    assert stream.events[stream.home("q0")] == {f"q{n}" for n in range(6)}


def test_an_undated_article_lends_its_event_no_time(stream):
    stream.feed([news("clock", WIRE_TITLE, WIRE_BODY, day=-30)])
    quake = [
        (each.article.id, each.article.title, each.article.content) for each in told("q", "云南漾濞发生地震")
    ]
    stream.feed(news(*each, published_at=None) for each in quake[:-1])
    [event] = stream.catalog.events()
    assert not event.is_dated and {step.at for step in event.timeline} == {None}
    for command in (("events",), ("event", event.id), ("export", "events", "-o", "-")):
        assert "2025" not in shimai(*command, "--data", stream.folder.root).stdout

    stream.feed([news(*quake[-1])])
    [event] = stream.catalog.events()
    assert (event.copies, event.is_dated, event.first_at, event.last_at) == (6, True, START, START)
