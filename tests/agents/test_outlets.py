from contextlib import closing

import pytest

from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.outbox import last_sequence
from shimai.articles import derived_id
from tests.agents.news_stream import Stream, news
from tests.agents.test_tracking import WIRE_BODY, WIRE_TITLE

POST = "青川新建大桥今日通车，全长860米。"


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path)
    with closing(SqliteCatalog(stream.folder)) as stream.catalog:
        yield stream
    stream.owner.close()


def reprints(*sources):
    return [news(source, WIRE_TITLE, WIRE_BODY, source=source) for source in sources]


def outlets(stream):
    [event] = stream.catalog.events()
    return dict(event.top_outlets)


@pytest.mark.parametrize("order", [1, -1])
def test_each_site_that_carries_a_wire_story_is_an_outlet_though_it_keeps_the_dateline(stream, order):
    body = f"新华社北京4月25日电 {WIRE_BODY}"
    sites = ["新华网", "岭北日报", "朔风快报"]
    copies = [news(site, WIRE_TITLE, body, day=day, source=site) for day, site in enumerate(sites)]
    stream.feed(copies[::order])
    stream.feed([news(sites[1], WIRE_TITLE, f"{body}完。", day=1, source=sites[1])])
    expected = {"新华社": 1, "岭北日报": 1, "朔风快报": 1}
    assert outlets(stream) == expected
    stream.folder.knowledge.mkdir(exist_ok=True)
    stream.folder.outlets.write_text("望川日报, 望川网", "utf-8")
    stream.restart()
    stream.feed([])
    assert outlets(stream) == expected


def test_stored_articles_follow_the_users_table_there_and_back(stream):
    stream.feed(reprints("中新网", "chinanews.com", "岭北日报", "岭北网"))
    assert outlets(stream) == {"中国新闻网": 2, "岭北日报": 1, "岭北网": 1}

    stream.folder.knowledge.mkdir(exist_ok=True)
    stream.folder.outlets.write_text("岭北日报, 岭北网, 岭北发布", "utf-8")
    sequence = last_sequence(stream.owner.db)
    stream.restart()
    assert stream.rows("SELECT key FROM changes WHERE kind = 'article' AND sequence > ?", sequence) == [
        ("岭北网",)
    ]
    stream.feed([])
    assert outlets(stream) == {"中国新闻网": 2, "岭北日报": 2}
    stream.feed(reprints("岭北发布"))
    assert outlets(stream) == {"中国新闻网": 2, "岭北日报": 3}

    stream.folder.outlets.unlink()
    stream.restart()
    stream.feed([])
    assert outlets(stream) == {"中国新闻网": 2, "岭北日报": 1, "岭北网": 1, "岭北发布": 1}


def test_a_post_that_was_stored_under_its_device_gets_its_account(stream):
    stream.feed([news("7", "", POST, source="iPhone客户端")])
    post = news("7", "", POST, source="小米14", source_is_account=True)
    assert (stream.feed([post]), stream.feed([post])) == ({"corrected": 1}, {"known": 1})
    assert [article.outlet for article in stream.catalog.articles()] == ["小米14"]


def test_a_post_that_was_stored_without_its_fields_is_mended_and_not_doubled(stream):
    bare = news(derived_id("", "", "", POST), "", POST)
    stream.feed([bare])
    first, second = (
        news(n, "", POST, url=f"https://p.example/{n}", source="岭北日报", source_is_account=True)
        for n in "12"
    )
    assert stream.feed([first, second]) == {"corrected": 1, "added": 1}
    assert stream.feed([bare, first, second]) == {"known": 3}
    assert sorted((a.url[-1], a.outlet) for a in stream.catalog.articles()) == [
        ("1", "岭北日报"),
        ("2", "岭北日报"),
    ]
