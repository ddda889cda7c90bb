"""Articles: reading one, and posting more."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from msgspec import Meta, Struct

from indexer.catalog import StoredArticle
from shimai.articles import POSTED, RawRecord, Reject
from shimai.links import web_link
from shimai_app.web.api.routing import Seen, Uses, route, storing
from streams.fields import NAMES
from streams.files import split_body
from streams.limits import MAX_ARTICLE_CHARS, MAX_ID_BYTES
from streams.omissions import omissions
from streams.parsing import fields_of, to_article

router = APIRouter()

# What one request may hold once it is unpacked and split, since all of it is in memory at once.
MOST_RECORDS = 10_000
MOST_UNPACKED_BYTES = 64 * 2**20

OTHER_NAMES_SHOWN = 4

_FIELDS = {
    "content": f"The body, as plain text, HTML or Markdown: up to {MAX_ARTICLE_CHARS:,} characters "
    "with the title. It may be empty if there is a title.",
    "title": "The headline. Without one, the first sentence stands for it.",
    "published_at": "When it was published: ISO 8601, epoch seconds or milliseconds, or as the page shows it "
    "(2025年9月15日 06:41, 3小时前). A time with no offset is China's. Without one, the article is undated.",
    "url": "The article's address. It is never fetched.",
    "source": "The publisher. Without one, the URL's host stands for it.",
    "account": "For a post on a social platform, the account's name. It overrules the platform's.",
    "id": f"Your own id, of up to {MAX_ID_BYTES} bytes. Send it again with the same url to correct "
    "the article. Without one, it is made from the URL, source, title and body.",
    "crawled_at": "When you fetched it. A relative date counts back from this, or else from the request.",
}
_ARTICLE_SCHEMA = {
    "type": "object",
    "required": ["content"],
    "properties": {
        role: {
            "type": ["string", "number"] if role in ("id", "published_at", "crawled_at") else "string",
            "description": meaning,
            "x-other-names": [name for name in NAMES["roles"][role] if name != role][:OTHER_NAMES_SHOWN],
        }
        for role, meaning in _FIELDS.items()
    },
}
_EXAMPLE = {
    "id": "a1",
    "title": "云龙县发生地震",
    "content": "震中位于漕涧镇，救援队已经出发。",
    "published_at": "2025-09-15T06:41:00+08:00",
    "url": "https://news.example/a1",
    "source": "远岚社",
}
ARTICLE_BODIES: dict[str, Any] = {
    "application/json": {
        "schema": {"anyOf": [_ARTICLE_SCHEMA, {"type": "array", "items": _ARTICLE_SCHEMA}]},
        "example": _EXAMPLE,
    },
    "application/x-ndjson": {
        "schema": {"type": "string"},
        "example": json.dumps(_EXAMPLE, ensure_ascii=False),
    },
}

# A reject's reason advises the operator, who can retry with options. A sender has none.
_SENDERS_ADVICE = [
    (re.compile(options), advice)
    for options, advice in {
        r"name it with --field content=NAME.*": 'send the body as "content", even if it is empty',
        r"name it with --field content=(.*)": r'send the body as "content", not as "\1"',
        r"name another with --field id=NAME": "send a shorter one, or none",
        r"name the body's column with --field.*": "send JSON, or a table headed title,content",
        r"name its encoding.*--encoding.*": "send it as UTF-8",
    }.items()
]


class Listing(Struct, frozen=True):
    """An article without its text. `link` is its URL if that is http or https."""

    id: str
    headline: str
    outlet: str
    published_at: datetime | None
    link: str | None
    event_id: str | None


class Refusal(Struct, frozen=True):
    source: Annotated[
        str, Meta(description="The request's time, then the line; #3 is the third record on it.")
    ]
    reason: Annotated[str, Meta(description="What is wrong, and what to send instead.")]


_UNREAD_DATE = (
    'it is stored undated: "上周" in "published_at" could not be read as a date, or is in the future; …'
)
_NO_BODY = 'no body was found among its fields (title, artile); send the body as "content", not as "artile"'


class Receipt(Struct, frozen=True, omit_defaults=True):
    accepted: Annotated[int, Meta(description="How many records were taken, known ones too.", examples=[2])]
    rejects: Annotated[
        list[Refusal],
        Meta(
            description="The records that were not taken. Sending them again unchanged does not help.",
            examples=[[{"source": f"{POSTED}2025-09-15T06:41:00Z:3", "reason": _NO_BODY}]],
        ),
    ]
    warnings: Annotated[
        list[Refusal],
        Meta(
            description="Accepted records whose date could not be read, or with text under an unknown field, "
            "which is left out. Absent if there are none.",
            examples=[[{"source": f"{POSTED}2025-09-15T06:41:00Z:2", "reason": _UNREAD_DATE}]],
        ),
    ] = []


def listing(article: StoredArticle) -> Listing:
    headline, link = article.headline or article.title, web_link(article.url)
    return Listing(article.id, headline, article.outlet, article.published_at, link, article.event_id)


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]


@route(router, "GET", "/article")
def get_article(
    backend: Seen, article_id: Annotated[str, Query(alias="id", description="The article's id.")]
) -> StoredArticle:
    """One article with its text, and why it is in its event."""
    return backend.article(article_id)


@route(router, "POST", "/articles", status=202, body=ARTICLE_BODIES)
def post_articles(backend: Uses, body: Body) -> Receipt:
    """Adds articles: one JSON object, an array of them, or JSON Lines, in UTF-8.

    The answer comes once all of it is stored durably, and analysis follows. A record that cannot be read is
    named in the answer, and the others go in. Sending an article again adds nothing, so on a 503 or a lost
    connection send the same body later. Over 16 MiB or 10,000 records, the answer is 413 and none is stored.

    If the server has a token, send the header "Authorization: Bearer TOKEN"; without it the answer is 401.
    """
    records = _records_of(body)
    with storing():
        backend.inbox.post(records)
    rejects, warnings = [], []
    for record in records:
        read = to_article(record) if isinstance(record, RawRecord) else record
        if isinstance(read, Reject):
            rejects.append(Refusal(read.source, _for_the_sender(read.reason)))
        elif isinstance(record, RawRecord):
            warnings += [Refusal(record.source, reason) for reason in omissions(fields_of(record), read)]
    return Receipt(len(records) - len(rejects), rejects, warnings)


def _for_the_sender(reason: str) -> str:
    for options, advice in _SENDERS_ADVICE:
        reason = options.sub(advice, reason)
    return reason


def _records_of(body: bytes) -> list[RawRecord | Reject]:
    if not body.strip():
        raise HTTPException(400, "the body is empty; send a JSON object, an array or JSON Lines")
    records, size = [], 0
    for record in split_body(body, f"{POSTED}{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"):
        records.append(record)
        size += len(record.payload)
        if len(records) > MOST_RECORDS or size > MOST_UNPACKED_BYTES:
            limit = f"{MOST_RECORDS:,} records or {MOST_UNPACKED_BYTES // 2**20} MiB unpacked"
            raise HTTPException(
                413, f"the body holds more than {limit}; none was stored, so send it in parts"
            )
    return records
