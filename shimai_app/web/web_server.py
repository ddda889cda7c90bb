"""Running the web server, with the embedded agents behind it unless workers own the events."""

import signal
import socket
import sys
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

import uvicorn

from agents.background import agents_in_background
from indexer.opening import open_catalog
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.web.access import DEFAULT_HOST, DEFAULT_PORT, token_for
from shimai_app.web.api.routing import Backend
from shimai_app.web.app import create_app

if TYPE_CHECKING:
    from agents.following.source import Following

# How long a request that is under way may delay stopping.
GRACE_SECONDS = 10


def serve(
    folder: DataFolder,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    following: "Following | None" = None,
) -> None:
    """Serves until Ctrl-C or SIGTERM. Port 0 takes any free one."""
    token = token_for(host)
    # Uvicorn raises the signal again once it has stopped; the agents must still get to stop after that.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        inbox = stack.enter_context(agents_in_background(folder, following))
        catalog = stack.enter_context(closing(open_catalog(folder)))
        config = uvicorn.Config(
            create_app(Backend(catalog, inbox), token),
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        address = f"[{host}]" if ":" in host else host
        print(f"Serving at http://{address}:{listener.getsockname()[1]} (Ctrl-C to stop)", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ShimaiError(f"cannot listen on {host}, port {port}: {error}; try another --port") from error
    # Connections inherit it. Asyncio does not set it on this socket, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
