"""The commands that keep running, `serve` and `worker`; and `demo`."""

import logging
import shlex
import time
from collections.abc import Callable
from contextlib import closing
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.input_options import EncodingOption, FieldOption, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, is_demo, keep_demo_apart, mark_as_demo
from shimai_app.web.access import DEFAULT_HOST, DEFAULT_PORT

if TYPE_CHECKING:
    from agents.following.source import Following

app = typer.Typer()

PortOption = Annotated[int, typer.Option(min=0, max=65535, help="The page's port; 0 takes any free one.")]
FollowOption = Annotated[
    list[str] | None,
    typer.Option(
        "--follow",
        metavar="SOURCE",
        help="Keep taking from a feed's URL, an OPML list, a growing file or a folder. May be repeated.",
    ),
]

REPEAT_SECONDS = 30

SAMPLE = Path(__file__).parents[2] / "sample.jsonl"
EVENTS_SHOWN = 12


def following_of(
    follow: list[str] | None, field: list[str] | None, encoding: str | None
) -> "Following | None":
    if not follow:
        return None
    from agents.following.source import Following

    return Following(follow, read_options(field, encoding))


@app.command()
def serve(
    data: DataOption = DEFAULT_DATA,
    host: Annotated[str, typer.Option(help="Any address but loopback needs SHIMAI_TOKEN.")] = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
    follow: FollowOption = None,
    field: FieldOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Serve the hotspot board and the HTTP API, and take in the articles that are posted or followed."""
    if (field or encoding) and not follow:
        raise ShimaiError("--field and --encoding are for followed files; name some with --follow")
    from shimai_app.web import web_server

    web_server.serve(DataFolder(data), host, port, following_of(follow, field, encoding))


class Role(StrEnum):
    ANALYSE = auto()
    EVENTS = auto()
    INDEX = auto()


@app.command()
def worker(
    roles: Annotated[list[Role] | None, typer.Argument(help="All three if none is named.")] = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Run the agents on Kafka (SHIMAI_KAFKA_BROKERS) until SIGTERM or Ctrl-C.

    On SIGTERM it commits what is finished and exits with 0. It exits with 1 if it
    finds no broker as it starts, on a fault that it cannot wait out, when another
    owner has replaced it, or when stopping takes over 25 s.
    """
    from agents.kafka.worker import work

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger().handlers[0].addFilter(_not_too_often())
    logging.getLogger("shimai").setLevel(logging.INFO)
    work(DataFolder(data), list(dict.fromkeys(roles or Role)))


def _not_too_often() -> Callable[[logging.LogRecord], bool]:
    """While a broker is away, the Kafka clients log each of hundreds of attempts a second."""
    due: dict[tuple[str, int], float] = {}

    def is_due(record: logging.LogRecord) -> bool:
        line, now = (record.pathname, record.lineno), time.monotonic()
        if "kafka" not in record.name or now >= due.get(line, now):
            due[line] = now + REPEAT_SECONDS
            return True
        return False

    return is_due


@app.command()
def demo(
    # Not SHIMAI_DATA, nor the usual default: fiction must not get into real data.
    data: Annotated[Path, typer.Option("--data", help="The demo's own data folder.")] = Path("shimai-demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the web page.")] = False,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Group a bundled sample of fictional news into events, and show them."""
    from indexer.sqlite.folder_catalog import SqliteCatalog
    from shimai_app.cli.event_views import print_events
    from shimai_app.cli.ingestion import add_files
    from streams.files import ReadOptions

    folder = DataFolder(data)
    if folder.database.exists() and not is_demo(data):
        with closing(SqliteCatalog(folder)) as catalog:
            if catalog.status().articles:
                raise ShimaiError(
                    f"{data} holds other articles, and the demo's are fiction; name a new folder"
                )
    mark_as_demo(data)
    keep_demo_apart(data)
    add_files(folder, [SAMPLE], ReadOptions())
    with closing(SqliteCatalog(folder)) as catalog:
        print_events(catalog, EVENTS_SHOWN)
        events = [event for event in catalog.events() if event.queries]

    steps = ["run YOUR_FILE.jsonl"]
    if events:
        event = max(events, key=lambda event: event.reports)
        query, where = event.queries[0].text, f"--data {shlex.quote(str(data))}"
        steps[:0] = [
            f"event {event.id} {where}",
            f"search {shlex.quote(query)} {where}",
            f"suggest {shlex.quote(query[:2].strip())} {where}",
            f"serve {where}",
        ]
    print(
        "\nThis news is fictional. Try next:", *(f"  shimai {step}" for step in steps), sep="\n", flush=True
    )
    if serve:
        from shimai_app.web import web_server

        web_server.serve(folder, port=port)
