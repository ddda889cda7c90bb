"""The briefing: its contents to choose from, and its files."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query
from fastapi.responses import StreamingResponse

from indexer.briefing.briefing_builder import brief, period_of
from indexer.briefing.briefing_records import Briefing, read_briefing, without
from shimai_app.exports.downloads import BriefingFormat, briefing_file
from shimai_app.web.api.article_routes import Body
from shimai_app.web.api.board_routes import Viewed
from shimai_app.web.api.download_routes import Wording, attachment
from shimai_app.web.api.routing import REFUSALS, Seen, Since, Until, json_content, route

router = APIRouter(generate_unique_id_function=lambda route: route.name)

A_FILE: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": {200: {"description": "A file"}, **REFUSALS},
}


def _briefing(
    backend: Seen, view: Viewed, since: Since = None, until: Until = None, language: Wording = "zh"
) -> Briefing:
    period = period_of(backend.catalog, since, until)
    if since is None and (start := view.since(period.until)):
        period = period._replace(since=start)
    return brief(backend.catalog, period, view.scope, language)


Built = Annotated[Briefing, Depends(_briefing)]
Form = Annotated[BriefingFormat, Path(description="html, docx or md.")]
Omit = Annotated[
    list[str] | None, Query(description="The id of an item or a line to leave out; may be repeated.")
]


@route(router, "GET", "/briefing/contents")
def get_briefing_contents(briefing: Built) -> Briefing:
    """The sections, items and lines of a period's briefing. By default it is of the latest day."""
    return briefing


@router.get("/briefing", **A_FILE)
def get_briefing(briefing: Built, omit: Omit = None) -> StreamingResponse:
    """The briefing as one HTML file."""
    return get_briefing_file(briefing, "html", omit)


@router.get("/briefing.{form}", **A_FILE)
def get_briefing_file(briefing: Built, form: Form, omit: Omit = None) -> StreamingResponse:
    """The briefing as HTML, Word or Markdown, built from the news as it stands now."""
    return attachment(briefing_file(without(briefing, omit or ()), form))


@router.post(
    "/briefing.{form}",
    openapi_extra={"requestBody": {"required": True, "content": json_content(Briefing)}},
    **A_FILE,
)
def save_briefing(body: Body, form: Form, omit: Omit = None) -> StreamingResponse:
    """The file of contents that were read before, whatever has arrived since. It stores nothing.

    The body is what /api/briefing/contents gave, of at most 1 MiB.
    """
    return get_briefing_file(read_briefing(body), form, omit)
