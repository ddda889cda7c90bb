"""Stories in the API and on the page, served with no owner, so that they stay as they were set."""

import re
from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from shimai_app.web.api.event_routes import NEIGHBOURS_SHOWN
from tests.agents.desk import START
from tests.shimai_app.telling import CITY_TALLIES, TALLIES, Told
from tests.shimai_app.web.serving import MARKUP, reading

LONG_DAYS = 2 * NEIGHBOURS_SHOWN + 4


def day(number):
    return (START + timedelta(days=number)).isoformat()


def ids(cards):
    return [card["id"] for card in cards]


@pytest.fixture(scope="module")
def site(told):
    with reading(told.folder) as site:
        yield site


@pytest.fixture(scope="module")
def long_site(tmp_path_factory):
    """One more story, of an event a day, whose every title is markup."""
    told = Told(tmp_path_factory.mktemp("long"))
    with closing(told.db):
        texts = [(f"谈判 {MARKUP}", "双方继续谈判。")] * 2
        told.tell([told.file(f"round{number}", texts, day=number)[0] for number in range(LONG_DAYS)])
        told.describe()
    with reading(told.folder) as site:
        yield site


def test_stories_are_listed_by_heat_a_page_at_a_time(site, told):
    listed = site.read("/stories")
    assert [(card["id"], card["routine"], card["event_ids"]) for card in listed["stories"]] == [
        (TALLIES.id, True, ["tally39", "tally40"]),
        (told.quakes, False, ["dali", "between", "puer"]),
    ]
    for offset, expected in enumerate([[TALLIES.id], [told.quakes], []]):
        page = site.read("/stories", offset=offset, limit=1)
        assert (page["total"], ids(page["stories"])) == (2, expected)


def test_a_story_gives_its_events_in_time_order_under_any_of_its_ids(site, told):
    detail = site.read(f"/stories/{told.quakes}")
    assert ids(detail["events"]) == ["dali", "between", "puer"]
    assert {card["story_id"] for card in detail["events"]} == {told.quakes}
    assert sum(period["copies"] for period in detail["periods"]) == detail["story"]["copies"] == 41
    assert site.read(f"/stories/{told.merged}") == detail


def test_with_the_clock_moved_back_what_had_not_begun_is_left_out(site, told):
    [card] = site.read("/stories", at=day(11))["stories"]
    assert (card["id"], card["reports"]) == (told.quakes, 26)
    assert ids(site.read(f"/stories/{told.quakes}", at=day(11))["events"]) == ["dali", "between"]
    assert ids(site.read("/events/dali", at=day(11))["story"]["events"]) == ["dali", "between"]
    assert site.get(f"/api/stories/{told.quakes}", params={"at": day(-1)}).json()["kind"] == "not_begun"


def test_a_storys_articles_are_paged_and_its_lone_ones_can_be_had_alone(site, told):
    def page(**parameters):
        found = site.read(f"/stories/{told.merged}/articles", **parameters)
        return found["total"], [
            (report["article"]["id"], report["article"]["event_id"], ids(report["reprints"]))
            for report in found["reports"]
        ]

    lone = [(told.essay, None, [told.reprint]), (told.letter, None, [])]
    assert page(lone=True) == (3, lone)
    assert page(lone=True, offset=1, limit=1) == (3, lone[1:])
    assert page(limit=4) == (41, [*lone, ("a36", "puer", [])])
    assert page(offset=40) == (41, [("a1", "dali", [])])
    assert site.read("/article", id=told.essay)["story_id"] == told.quakes


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/stories/nothing", 404, "no story 'nothing'"),
        ("/stories/nothing/articles", 404, "no story 'nothing'"),
        ("/stories/tally39", 404, "an event, which is in the story tallies"),
        ("/stories?limit=0", 400, "limit: "),
    ],
)
def test_a_bad_request_is_told_the_cause(site, path, status, cause):
    response = site.get(f"/api{path}")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_the_board_folds_a_series_always_and_other_stories_when_asked(site, told):
    def folds(**parameters):
        lines = site.read("/board", dormant=True, **parameters)["lines"]
        return [(line["kind"], line["group"]["id"], ids(line["events"])) for line in lines if line["group"]]

    series = ("series", TALLIES.id, ["tally40", "tally39"])
    quakes = ("story", told.quakes, ["puer", "between", "dali"])
    assert folds() == [series]
    assert folds(by_story=True) == [series, quakes]
    assert folds(by_story=True, mute=TALLIES.id) == folds(by_story=True, mute=CITY_TALLIES.id) == [quakes]


def test_an_event_comes_with_the_stretch_of_its_story_that_it_lies_in(long_site):
    def stretch(number):
        story = long_site.read(f"/events/round{number}")["story"]
        return story["earlier"], ids(story["events"]), story["later"]

    rounds = [f"round{number}" for number in range(LONG_DAYS)]
    assert stretch(0) == (0, rounds[: NEIGHBOURS_SHOWN + 1], NEIGHBOURS_SHOWN + 3)
    assert stretch(NEIGHBOURS_SHOWN + 1) == (1, rounds[1:-2], 2)
    assert long_site.read("/events/xichang")["story"] is None


def test_the_page_folds_by_story_and_leads_from_an_event_to_its_storys_others(site, told, visit):
    title = site.read(f"/stories/{told.quakes}")["story"]["title"]
    page = visit(site, "/?dormant=true&by_story=false")
    expect(page.locator(".lines li")).to_have_count(6)
    expect(page.get_by_label("按专题归并")).not_to_be_checked()
    page.get_by_label("按专题归并").check()
    expect(page.locator(".lines li")).to_have_count(4)
    page.locator(".group summary", has_text=f"专题{title}").click()
    page.get_by_role("link", name="灾损评估").click()

    expect(page.get_by_role("heading", name=f"专题：{title}")).to_be_visible()
    expect(page.locator(".excerpt li")).to_have_text([re.compile(word) for word in ("大理", "灾损", "普洱")])
    expect(page.locator(".excerpt [aria-current]")).to_contain_text("灾损评估")
    page.locator(".excerpt").get_by_role("link", name="普洱").click()
    expect(page.locator("h1")).to_contain_text("普洱")

    page.goto("/events/tally40")
    expect(page.get_by_role("heading", name=f"例行系列：{TALLIES.title}")).to_be_visible()
    page.goto("/events/xichang")
    expect(page.locator("h1")).to_contain_text("西昌")
    expect(page.locator(".excerpt")).to_have_count(0)


def test_a_long_story_counts_the_rest_stays_text_and_fits_a_phone(long_site, visit):
    path = f"/events/round{NEIGHBOURS_SHOWN + 1}"
    page = visit(long_site, path, locale="en-US", viewport={"width": 360, "height": 740})
    expect(page.locator(".course .footnote")).to_have_text(["1 earlier event", "2 later events"])
    expect(page.locator(".excerpt a").first).to_contain_text("<script>")
    expect(page.locator("main :is(script, img)")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
