"""Asking a feed's server for what is new. Only the server that the operator named is ever asked.

A redirect is followed up to five times, on the same host and port or from http to https there. A followed URL
may hold a login or a key, so it is never stored, and is shown without them.
"""

import asyncio
import io
import logging
import re
import time
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from itertools import chain

import httpx
from msgspec.structs import replace

from agents.following.positions import PollError, Position, Taken, mark_of, remembering
from agents.sources import in_batches
from shimai.articles import RawRecord, Reject
from shimai.following import ErrorKind
from streams.fields import FieldMap
from streams.formats import EMPTY, StreamReader
from streams.limits import MAX_FEED_SIZE
from streams.parsing import fields_of

# For the whole answer, redirects included: a server that drips never meets a limit on silence.
REQUEST_SECONDS = 30
MOST_REDIRECTS = 5
AT_ONCE, AT_ONCE_ON_A_SERVER = 16, 4
LONGEST_RETRY_AFTER = 86_400
_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5"
_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_KINDS: dict[int, ErrorKind] = {
    401: "denied",
    403: "denied",
    404: "missing",
    410: "missing",
    429: "rate_limited",
}
# Short words or a short number. No generated key looks so.
_PLAIN_SEGMENT = re.compile(r"(?:[a-z]{1,12}\d?|\d{1,4})(?:[._-](?:[a-z]{1,12}\d?|\d{1,4})){0,3}|")

# They log each request's URL.
for _name in ("httpx", "httpcore"):
    logging.getLogger(_name).setLevel(logging.WARNING)


def feed_url(text: str) -> httpx.URL | None:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16:
            return url
    return None


def shown(url: httpx.URL) -> str:
    """Without the login, the query, and whatever in the path could be a key."""
    path = "/".join(each if _PLAIN_SEGMENT.fullmatch(each) else "…" for each in url.path.split("/"))
    return f"{url.scheme}://{url.netloc.decode()}{path}"[:200] + ("?…" if url.query else "")


class Fetcher:
    """All feeds share one, and so take turns."""

    def __init__(self) -> None:
        headers = {"user-agent": f"Shimai/{version('shimai')}", "accept": _ACCEPT, "accept-encoding": "gzip"}
        self._client = httpx.AsyncClient(headers=headers, timeout=None)
        self.turns = asyncio.Semaphore(AT_ONCE)
        self.turns_on: dict[bytes, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(AT_ONCE_ON_A_SERVER)
        )

    async def get(self, url: httpx.URL, conditions: Mapping[str, str]) -> tuple[bytes, dict[str, str]] | None:
        """The body, and the conditions for the next request. None if it has not changed."""
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                return await self._get(url, conditions)
        except TimeoutError:
            raise PollError("timeout", f"its answer took more than {REQUEST_SECONDS} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                advice = "its certificate is not trusted; name its authority's file in SSL_CERT_FILE"
                raise PollError("certificate", advice) from None
            cause = f"its server cannot be reached, or broke off ({type(error).__name__})"
            raise PollError("unreachable", cause) from None

    async def _get(
        self, url: httpx.URL, conditions: Mapping[str, str]
    ) -> tuple[bytes, dict[str, str]] | None:
        login = (url.username, url.password) if url.userinfo else None
        for _ in range(MOST_REDIRECTS + 1):
            async with self._client.stream("GET", url, headers=conditions, auth=login) as answer:
                if answer.status_code == 304 and conditions:
                    return None
                if answer.next_request:
                    url = _on_the_same_server(url, answer.next_request.url)
                    continue
                if answer.status_code != 200:
                    raise _refusal(answer)
                given = {ours: answer.headers.get(theirs, "") for theirs, ours in _CONDITIONS.items()}
                usable = {name: each for name, each in given.items() if re.fullmatch("[ -~]{1,500}", each)}
                return await _body(answer), usable
        raise PollError("redirected", f"it redirects more than {MOST_REDIRECTS} times")

    async def aclose(self) -> None:
        await self._client.aclose()


class FollowedFeed:
    def __init__(self, url: httpx.URL, fetcher: Fetcher) -> None:
        self._url, self._fetcher = url, fetcher
        self.title = ""

    async def poll(self, positions: Mapping[str, Position]) -> AsyncIterator[Taken]:
        old, fetcher = positions.get("", Position()), self._fetcher
        async with fetcher.turns_on[self._url.netloc], fetcher.turns:
            if not (answer := await fetcher.get(self._url, old.conditions)):
                return
            items, trouble = await asyncio.to_thread(self._items, answer[0])
        seen = set(old.seen.split())
        marks, taken = [mark for mark in items if mark not in seen], 0
        for batch in in_batches(items[mark] for mark in marks):
            taken += len(batch)
            yield Taken(batch, "", Position(" ".join([*marks[:taken], old.seen])))
        yield Taken([], "", Position(remembering(old.seen, list(items)), {} if trouble else answer[1]))
        if trouble:
            raise PollError("unreadable", trouble.partition(";")[0])  # the advice is for files

    def _items(self, body: bytes) -> tuple[dict[str, RawRecord | Reject], str]:
        """By their marks; and why the rest was refused. An item's place is left out, as it moves."""
        name = shown(self._url)
        reader = StreamReader(name, FieldMap({}), None)
        records = reader.read(io.BytesIO(body))
        first = next(records)
        if reader.feed_title is None:  # an error page, which may quote the request
            raise PollError(
                "not_a_feed", "its answer is not RSS, Atom or JSON Feed; an OPML list must be a file"
            )
        self.title = reader.feed_title
        items, trouble = {}, ""
        for record in chain([first], records):
            if isinstance(record, RawRecord) or record.source != name:
                items[_mark(record)] = replace(record, source=name)
            elif record.reason != EMPTY:
                trouble = record.reason
        return items, trouble


def _mark(record: RawRecord | Reject) -> str:
    """Some feeds give an item a new id or date each time that they are built."""
    fields = fields_of(record) if isinstance(record, RawRecord) else {}
    if "url" not in fields:
        return mark_of(record.payload)
    return mark_of(*(fields[name].encode() for name in ("url", "title", "content")))


def _on_the_same_server(old: httpx.URL, new: httpx.URL) -> httpx.URL:
    is_upgrade = (old.scheme, old.port, new.scheme, new.port) == ("http", None, "https", None)
    if new.host != old.host or not (is_upgrade or (new.scheme, new.port) == (old.scheme, old.port)):
        raise PollError(
            "redirected", f"it redirects to another server; if you trust {shown(new)}, follow that"
        )
    return new


def _refusal(answer: httpx.Response) -> PollError:
    status, wait = answer.status_code, answer.headers.get("retry-after", "").strip()
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(wait)
        seconds = mktime_tz(date) - time.time() if date else float(int(wait))
    message = f"its server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    return PollError(_KINDS.get(status, "http_status"), message, status, min(seconds, LONGEST_RETRY_AFTER))


async def _body(answer: httpx.Response) -> bytes:
    """httpx would unpack each piece whole, however large it became."""
    is_packed = answer.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker, body = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray()
    async with aclosing(answer.aiter_raw()) as pieces:  # type: ignore[type-var]
        async for piece in pieces:
            try:
                body += unpacker.decompress(piece, MAX_FEED_SIZE + 1 - len(body)) if is_packed else piece
            except zlib.error:
                raise PollError("unreadable", "its compression is damaged") from None
            if max(len(body), answer.num_bytes_downloaded) > MAX_FEED_SIZE:
                raise PollError("too_large", f"it is larger than {MAX_FEED_SIZE:,} bytes")
    return bytes(body)
