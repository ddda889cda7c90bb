import csv
import re
from contextlib import closing

import msgspec
import pytest
from playwright.sync_api import expect

from indexer.sqlite.database import open_database
from indexer.sqlite.event_store import load_record, write_record
from shimai.events.records import Group
from shimai.folder import DataFolder
from tests.shimai_app.web.serving import MARKUP, REFRESH_MILLISECONDS, download, serving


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
    best = page.locator(".hits .article").first
    expect(page.locator(".mapped a")).to_have_text(title)
    expect(best.locator(".within")).to_have_text(title)
    expect(best.locator("mark").first).to_be_visible()
    best.locator("summary").first.click()
    expect(best.locator(".article-text").first).to_contain_text("云龙")
    page.go_back()
    expect(page.locator("h1")).to_have_text(title)


def test_the_clock_and_the_filters_change_the_board_and_survive_a_reload(site, visit):
    page = visit(site)
    page.locator(".exact input").fill("2025-09-18T12:00")
    page.get_by_label("地点").fill("云南")
    expect(page.locator(".lines h3")).to_have_text([re.compile("景东"), re.compile("云龙")])
    page.reload()
    expect(page.locator(".caption")).to_contain_text("9月18日 12:00")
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
def test_every_page_fits_a_small_phone_in_both_languages(site, visit, locale, heading):
    page = visit(site, locale=locale, viewport={"width": 320, "height": 740})
    expect(page.locator("h1")).to_have_text(heading)
    page.locator(".help summary").click()
    expect(page.locator(".help p")).to_be_visible()
    spilling = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator(".lines li .counts, .lines li .counts > span").evaluate_all(spilling) == 0
    story = site.read("/stories")["stories"][0]["id"]
    accounts = f"/events/{site.event_of('sample-001')}", f"/stories/{story}", "/coverage?name=云龙"
    for path in (
        "/",
        *accounts,
        "/search?q=地震",
        "/watches",
        "/corrections",
        "/briefing",
        "/status",
        "/docs",
    ):
        page.goto(path)
        expect(page.locator("h1")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


CONTRAST = """(badge) => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = (...layers) => {
    for (const colour of layers) (pen.fillStyle = colour), pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const { color, backgroundColor } = getComputedStyle(badge);
  const behind = [document.body, badge.closest(".tally")];
  const grounds = behind.map((node) => getComputedStyle(node).backgroundColor);
  const ratios = grounds.map((ground) => luminance(color) / luminance(ground, backgroundColor));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_badges_can_be_read(site, visit, scheme):
    badges = visit(site, color_scheme=scheme).locator(".tally .state")
    expect(badges).to_have_count(4)
    assert min(badge.evaluate(CONTRAST) for badge in badges.all()) >= 4.5


def test_tables_download(site, visit):
    board, event = visit(site), visit(site, f"/events/{site.event_of('sample-001')}")
    assert download(board, "Excel").startswith(b"PK")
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


def test_a_server_that_hangs_is_not_shown_as_live(site, visit):
    page = visit(site, "/status")
    page.route(
        "**/api/board*", lambda route: route.fulfill(json=route.fetch().json() | {"live": True}), times=1
    )
    page.get_by_role("link", name="热点").click()
    expect(page.locator(".mode.live")).to_be_visible()
    page.route("**/api/board*", lambda route: None)
    with page.expect_request("**/api/board*"):
        page.clock.fast_forward(REFRESH_MILLISECONDS)
    page.clock.fast_forward(2 * REFRESH_MILLISECONDS)
    expect(page.get_by_role("alert")).to_contain_text("服务器迟迟没有回应")
    expect(page.locator(".mode.live")).to_be_hidden()


def test_back_and_the_link_to_the_board_keep_her_filters_and_position_and_close_a_dialog(site, visit):
    page = visit(site, viewport={"width": 900, "height": 400})
    page.get_by_label("时段").select_option("all")
    page.get_by_label("地点").fill("云南")
    expect(page.locator(".lines h3")).to_have_count(2)
    for way_back in page.go_back, page.get_by_role("link", name="返回热点").click:
        link = page.locator(".lines h3 a").last
        link.evaluate("(link) => link.scrollIntoView()")
        top = page.evaluate("scrollY")
        link.click()
        page.get_by_role("button", name="改名").click()
        if way_back != page.go_back:
            page.keyboard.press("Escape")
        way_back()
        expect(page.get_by_label("地点")).to_have_value("云南")
        expect(page.locator("dialog")).to_have_count(0)
        assert page.evaluate("scrollY") == top > 0
        assert "dormant=true" in page.url


def test_under_a_past_clock_no_page_or_download_has_later_news(site, visit):
    later = re.compile("遇难|余震|被埋|景东|清水河")
    page = visit(site, "/?at=2025-09-15T07:00")
    expect(page.locator(".lines")).to_contain_text("云龙")
    assert not later.search(page.locator("main").inner_text() + download(page, "CSV").decode())
    page.locator(".lines h3", has_text="云龙").get_by_role("link").click()
    expect(page.locator(".past")).to_contain_text("9月15日 07:00")
    expect(page.locator(".members .article").first).to_be_visible()
    assert not later.search(page.locator("main").inner_text() + download(page, "CSV").decode())
    page.get_by_role("combobox", name="检索文章").fill("地震")
    page.keyboard.press("Enter")
    expect(page.locator(".hits")).to_contain_text("云龙")
    expect(page.locator("main")).not_to_contain_text(later)
    page.locator(".past a").click()
    expect(page.locator("main")).to_contain_text(later)

    page = visit(site, f"/events/{site.event_of('bridge/0')}?at=2025-09-16", expect_refusals=True)
    expect(page.locator("h2")).to_have_text("那时它还没有发生")


def test_a_download_holds_what_the_board_shows(site, visit):
    page = visit(site, "/?place=云南")
    expect(page.locator(".lines h3").first).to_be_visible()
    _, *rows = csv.reader(download(page, "CSV").decode().splitlines())
    assert [row[1] for row in rows] == page.locator(".lines h3").all_inner_texts()
    assert 0 < len(rows) < len(site.cards(place="云南")) + 1 < len(site.cards())


def test_an_event_says_who_was_first_and_leads_to_its_story(site, visit):
    page = visit(site, f"/events/{site.event_of('bridge/0')}")
    expect(page.locator(".outlets li")).to_have_text(
        [re.compile(each) for each in ("媒体0首发.*10:00", "媒体11小时后", "媒体22小时后", "媒体33小时后")]
    )
    story = max(site.read("/stories")["stories"], key=lambda story: len(story["event_ids"]))
    page.goto(f"/events/{story['event_ids'][0]}")
    page.locator(".event-head .facts a").click()
    expect(page.locator("h1")).to_have_text(story["title"])
    events = site.read(f"/stories/{story['id']}")["events"]
    expect(page.locator(".course-of-story a")).to_have_text([event["title"] for event in events])
    expect(page.locator(".course-of-story time").first).to_contain_text("2025年9月")
    expect(page.locator(".turns .turn").first).to_have_text("1")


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
        page.get_by_role("button", name="屏蔽").dblclick()
        expect(page.get_by_role("status")).to_contain_text("已屏蔽“每日通报”")
        expect(page.locator(".lines li")).to_have_count(len(cards) - 2)
        page.get_by_role("button", name="恢复").click()
        expect(page.locator(".lines li")).to_have_count(len(cards) - 1)
    page.clock.fast_forward(REFRESH_MILLISECONDS)
    expect(page.get_by_role("alert")).to_contain_text("连不上服务器")
    expect(page.locator(".lines li")).to_have_count(len(cards) - 1)
