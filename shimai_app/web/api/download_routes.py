"""Tables, as files."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import StreamingResponse
from msgspec.structs import replace

from indexer.past import now_of
from indexer.watch_lookup import watched_by
from shimai_app.exports.downloads import (
    Download,
    Language,
    TableFormat,
    articles_table,
    events_table,
)
from shimai_app.web.api.board_routes import Viewed
from shimai_app.web.api.routing import REFUSALS, Seen, Since, Until
from shimai_app.web.api.watch_routes import Watched

router = APIRouter(
    default_response_class=StreamingResponse,
    responses={200: {"description": "A file"}, **REFUSALS},
    generate_unique_id_function=lambda route: route.name,
)

Form = Annotated[TableFormat, Path(description="csv or xlsx.")]
Wording = Annotated[Language, Query(description="The language of the headings: zh or en.")]


@router.get("/exports/events.{form}")
def export_events(backend: Seen, view: Viewed, form: Form, language: Wording = "zh") -> StreamingResponse:
    """The events that the board's filters leave, hottest first. Here `dormant` is true by default."""
    now = now_of(backend.catalog)
    only = view.filter(backend.catalog, now, dormant=True)
    return attachment(events_table(backend.catalog, now, form, language, only))


@router.get("/exports/articles.{form}")
def export_articles(
    backend: Seen,
    watch: Watched,
    form: Form,
    event_id: Annotated[str | None, Query(description="Only this event's articles.")] = None,
    story_id: Annotated[str | None, Query(description="Only this story's articles.")] = None,
    since: Since = None,
    until: Until = None,
    language: Wording = "zh",
) -> StreamingResponse:
    """Articles as a table."""
    only = replace(
        watched_by(watch),
        event_id=backend.event(event_id).id if event_id else None,
        story_id=backend.story(story_id).id if story_id else None,
        since=since,
        until=until,
    )
    return attachment(articles_table(backend.catalog, only, form, language))


def attachment(download: Download) -> StreamingResponse:
    headers = {"Content-Disposition": f'attachment; filename="{download.filename}"'}
    return StreamingResponse(download.chunks, media_type=download.media_type, headers=headers)
