"""How the stream is doing."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog import Status
from indexer.sqlite.rejects import undelivered_key
from indexer.sqlite.state_entries import SOURCES
from shimai.articles import Reject
from shimai.following import FORGOTTEN_AFTER, STOPPED_AFTER, SourcesReport, SourceStatus
from shimai.text.normalise import without_invisibles
from shimai_app.web.api.routing import Uses, route

router = APIRouter()

EXCERPT_CHARACTERS = 120
# Reasons are stored in English. A page words them by their kind: the first whose phrase they have.
REJECT_KINDS = {
    "missed": "^the broker's retention",
    "shell_output": "MongoDB shell",
    "garbled": "is garbled",
    "no_body": "^no body was found",
    "no_header": "^it has no header",
    "empty": "are both empty|holds no articles",
    "encoding": "--encoding",
    "not_json": "not valid JSON|not a JSON object",
    "several": "send each as a message",
    "cells": "cells under a header|quotes do not pair",
    "too_large": "the limit|is longer than|more than [\\d,]+ (?:levels|times|items|characters)",
    "entities": "XML entities",
    "damaged": "cut short|damaged|not a readable",
    "format": "save it as|no feed|OPML list",
    "no_field": "no record has this field",
    "unreadable": "cannot be read|is not followed",
}
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


class RejectSummary(Struct, frozen=True):
    source: str
    reason: str
    excerpt: str
    kind: str


@route(router, "GET", "/status")
def get_status(backend: Uses) -> Status:
    """Counts, throughput, lag and the time of the last clustering."""
    return backend.catalog.status()


@route(router, "GET", "/sources")
def get_sources(backend: Uses) -> list[SourceStatus]:
    """Each followed feed, list, file and folder, with its last success and its last error.

    `state` is waiting before the first poll, then ok or failing. It is stopped once its follower has been
    silent for five minutes, and the source leaves the list after a week. `last_error` stays after a recovery.
    Its `kind` is denied for 401, 403 or no permission, missing for 404, 410 or no such path, rate_limited for
    429, and not_a_feed for another kind of answer, such as a login page.
    """
    now = datetime.now(UTC)
    return [
        replace(source, state="stopped", next_poll_at=None) if now - report.at > STOPPED_AFTER else source
        for report in backend.catalog.entry(SOURCES, list[SourcesReport]) or ()
        if now - report.at < FORGOTTEN_AFTER
        for source in report.sources
    ]


@route(router, "GET", "/rejects")
def get_rejects(
    backend: Uses, limit: Annotated[int, Query(ge=1, le=1000, description="At most so many.")] = 50
) -> list[RejectSummary]:
    """The records that were refused last, newest first, each with its reason."""
    return [
        RejectSummary(reject.source, reject.reason, _excerpt(reject), _kind(reject))
        for reject in backend.catalog.rejects(limit)
    ][::-1]


def _excerpt(reject: Reject) -> str:
    """Crawlers often write each Chinese character as an escape of six."""
    start = reject.payload[: 12 * EXCERPT_CHARACTERS].decode(errors="replace")
    return without_invisibles(_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), start))[:EXCERPT_CHARACTERS]


def _kind(reject: Reject) -> str:
    if reject.source == "correction":
        return "correction"
    if undelivered_key(reject):
        return "undelivered"
    return next((kind for kind, phrase in REJECT_KINDS.items() if re.search(phrase, reject.reason)), "other")
