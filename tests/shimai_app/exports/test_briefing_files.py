"""Each format, read back by a parser of its own, and the HTTP API."""

from io import BytesIO

import docx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from indexer.briefing.briefing_records import MOST_BYTES, Briefing, BriefingItem, BriefingSection, Quote
from shimai.links import web_link
from shimai_app.exports.downloads import briefing_file
from shimai_app.exports.export_tables import wording
from tests.indexer.newsroom import at, two_earthquakes
from tests.shimai_app.web.serving import reading

FORMS = ["html", "md", "docx"]
OWN_TAGS = {"html", "head", "body", "h1", "h2", "h3", "p", "ol", "ul", "li", "a", "br", "hr", "blockquote"}
MARKED = '<script>x()</script><img src="/x">{{ 1 }} ![a](b) **c** `d` &amp; \\'


def saying(text, link=None):
    """A briefing with that text wherever an article's or a reader's can stand."""
    lead, line = (
        Quote(
            id=role,
            role=role,
            label="此前",
            name="",
            headline=text,
            source=text,
            mention=text,
            link=link,
            article_id="a",
            event_id=None,
            published_at=None,
        )
        for role in ("lead", "before")
    )
    item = BriefingItem(
        id="lead", story_id=None, featured=True, lead=lead, excerpt=text, facts=[], lines=[line]
    )
    worded = ("query", "title", "dates", "period", "overview", "week_title", "highlights_title", "method")
    return Briefing(
        language="zh",
        since=at(0),
        until=at(1),
        scope=text,
        highlights=["lead"],
        sections=[BriefingSection(id="new", title="字", items=[item], note="")],
        **dict.fromkeys(worded, "字"),
    )


def read_back(form, content):
    """Its text and its links."""
    if form == "docx":
        paragraphs = docx.Document(BytesIO(content)).paragraphs
        return "\n".join(p.text for p in paragraphs), {link.url for p in paragraphs for link in p.hyperlinks}
    html = content.decode()
    page = LexborHTMLParser(
        MarkdownIt().enable(["table", "strikethrough"]).render(html) if form == "md" else html
    )
    assert not page.css("script, [src], link, [onclick]")
    assert form == "html" or {node.tag for node in page.css("*")} <= OWN_TAGS
    links = {link.attributes["href"] for link in page.css("a")}
    return page.body.text(), {link for link in links if not link.startswith("#")}


def written(briefing, form):
    return read_back(form, b"".join(briefing_file(briefing, form).chunks))


@pytest.mark.parametrize("form", FORMS)
def test_text_stays_text(form):
    text, links = written(saying(MARKED, "javascript:x()"), form)
    assert (text.count(MARKED), links) == (10, set())


@given(st.lists(st.sampled_from([*"\\`*_[]()<>&#|~!-+=.:/ \n1a字", "amp;", "    "]), min_size=1).map("".join))
@example("1. 字")
@example("字 #")
def test_any_text_reads_the_same_in_markdown(text):
    text = f"{text}字{text}"
    assert written(saying(text), "md")[0].count(" ".join(text.split())) >= 10


def test_word_takes_characters_that_xml_does_not():
    odd = "甲" + "".join(map(chr, [*range(0x20), 0xFFFE, 0xFFFF])) + "乙"
    assert "甲 乙" in written(saying(odd), "docx")[0]


@pytest.mark.parametrize("form", FORMS)
def test_a_headline_links_to_its_source_whatever_the_address_holds(form):
    odd = 'https://news.example/a)b "c"?d=1&copy;=2'
    [link] = written(saying("字", odd), form)[1]
    assert link == (odd if form == "html" else "https://news.example/a%29b%20%22c%22?d=1&copy;=2")


@pytest.mark.parametrize(
    "url", ["", " javascript:x", "data:text/html,x", "//a.example", "http:x", "httpſ://a"]
)
def test_other_addresses_are_no_links(url):
    assert web_link(url) is None


def test_both_languages_have_the_same_words():
    def keys(table):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}

    assert keys(wording("zh")) == keys(wording("en"))


@pytest.fixture
def site(room):
    two_earthquakes(room)
    with reading(room.folder) as site:
        yield site


def test_what_is_saved_is_what_was_ticked_whatever_has_arrived_since(site, room):
    listed = site.read("/briefing/contents", since="2025-04-25", language="en")
    assert [section["title"] for section in listed["sections"]] == ["New events"]
    room.add("late", "朔风大桥垮塌致3人死亡", hours=49)
    room.merge("flight", "yunnan")
    kept = [item for item in listed["sections"][0]["items"] if item["id"] != "nepal"]
    assert len(kept) == 2
    for form in FORMS:
        answer = site.post(f"/api/briefing.{form}", params={"omit": "nepal"}, json=listed)
        assert f"2025-04-25-to-2025-04-27.{form}" in answer.headers["content-disposition"]
        text, _ = read_back(form, answer.content)
        assert all(item["lead"][field] in text for item in kept for field in ("headline", "source"))
        assert "尼泊" not in text and "朔风大桥" not in text


def test_a_file_takes_the_boards_clock_and_filters(site):
    def text(path="/api/briefing", **parameters):
        return site.get(path, params=parameters).raise_for_status().text

    assert "MH370" in text(at="2025-04-25") and "MH370" not in text(at="2025-04-25T17:59")
    assert "鲁甸" not in text(at="2025-04-25", until="2025-04-27")
    assert "尼泊" not in text() and "尼泊" in text(hours=72)
    narrowed = text("/api/briefing.md", since="2025-04-25", name="地震", omit="yunnan")
    assert "尼泊" in narrowed and "MH370" not in narrowed and "鲁甸" not in narrowed


def test_a_bad_request_names_its_cause(site):
    listed = site.read("/briefing/contents")
    answers = {
        "no item 'gone'": site.get("/api/briefing.md?omit=gone"),
        "after its end": site.get("/api/briefing?since=2025-04-26&until=2025-04-25"),
        "form": site.get("/api/briefing.pdf"),
        "$.since": site.post("/api/briefing.md", json=listed | {"since": "2025-04-25T00:00:00"}),
        "out of range": site.post("/api/briefing.md", json=listed | {"until": "9999-12-31T23:00:00Z"}),
        "over the limit": site.post("/api/briefing.md", content=b" " * (MOST_BYTES + 1)),
    }
    for cause, answer in answers.items():
        assert answer.is_client_error and cause in answer.json()["detail"]
