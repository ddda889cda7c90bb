"""Correcting events and stories, undoing that, and the log of it."""

import time
from typing import Annotated

import msgspec
from fastapi import APIRouter, Path, Query
from msgspec import Struct

from indexer.correction_checks import (
    Outcome,
    check,
    find_line,
    is_shown,
    known_line,
    lines_of,
    listed,
    outcome_of,
)
from indexer.opening import uses_search_server
from shimai.errors import RequestError
from shimai.events.corrections import Correction, LogLine, with_id
from shimai_app.web.api.article_routes import Body
from shimai_app.web.api.routing import Uses, json_content, route, soon, storing

router = APIRouter()

# A search server shows a document by its id at once, and to searches after its next refresh.
REFRESH_SECONDS = 1.1


class Log(Struct, frozen=True):
    total: int
    corrections: list[LogLine]


@route(router, "POST", "/corrections", status=202, body=json_content(Correction))
def post_correction(backend: Uses, body: Body) -> Outcome:
    """Makes a correction, or undoes one.

    It is stored durably. `applied` is false if it does not show after five seconds.

    Sending it again changes nothing while it stands. With an `id` of your own (up to 64 letters, digits, - or
    _), it is applied at most once whatever happens in between. A title has up to 200 characters, and a list
    up to 1,000 ids. In the answer, `id` is what undoes it, and `new_id` is any event or story that it made.

    An error's `kind` is bad_correction, bad_id, bad_title, too_few or too_many (400); no_event, no_story,
    no_event_or_story, no_article or no_correction (404); or not_in_event, not_in_story, not_named, id_taken,
    last_report, undo_later_first, would_empty or too_old (409).
    """
    try:
        correction = with_id(msgspec.json.decode(body, type=Correction))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RequestError(f"not a correction: {error}", "bad_correction") from error
    catalog = backend.catalog
    check(catalog, correction)
    with storing():
        backend.inbox.correct(correction)
    applied = soon(lambda: is_shown(catalog, correction.id))
    if applied and uses_search_server():
        time.sleep(REFRESH_SECONDS)
    return outcome_of(correction.id, find_line(catalog, correction.id), applied=applied)


@route(router, "GET", "/corrections")
def get_corrections(
    backend: Uses,
    event_id: Annotated[str | None, Query(description="Only those about this event.")] = None,
    story_id: Annotated[str | None, Query(description="Only those about this story.")] = None,
    offset: Annotated[int, Query(ge=0, description="Skip so many.")] = 0,
    limit: Annotated[int, Query(ge=1, le=200, description="At most so many.")] = 30,
) -> Log:
    """The log of corrections, latest first, with those that were undone."""
    about = backend.event(event_id) if event_id else backend.story(story_id) if story_id else None
    chosen = listed(backend.catalog, about)
    return Log(len(chosen), lines_of(backend.catalog, chosen[offset : offset + limit]))


@route(router, "GET", "/corrections/{correction_id}")
def get_correction(
    backend: Uses, correction_id: Annotated[str, Path(description="The id that posting it gave.")]
) -> Outcome:
    """What became of a correction or an undo: 404 while it is queued, and its error if it was refused."""
    applied = is_shown(backend.catalog, correction_id)
    return outcome_of(correction_id, known_line(backend.catalog, correction_id), applied=applied)
