"""`shimai worker`."""

import logging
import time
from collections.abc import Callable
from enum import StrEnum, auto
from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption

app = typer.Typer()

REPEAT_SECONDS = 30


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
