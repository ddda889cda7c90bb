"""Routes that answer with msgspec records, and their place in the OpenAPI document."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import wraps
from time import monotonic, sleep
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BeforeValidator

from indexer.catalog import Catalog, StoredArticle
from indexer.past import as_of, today_of
from indexer.querying import known_event
from shimai.china_time import read_time
from shimai.errors import NotFoundError, ShimaiError
from shimai.events.records import Event, Story
from shimai_app.story_lookup import known_story
from streams.inbox import Inbox

Handler = TypeVar("Handler", bound=Callable[..., object])

SCHEMA_REFERENCE = "#/components/schemas/{name}"
# Long enough for an idle owner to apply a change, so that the page can show the result at once.
WAIT_SECONDS, POLL_SECONDS = 5, 0.05

_described_types: list[Any] = []


@dataclass(frozen=True)
class Backend:
    catalog: Catalog
    inbox: Inbox

    @property
    def today(self) -> Catalog:
        return today_of(self.catalog)

    def event(self, event_id: str) -> Event:
        with self._unless_later(lambda today: today.event(event_id)):
            return known_event(self.catalog, event_id)

    def story(self, story_id: str) -> Story:
        with self._unless_later(lambda today: today.story(story_id)):
            return known_story(self.catalog, story_id)

    def article(self, article_id: str) -> StoredArticle:
        article = self.catalog.article(article_id)
        if article is None:
            raise NotFoundError(f"no article has the id {article_id!r}", "no_article")
        return article

    @contextmanager
    def _unless_later(self, look_up: Callable[[Catalog], object]) -> Iterator[None]:
        try:
            yield
        except NotFoundError:
            if self.today is not self.catalog and look_up(self.today):
                raise NotFoundError("it had not begun by that time", "not_begun") from None
            raise


@contextmanager
def storing() -> Iterator[None]:
    """A broker or disk that fails is not the sender's fault, and 503 tells it to send again."""
    try:
        yield
    except (ShimaiError, sqlite3.Error) as error:
        raise HTTPException(503, f"it could not be stored; send it again later: {error}") from error


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


def soon(is_applied: Callable[[], bool]) -> bool:
    deadline = monotonic() + WAIT_SECONDS
    while not (applied := is_applied()) and monotonic() < deadline:
        sleep(POLL_SECONDS)
    return applied


def _time(time_of_day: time) -> BeforeValidator:
    return BeforeValidator(lambda text: read_time(text, time_of_day))


_FORMS = "ISO 8601, in China's zone unless it has an offset"
Since = Annotated[
    datetime | None, _time(time.min), Query(description=f"From this time, or this day's start: {_FORMS}.")
]
Until = Annotated[
    datetime | None, _time(time.max), Query(description=f"Up to this time, or this day's end: {_FORMS}.")
]
At = Annotated[
    datetime | None,
    _time(time.max),
    Query(description=f"Move the clock back to this time, or this day's end: {_FORMS}."),
]
Uses = Annotated[Backend, Depends(_backend)]


def _as_of(backend: Uses, at: At = None) -> Backend:
    return Backend(as_of(backend.catalog, at), backend.inbox)


# The archive as the reader's clock shows it.
Seen = Annotated[Backend, Depends(_as_of)]


def route(
    router: APIRouter, method: str, path: str, *, status: int = 200, body: dict[str, Any] | None = None
) -> Callable[[Handler], Handler]:
    """Adds a handler whose return type is both encoded and documented. `body` is OpenAPI content."""

    def add(handler: Handler) -> Handler:
        @wraps(handler)
        def respond(**arguments: object) -> Response:
            return Response(msgspec.json.encode(handler(**arguments)), status, media_type="application/json")

        router.add_api_route(
            path,
            respond,
            methods=[method],
            status_code=status,
            operation_id=handler.__name__,
            response_model=None,
            responses={status: {"content": json_content(get_type_hints(handler)["return"])}, **REFUSALS},
            openapi_extra={"requestBody": {"required": True, "content": body}} if body else None,
        )
        return handler

    return add


class Problem(msgspec.Struct, frozen=True):
    detail: str
    kind: str = ""  # names a mistake that a reader can make


def json_content(record_type: Any) -> dict[str, Any]:
    _described_types.append(record_type)
    [schema], _ = msgspec.json.schema_components([record_type], ref_template=SCHEMA_REFERENCE)
    return {"application/json": {"schema": schema}}


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused", "content": json_content(Problem)}
}


def component_schemas() -> dict[str, Any]:
    return msgspec.json.schema_components(_described_types, ref_template=SCHEMA_REFERENCE)[1]
