"""Requests to the search server, and what its failures mean."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from elastic_transport import ApiResponseMeta, BaseNode, TlsError, TransportError, Urllib3HttpNode
from elasticsearch import ApiError, Elasticsearch
from elasticsearch import __version__ as client_version

from indexer.elastic.server_settings import ENV_PREFIX, ServerSettings, address_of
from shimai.environment import read_environment
from shimai.errors import ShimaiError, UnavailableError

Json = dict[str, Any]

TIMEOUT_SECONDS = 60
BUSY_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


class TooLargeError(ShimaiError):
    pass


class NoIndexError(ShimaiError):
    pass


class Server:
    """Any number of threads may use it. It does not connect until it is first asked something.

    The official client works with Elasticsearch of its own major version only, so any other server is sent
    the same requests through the client's transport.
    """

    def __init__(self, settings: ServerSettings, node_class: type[BaseNode] = Urllib3HttpNode) -> None:
        if settings.url is None:
            raise ShimaiError(f"no search server is named; set {ENV_PREFIX}URL")
        url = settings.url.get_secret_value()
        self.address = address_of(url, f"{ENV_PREFIX}URL")
        self.prefix = settings.prefix
        self._headers = {"accept": "application/json", **settings.authorization(url)}
        self._is_official: bool | None = None
        tls: Json = {"ssl_context": settings.tls_context()} if self.address.startswith("https") else {}
        # One retry gets past a kept-alive connection that has died; waiting is the caller's business.
        self._client = Elasticsearch(
            self.address,
            node_class=node_class,
            request_timeout=TIMEOUT_SECONDS,
            max_retries=1,
            retry_on_status=(),
            **tls,
        )

    def request(
        self, method: str, path: str, body: Json | bytes | None = None, *, tolerate: str = "", **params: str
    ) -> Json:
        """A body of bytes is JSON Lines. `tolerate` names a type of error that is no failure."""
        try:
            meta, reply = self._send(method, path, params, body, official=self.is_official())
        except TransportError as error:
            raise self._unreachable(error) from error
        if meta.status < 300 and isinstance(reply, dict):
            return reply
        cause = reply.get("error") if isinstance(reply, dict) else None
        if isinstance(cause, dict) and cause.get("type") == tolerate:
            return {}
        raise self.failure(meta.status, cause)

    def is_official(self) -> bool:
        """Whether the official client accepts this server."""
        if self._is_official is None:
            meta, reply = self._send("GET", "/", {}, None, official=False)
            if meta.status in BUSY_STATUSES:
                raise self.failure(meta.status, None)
            is_elastic = meta.status == 200 and meta.headers.get("x-elastic-product") == "Elasticsearch"
            self._is_official = is_elastic and reply["version"]["number"].startswith(f"{client_version[0]}.")
        return self._is_official

    def failure(self, status: int, cause: object) -> ShimaiError:
        """The error for a refused request, or for one refused item of it."""
        details = cause if isinstance(cause, dict) else {}
        details = (details.get("root_cause") or [details])[0]
        if details.get("type") == "index_not_found_exception":
            return NoIndexError(
                f"{self.address} has no indices named {self.prefix}-*; start `shimai worker`, "
                "or copy a data folder there with `shimai reindex`"
            )
        if status == 401:  # its reason may quote what was sent
            return ShimaiError(
                f"{self.address} did not accept the credentials; check {ENV_PREFIX}USERNAME and "
                f"{ENV_PREFIX}PASSWORD, or {ENV_PREFIX}API_KEY"
            )
        reason = f": {details.get('type')}: {str(details.get('reason'))[:300]}" if details else ""
        kind = (
            UnavailableError if status in BUSY_STATUSES else TooLargeError if status == 413 else ShimaiError
        )
        return kind(f"{self.address} answered {status}{reason}" if status >= 300 else self._is_no_server())

    def close(self) -> None:
        self._client.close()

    def _send(
        self, method: str, path: str, params: Mapping[str, str], body: Json | bytes | None, *, official: bool
    ) -> tuple[ApiResponseMeta, Any]:
        headers = dict(self._headers)
        if body is not None:
            headers["content-type"] = (
                "application/x-ndjson" if isinstance(body, bytes) else "application/json"
            )
        if not official:
            target = f"{path}?{urlencode(params)}" if params else path
            return self._client.transport.perform_request(
                method, target, body=body, headers=headers, max_retries=1, retry_on_status=()
            )
        try:
            response = self._client.perform_request(method, path, params=params, headers=headers, body=body)
        except ApiError as error:
            return error.meta, error.body
        return response.meta, response.body

    def _unreachable(self, error: TransportError) -> ShimaiError:
        if isinstance(error, TlsError) and "EOF" not in str(error.message):  # EOF is a server going down
            return ShimaiError(
                f"no trusted TLS connection to {self.address}: {error.message}; if its certificate is from "
                f"your own authority, set {ENV_PREFIX}CA_CERTS"
            )
        return UnavailableError(f"cannot reach the search server at {self.address}: {type(error).__name__}")

    def _is_no_server(self) -> str:
        return f"{self.address} does not answer like Elasticsearch or OpenSearch; check {ENV_PREFIX}URL"


def connect() -> Server:
    """The server that the environment names."""
    return Server(read_environment(ServerSettings))
