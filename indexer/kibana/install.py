"""Importing the saved objects into a running Kibana."""

import httpx
import msgspec

from indexer.elastic.server import TIMEOUT_SECONDS
from indexer.elastic.server_settings import ServerSettings, address_of
from indexer.kibana.saved_objects import saved_objects
from shimai.errors import ShimaiError


class _Cause(msgspec.Struct):
    type: str


class _Outcome(msgspec.Struct):
    type: str
    id: str
    error: _Cause | None = None


class _Reply(msgspec.Struct, rename="camel"):
    success: bool
    success_results: list[_Outcome] = []
    errors: list[_Outcome] = []


def install(url: str, settings: ServerSettings) -> list[str]:
    """Replaces earlier copies, and returns the dashboards' URLs."""
    address = address_of(url, "Kibana's address")
    try:
        response = httpx.post(
            f"{address}/api/saved_objects/_import",
            params={"overwrite": "true"},
            headers={"kbn-xsrf": "true", **settings.authorization(url)},
            files={"file": ("shimai.ndjson", saved_objects(settings.prefix), "application/x-ndjson")},
            verify=settings.tls_context(),
            timeout=TIMEOUT_SECONDS,
            trust_env=False,  # as for the search server, credentials do not go by way of a proxy
        )
    except httpx.HTTPError as error:
        raise ShimaiError(f"cannot reach Kibana at {address}: {error}") from error
    if response.status_code != 200:
        raise ShimaiError(f"Kibana at {address} answered {response.status_code} {response.reason_phrase}")
    try:
        reply = msgspec.json.decode(response.content, type=_Reply)
    except msgspec.DecodeError:
        raise ShimaiError(f"{address} does not answer like Kibana") from None
    if not reply.success:
        refused = ", ".join(f"{each.id} ({each.error.type})" for each in reply.errors if each.error)
        raise ShimaiError(f"Kibana at {address} did not import {refused}")
    dashboards = (each.id for each in reply.success_results if each.type == "dashboard")
    return [f"{address}/app/dashboards#/view/{dashboard}" for dashboard in dashboards]
