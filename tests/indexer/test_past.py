import msgspec
import pytest

from indexer.past import as_of, end_of_news, now_of
from indexer.querying import complete
from indexer.results import search_events
from indexer.sqlite.state_entries import CLOCK, write_entry
from shimai.analysis import Keyphrase
from shimai.events.records import KeyElement, LookAlike, Milestone, Query
from tests.indexer.newsroom import at, two_earthquakes


@pytest.fixture
def today(room, back_end):
    two_earthquakes(room)
    room.describe(
        "nepal",
        "尼泊尔地震遇难人数上升",
        [Query("尼泊尔 余震", 0.9, 0.8), Query("加德满都 7.8级", 0.9, 0.8)],
        top_outlets=[("远岚社", 2), ("朔风快报", 1), ("望川日报", 1)],
        keyphrases=[Keyphrase("余震", 1), Keyphrase("加德满都", 0.5)],
        key_elements=[KeyElement("尼泊尔", "place", 3), KeyElement("余震", "name", 1)],
        timeline=[
            Milestone(at(0), "n1", "尼泊尔发生7.8级地震", ""),
            Milestone(at(3), "n3", "遇难人数上升", ""),
        ],
        look_alikes=[LookAlike("yunnan", "鲁甸地震", ["加德满都"], ["鲁甸"])],
    )
    room.tell("quakes", "鲁甸地震", ["nepal", "yunnan"])
    back_end.publish()
    return back_end.catalog


def test_nothing_later_shows_however_it_is_asked_for(today):
    past = as_of(today, at(2.5))
    found = search_events(past, "地震 余震", 10)
    everything = [
        *(past.events(), past.stories(), past.event("nepal"), past.story("quakes"), list(past.articles())),
        *(found.groups, found.narrower, found.event, complete(past, "nb", 9), complete(past, "dz", 9)),
        *(past.story_article_ids("quakes"), past.tally(found.selection).outlets),
    ]
    said = msgspec.json.encode(everything).decode()
    assert "加德满都" in said
    assert [
        later for later in ("遇难", "余震", "鲁甸", "望川", "yunnan", "MH370", "n3") if later in said
    ] == []
    assert (past.event("yunnan"), past.article("n3")) == (None, None)


def test_an_event_is_counted_to_the_minute(today):
    before, after = (as_of(today, at(hours)).event("nepal") for hours in (1.99, 2))
    assert (before.reports, before.copies, before.outlets, before.last_at) == (1, 2, 1, at(1))
    assert (after.reports, after.copies, after.outlets, after.last_at) == (2, 3, 2, at(2))
    assert (before.title, before.queries) == ("尼泊尔发生7.8级地震", [Query("加德满都 7.8级")])
    assert before.key_elements == [KeyElement("尼泊尔", "place", 1)]


def test_what_had_ended_and_a_given_name_stay_as_they_are(room, back_end, today):
    assert as_of(today, at(48)).event("flight") == today.event("flight")
    room.name("nepal", "南亚专项")
    back_end.publish()
    assert as_of(today, at(1)).event("nepal").title == "南亚专项"
    room.name("nepal", "尼泊尔地震遇难人数上升")
    back_end.publish()
    assert (as_of(today, at(1)).event("nepal").title, as_of(today, at(1)).named()) == (
        "尼泊尔发生7.8级地震",
        [],
    )


def test_lone_articles_at_an_archive_s_end_are_news_and_can_be_left_behind(room, back_end, today):
    now = now_of(today)
    room.add("last", "傍晚的消息", hours=55)
    write_entry(room.db, CLOCK, now.timestamp())
    back_end.publish()
    assert (now_of(today), end_of_news(today)) == (now, at(55))
    assert as_of(today, at(54)).article("last") is None


def test_a_time_after_the_present_is_the_present(today):
    assert as_of(today, at(10**5)) is today
    assert now_of(as_of(today, at(1))) == at(1)
