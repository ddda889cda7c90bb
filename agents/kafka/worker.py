"""A process that runs some of the roles on Kafka, until it is told to stop or one of them fails."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache

from pydantic import Field, PositiveFloat
from pydantic_settings import BaseSettings, SettingsConfigDict

from agents.flow import until_one_ends
from agents.kafka.metrics import Progress, metrics_served
from agents.kafka.roles import Roles
from agents.pool import Pool, usable_processes
from shimai.environment import read_environment
from shimai.folder import DataFolder
from streams.kafka.broker_settings import read_kafka_settings
from streams.kafka.producer import Producer
from streams.kafka.topics import ensure_topics

log = logging.getLogger("shimai.worker")

# At Python's 5 ms, each read from SQLite or a socket would wait that long for a busy owner's thread.
SWITCH_SECONDS = 0.0005
# Less than the 30 seconds that orchestrators usually allow.
STOP_SECONDS = 25


class Monitoring(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHIMAI_", env_ignore_empty=True)

    metrics_host: str = Field("127.0.0.1", description="Where a worker serves health and metrics.")
    metrics_port: int | None = Field(
        None, ge=1, le=65535, description="The port for health and metrics; without it there are none."
    )
    stall_seconds: PositiveFloat = Field(
        120, description="How long a role may make no progress before it is unhealthy."
    )


def work(folder: DataFolder, roles: Sequence[str]) -> None:
    settings, monitoring = read_kafka_settings(), read_environment(Monitoring)
    sys.setswitchinterval(SWITCH_SECONDS)
    progress = [Progress(role, _limit_time_to_stop) for role in roles]
    with ExitStack() as stack:
        if port := monitoring.metrics_port:
            stack.enter_context(
                metrics_served(monitoring.metrics_host, port, progress, monitoring.stall_seconds)
            )
        topics = ensure_topics(settings)
        # The runner is left last: it waits for its threads, which may be waiting for the producer.
        runner = stack.enter_context(asyncio.Runner())
        producer = stack.enter_context(closing(Producer(settings)))
        pool = stack.enter_context(Pool(max(usable_processes(), 2)))
        log.info("Running %s on %s.", ", ".join(roles), settings.brokers)
        runner.run(_run_roles(Roles(folder, settings, topics, producer, pool), progress))
    log.info("Stopped.")


async def _run_roles(roles: Roles, progress: Sequence[Progress]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async def told_to_stop() -> None:
        try:
            await stop.wait()
        finally:  # also when a role has failed
            _limit_time_to_stop()

    await until_one_ends(told_to_stop(), *(getattr(roles, each.role)(each) for each in progress))


@cache
def _limit_time_to_stop() -> None:
    """Counts from the first call. Kafka clients wait without end for brokers that are gone."""

    def give_up() -> None:
        log.error(
            "Leaving without a last commit, as a server does not answer. Messages in hand will come again."
        )
        os._exit(1)

    timer = threading.Timer(STOP_SECONDS, give_up)
    timer.daemon = True
    timer.start()
