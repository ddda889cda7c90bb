import re
from contextlib import closing

import msgspec
import pytest
from playwright.sync_api import expect

from indexer.sqlite.database import open_database
from indexer.sqlite.events import load_record, write_record
from shimai.events.records import Group
from shimai.folder import DataFolder
from tests.agents.driving import eventually
from tests.shimai_app.web.serving import MARKUP, serving

REFRESH_MILLISECONDS = 15_000


def test_from_the_board_to_an_event_to_a_query_to_its_articles(site, visit):
    page = visit(site)
    expect(page.locator(".lines .bars .bar").first).to_be_visible()
    page.locator(".lines h3", has_text="云龙").get_by_role("link").click()
    expect(page.locator(".curve .line")).to_be_visible()
    title = page.locator("h1").inner_text()
    page.get_by_text("篇转载").last.click()
    expect(page.locator(".reprints[open]").get_by_role("link").first).to_have_attribute(
        "href", re.compile("^https:")
    )

    page.locator(".queries a").first.click()
    best = page.locator(".result").first
    expect(best.locator("h2")).to_have_text(title)
    expect(best.locator("mark").first).to_be_visible()
    best.locator("summary").first.click()
    expect(best.locator(".article-text").first).to_contain_text("云龙")
    page.go_back()
    expect(page.locator("h1")).to_have_text(title)


def test_pinyin_completes_by_keyboard(site, visit):
    page = visit(site)
    expect(page.locator("h1")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.insert_text("yunlo")
    expect(page.locator("#suggestions li").first).to_contain_text("云龙")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("云龙")
    expect(page.locator(".result h2").first).to_contain_text("云龙")


def test_the_clock_and_the_filters_change_the_board_and_survive_a_reload(site, visit):
    page = visit(site)
    page.locator(".exact input").fill("2025-09-18T12:00")
    page.locator(".filters select").first.select_option("云南")
    expect(page.locator(".lines h3")).to_have_text([re.compile("景东"), re.compile("云龙")])
    page.reload()
    expect(page.locator(".caption")).to_contain_text("9月18日 12:59")
    page.get_by_label("筛选事件").fill("没有这件事")
    page.get_by_role("button", name="清除筛选").click()
    page.get_by_role("button", name="回到最新").click()
    expect(page.locator(".lines")).to_contain_text("清水河大桥")


def test_markup_stays_text_and_a_script_address_is_no_link(site, visit):
    for path in (f"/events/{site.event_of('bridge/0')}", "/search?q=清水河大桥", "/status"):
        page = visit(site, path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(script, img, [href^='javascript'])")).to_have_count(0)


@pytest.mark.parametrize(("locale", "heading"), [("zh-CN", "热点事件"), ("en-US", "Hotspots")])
def test_every_page_fits_a_phone_in_both_languages(site, visit, locale, heading):
    page = visit(site, locale=locale, viewport={"width": 360, "height": 740})
    expect(page.locator("h1")).to_have_text(heading)
    for path in ("/", f"/events/{site.event_of('sample-001')}", "/search?q=地震", "/status", "/docs"):
        page.goto(path)
        expect(page.locator("h1")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_tables_and_the_briefing_download(site, visit):
    def download(page, name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    board, event = visit(site), visit(site, f"/events/{site.event_of('sample-001')}")
    assert download(board, "Excel").startswith(b"PK")
    assert "清水河大桥" in download(board, "当日简报").decode()
    articles = download(event, "CSV").decode()
    assert "云龙" in articles
    assert "清水河大桥" not in articles


def test_an_unknown_event_and_a_fruitless_search_say_so(site, visit):
    expect(visit(site, "/events/nothing", expect_refusals=True).locator("h2")).to_have_text("找不到这个事件")
    expect(visit(site, "/search?q=zzzz").locator("h2")).to_have_text("没有找到文章")


def test_a_page_that_failed_to_load_recovers_by_itself(site, visit):
    page = visit(site, "/status", expect_refusals=True)
    page.route("**/api/board*", lambda route: route.abort(), times=1)
    page.get_by_role("link", name="热点").click()
    expect(page.locator("h2")).to_have_text(["页面没能加载"])
    page.clock.fast_forward(REFRESH_MILLISECONDS)
    expect(page.locator(".lines li").first).to_be_visible()


def test_an_analyst_renames_detaches_and_merges(own_site, visit):
    def event():
        return own_site.read(f"/events/{event_id}")["event"]

    event_id = own_site.event_of("bridge/0")
    copies = event()["copies"]
    page = visit(own_site, f"/events/{event_id}")
    page.get_by_role("button", name="改名").click()
    page.get_by_label("标题").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(MARKUP)

    page.locator(".article summary").first.click()
    page.get_by_role("button", name="移出事件").click()
    page.locator("dialog .primary").click()
    eventually(lambda: event()["copies"] == copies - 1)
    page.reload()
    expect(page.locator(".article")).to_have_count(copies - 1)

    [typhoon] = own_site.cards(text="台风")
    page.get_by_role("button", name="合并").click()
    page.get_by_label("查找事件").fill("台风")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.get_by_role("radio").check()
    page.locator("dialog .primary").click()
    eventually(lambda: typhoon["id"] in event()["merged_ids"])


def test_the_board_refreshes_folds_and_mutes_a_series_and_says_when_it_is_stale(copy_of_sample, visit):
    folder = copy_of_sample()
    with serving(folder) as site:
        page = visit(site, expect_refusals=True)
        cards = site.read("/board")["lines"]
        expect(page.locator(".lines li")).to_have_count(len(cards))
        with closing(open_database(DataFolder(folder))) as db:
            for line in cards[:2]:
                event = load_record(db, line["events"][0]["id"])
                write_record(db, msgspec.structs.replace(event, series=Group("daily", "每日通报")))
        page.clock.fast_forward(REFRESH_MILLISECONDS)
        expect(page.locator(".group")).to_contain_text("每日通报")
        expect(page.locator(".lines li")).to_have_count(len(cards) - 1)
        page.get_by_role("button", name="屏蔽").click()
        expect(page.locator(".lines li")).to_have_count(len(cards) - 2)
        page.get_by_role("button", name="恢复").click()
        expect(page.locator(".lines li")).to_have_count(len(cards) - 1)
    page.clock.fast_forward(REFRESH_MILLISECONDS)
    expect(page.get_by_role("alert")).to_contain_text("连不上服务器")
    expect(page.locator(".lines li")).to_have_count(len(cards) - 1)
