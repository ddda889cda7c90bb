"""Text out of HTML. Text that is not HTML is left exactly as it is.

Tags, scripts, styles, menus and footers go, paragraphs become lines, and entities become their characters.
"""

import html
import re
import tomllib
from html.entities import html5
from html.parser import HTMLParser
from importlib.resources import files
from itertools import chain

from streams.limits import MAX_MARKUP_CHARS, Refusal

_TAGS = tomllib.loads(files("streams").joinpath("html_tags.toml").read_text(encoding="utf-8"))
_BLOCKS, _CELLS, _UNSEEN = (frozenset(_TAGS[kind]) for kind in ("blocks", "cells", "unseen"))
# An opening tag alone is no evidence: news says "a<b" and "the <script> tag".
_MARKUP = re.compile(
    rf"<(?:/(?:{'|'.join(chain(*_TAGS.values()))})\s*>|(?:br|hr|p)\s*/?>"
    r"|(?:img|p|div|span|br|a|font|section)\s[^<>=]*+=[^<>]*+>|!--[^<>]*-->)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;(?=nbsp;))?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_CDATA = re.compile(r"\s*<!\[CDATA\[(.*)\]\]>\s*", re.DOTALL)
# The parser raises on a <![section that it does not know, and on a character number of thousands of digits.
_UNPARSABLE = re.compile(r"(<!)\[|&#\d{8,};?")
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")


def without_markup(text: str) -> str:
    if "<" not in text and "&" not in text:
        return text
    if len(text) > MAX_MARKUP_CHARS:
        raise Refusal(f"it has {len(text):,} characters with its markup; the limit is {MAX_MARKUP_CHARS:,}")
    if wrapped := _CDATA.fullmatch(text):
        text = wrapped[1]
    if text.lstrip().startswith("&lt;"):  # feeds escape whole HTML bodies
        text = _unescaped(text)
    return _PageText(text).read() if _MARKUP.search(text) else _unescaped(text)


def _unescaped(text: str) -> str:
    """Unlike a browser, this wants the semicolon, and so leaves `?a=1&copy=2` alone."""

    def character(entity: re.Match[str]) -> str:
        name = entity[1]
        return (html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, entity[0])).replace(
            "\xa0", " "
        )

    return _ENTITY.sub(character, text)


def _replaced_after(text: str, last: str, old: str, new: str) -> str:
    head, mark, tail = text.rpartition(last)
    return head + mark + tail.replace(old, new)


class _PageText(HTMLParser):
    """Builds no tree: with one, a page of unclosed tags takes over 5% of a run (`benchmarks.libraries`).

    lxml needs no tree either, but it drops stray end tags, and so runs paragraphs together.
    """

    def __init__(self, page: str) -> None:
        super().__init__()
        self.page = page
        lowered = page.lower()
        # A tag that is never closed must not hide the rest of the article.
        self.unseen = {tag for tag in _UNSEEN if f"</{tag}" in lowered} | {"script", "style"}
        self.hidden_by = ""
        self.in_paragraph = False
        self.pieces: list[str] = []

    def read(self) -> str:
        # The parser would search to the end for each comment or tag that is left open.
        page = _replaced_after(_replaced_after(self.page, "-->", "<!--", "<!"), ">", "<", "&lt;")
        self.feed(_UNPARSABLE.sub(r"\1 ", page).replace("&amp;nbsp;", " "))
        self.close()
        lines = (_SPACES.sub(" ", line).strip() for line in "".join(self.pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self.unseen and not self.hidden_by:
            self.hidden_by = tag
        self._separate(tag)
        self.in_paragraph |= tag == "p"

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_by:
            self.hidden_by = ""
        self._separate(tag)
        self.in_paragraph &= tag != "p"

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            # Outside <p>, line breaks are often all that marks the paragraphs.
            self.pieces.append(data.replace("\n", " ") if self.in_paragraph else data)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")
        elif tag in _CELLS:
            self.pieces.append(" ")
