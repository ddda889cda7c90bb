"""The application: the API under /api, and the page that uses it."""

import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from indexer.selection import EVERYTHING
from shimai.errors import ConflictError, NotFoundError, RequestError, ShimaiError
from shimai_app.web.api import (
    article_routes,
    board_routes,
    briefing_routes,
    correction_routes,
    download_routes,
    event_routes,
    search_routes,
    status_routes,
    story_routes,
    watch_routes,
)
from shimai_app.web.api.routing import Backend, component_schemas
from shimai_app.web.guard import Guard

STATIC = Path(__file__).with_name("static")
PAGES = (
    "/",
    "/events/{event_id}",
    "/stories/{story_id}",
    "/watches",
    "/watches/{watch_id:path}",
    "/coverage",
    "/briefing",
    "/corrections",
    "/search",
    "/status",
    "/docs",
)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return super().openapi() | {
            "components": {
                "schemas": component_schemas(),
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
            "security": [{}, {"token": []}],
        }


def create_app(backend: Backend, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from another host.
    app = _Application(title="Shimai", version=version("shimai"), docs_url=None, redoc_url=None)
    # The first search would otherwise wait for the segmenter, and read what it needs of each hit.
    threading.Thread(target=_warm_up, args=(backend,), daemon=True).start()
    app.state.backend = backend
    for resource in (
        board_routes,
        event_routes,
        story_routes,
        search_routes,
        article_routes,
        watch_routes,
        correction_routes,
        download_routes,
        briefing_routes,
        status_routes,
    ):
        app.include_router(resource.router, prefix="/api")
    for path in PAGES:
        app.add_route(path, lambda request: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.exception_handler(RequestValidationError)(_bad_parameter)
    app.exception_handler(RequestError)(_mistake)
    app.exception_handler(ShimaiError)(_back_end_trouble)
    app.add_middleware(Guard, token=token)
    return app


def _warm_up(backend: Backend) -> None:
    with suppress(ShimaiError):
        backend.catalog.segmenter()
        backend.catalog.tally(EVERYTHING)


def _bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
    causes = (f"{problem['loc'][1]}: {problem['msg']}" for problem in error.errors())
    return JSONResponse({"detail": "; ".join(causes).replace("Value error, ", ""), "kind": "parameter"}, 400)


def _mistake(request: Request, error: RequestError) -> JSONResponse:
    status = 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, ConflictError) else 400
    return JSONResponse({"detail": str(error), "kind": error.kind}, status)


def _back_end_trouble(request: Request, error: ShimaiError) -> JSONResponse:
    """Parameters have been checked by now, so it is a missing index, say, or a server that is down."""
    return JSONResponse({"detail": str(error)}, 503)
