"""One record becomes an article or a reject, whether it came from a file, a topic or a request."""

import codecs
import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain

import msgspec

from shimai.articles import Article, RawRecord, Reject, derived_id
from shimai.outlets import is_nameless
from shimai.text.normalise import HAS_HAN
from streams.dates import is_epoch, is_time_of_day, read_date, states_its_offset
from streams.entries import NOT_AN_OBJECT
from streams.fields import NAMES, FieldMap, Fields, Layout, layout_of, role_of
from streams.limits import MAX_ARTICLE_CHARS, MAX_ID_BYTES, TOO_DEEP, Refusal, check_nesting
from streams.markup import without_markup
from streams.missing_bodies import likely_body, no_body
from streams.posts import account_behind
from streams.values import storable, text_of
from streams.wrappers import articles_in

_NO_CHOICES = FieldMap({})
_LINE_BREAK = re.compile(r"[\r\n]+")
_SOURCE_LABEL = re.compile(r"^(?:文章)?[来來]源\s*[:：]\s*")
# What Markdown extractors put above the text: front matter, or the lines of Jina's reader.
_PAGE_HEADER = re.compile(
    r"\s*(?:---\n(?=\w+:)(?P<matter>(?:[\w -].*\n){1,40}?)---"
    r"|(?=Title:|URL Source:)(?P<lines>(?:.*\n){1,20}?)Markdown Content:)\s+"
)
# A post's title column that is longer than this is its text again.
_POST_TITLE_CHARS = 60
_ZONE_STEP, _FARTHEST_ZONE = timedelta(minutes=15), timedelta(hours=14)

_SAMPLE_CHARS = 300
# Latin-1 and Windows-1252 make these of Chinese. No Western language has six in a row.
_WESTERN = "[\x80-\x9f\xa1-\xff\u0152-\u0192\u02c6\u02dc\u2013-\u2122]"
_GARBLED = re.compile(f"[\xc0-\xff]{_WESTERN}{{5,}}|\ufffd{{2,}}|锟斤拷")
_LEAST_SHARE = 0.25
# GBK makes three characters of two in UTF-8, and loses some. Real text seldom reads back as UTF-8 at all.
_READ_BACK_CHARS, _LEAST_READ_BACK = 48, 0.4
_SHORTEST_READ_BACK = 9


def to_article(record: RawRecord) -> Article | Reject:
    """Never raises: whatever the payload is, the answer is an article or the reason why it is none."""
    try:
        return _article(_fields(record.payload), record.arrived_at)
    except Refusal as refusal:
        return Reject(record.source, storable(str(refusal)), record.payload)


def fields_of(record: RawRecord) -> Fields:
    """All of the record's fields, labels too; none if it is not one JSON object."""
    try:
        return _fields(record.payload)
    except Refusal:
        return {}


def _fields(payload: bytes) -> Fields:
    value = _decoded(payload)
    if not isinstance(value, dict):
        raise Refusal(NOT_AN_OBJECT)
    check_nesting(value)
    articles = articles_in(value, _NO_CHOICES)
    if len(articles) > 1:
        raise Refusal(f"it holds {len(articles)} articles; send each as a message of its own")
    return _with_page_header(articles[0])


def _with_page_header(fields: Fields) -> Fields:
    """The header's lines become fields, where the record has none of their names."""
    for name in layout_of(tuple(fields)).get("content", ())[:1]:
        if isinstance(body := fields[name], str) and (header := _PAGE_HEADER.match(body)):
            lines = (line.partition(":") for line in (header["matter"] or header["lines"]).splitlines())
            stated = {key: value.strip(" \"'") for key, _, value in lines if role_of(key)}
            return (
                stated
                | {key: v for key, v in fields.items() if v or key not in stated}
                | {name: body[header.end() :]}
            )
    return fields


def _decoded(payload: bytes) -> object:
    try:
        try:
            return msgspec.json.decode(payload)
        except msgspec.DecodeError:
            # Python's own writer emits NaN and half surrogates, which only its own slower reader takes.
            return json.loads(payload.removeprefix(codecs.BOM_UTF8).decode(), strict=False)
    except UnicodeDecodeError:
        raise Refusal("it is not UTF-8; name its encoding, as in --encoding gb18030") from None
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except ValueError as error:
        raise Refusal(f"it is not valid JSON: {error}") from None


def _article(fields: Fields, arrived_at: datetime) -> Article:
    layout = layout_of(tuple(fields))
    content = _body(fields, layout)
    title = _one_line(_readable(fields, layout, "title"))
    url, source, source_is_account = _origin(fields, layout)
    if source_is_account and len(title) > _POST_TITLE_CHARS and content.startswith(title[:_POST_TITLE_CHARS]):
        title = ""
    if not title and not content:
        raise Refusal("its title and its body are both empty")
    if (size := len(title) + len(content)) > MAX_ARTICLE_CHARS:
        raise Refusal(f"it has {size:,} characters; the limit for an article is {MAX_ARTICLE_CHARS:,}")
    check_not_garbled("title", title)
    check_not_garbled("body", content)

    own_id = next(_texts(fields, layout, "id"), "").strip()
    if len(own_id.encode()) > MAX_ID_BYTES:
        raise Refusal(f"its id is longer than {MAX_ID_BYTES} bytes; name another with --field id=NAME")
    crawled_at = _date(fields, layout, "crawled_at", arrived_at) or arrived_at
    return Article(
        id=own_id or derived_id(url, source, title, content),
        title=title,
        content=content,
        url=url,
        source=source,
        source_is_account=source_is_account,
        published_at=_date(fields, layout, "published_at", crawled_at),
        arrived_at=arrived_at,
    )


def _origin(fields: Fields, layout: Layout) -> tuple[str, str, bool]:
    """The URL, who published it, and whether that is an account."""
    named = [
        _SOURCE_LABEL.sub("", _one_line(without_markup(text))) for text in _texts(fields, layout, "source")
    ]
    addresses = [text for text in named if text.startswith(("http://", "https://"))]
    url = next(chain(_texts(fields, layout, "url"), addresses), "").strip().partition("\n")[0]
    names = [text for text in named if text and text not in addresses]
    source = min(names, key=is_nameless, default="")  # one column may give the kind of site: 网站
    account = account_behind(fields, layout, url, source)
    return url, _one_line(account) or source, bool(account)


def _texts(fields: Fields, layout: Layout, role: str) -> Iterator[str]:
    for name in layout.get(role, ()):
        if text := storable(text_of(fields[name])):
            yield text


def _readable(fields: Fields, layout: Layout, role: str) -> str:
    for text in _texts(fields, layout, role):
        if (plain := without_markup(text)) and not plain.isspace():
            return plain
    return ""


def _one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, _LINE_BREAK.split(text))))


def _body(fields: Fields, layout: Layout) -> str:
    if "content" in layout:
        if body := _readable(fields, layout, "content"):
            return body
        for name in layout["content"]:
            if isinstance(fields[name], dict) and fields[name] and not _is_value(fields[name]):
                raise Refusal(no_body({f"{name}.{key}": value for key, value in fields[name].items()}))
        return _readable(fields, layout, "summary")
    summary = _readable(fields, layout, "summary")
    if not fields.keys().isdisjoint(NAMES["title_or_post"]):
        return max(summary, _readable(fields, layout, "title"), key=len)
    if "summary" not in layout or likely_body(fields, beyond=summary):
        raise Refusal(no_body(fields))
    return summary


def _is_value(wrapper: Fields) -> bool:
    return not wrapper.keys().isdisjoint(NAMES["value_keys"])


def _date(fields: Fields, layout: Layout, role: str, now: datetime) -> datetime | None:
    texts = list(_texts(fields, layout, role))
    if len(texts) > 1 and (clock := next(filter(is_time_of_day, texts), None)):
        # The day and the time are in separate columns.
        texts = [f"{text} {clock}" for text in texts if text != clock] or [clock]
    dates = ((text, date) for text in texts if (date := read_date(without_markup(text), now)))
    first_text, first = next(dates, ("", None))
    if first and is_epoch(first_text):
        # Crawlers make epochs of local time as if it were UTC. The same time with its offset shows that.
        for text, date in dates:
            if (
                states_its_offset(text)
                and (gap := abs(date - first)) <= _FARTHEST_ZONE
                and not gap % _ZONE_STEP
            ):
                return date
    return first


def check_not_garbled(part: str, text: str) -> None:
    sample = text[:_SAMPLE_CHARS]
    if sample.isascii():
        return
    garbled = "".join(_GARBLED.findall(sample))
    if len(garbled) > _LEAST_SHARE * len(sample) and len(garbled) > len(
        HAS_HAN.findall(_GARBLED.sub("", sample))
    ):
        raise _refusal(part, garbled, "UTF-8" if garbled[0] in "\ufffd锟" else "Latin-1 or Windows-1252")
    start = sample[:_READ_BACK_CHARS].strip()
    read_back = start.encode("gb18030").decode(errors="ignore")
    if len(start) >= _SHORTEST_READ_BACK and len(HAS_HAN.findall(read_back)) > _LEAST_READ_BACK * len(start):
        raise _refusal(part, start, "GBK")


def _refusal(part: str, text: str, encoding: str) -> Refusal:
    shown = "".join(filter(str.isprintable, text))[:12]
    return Refusal(
        f"its {part} is garbled ({shown}…): it was wrongly decoded as {encoding}; "
        "have the crawler decode each page in that page's own encoding"
    )
