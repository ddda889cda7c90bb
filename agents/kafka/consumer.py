"""A topic as a source. Each role is a consumer group of its own, and commits only what it has finished."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller
from typing import Any

import faust
from aiokafka import TopicPartition
from aiokafka.errors import GroupAuthorizationFailedError, KafkaError, TopicAuthorizationFailedError
from faust.types import Message, StreamT

from agents.kafka.faust_consumer import ConsumingApp
from agents.kafka.metrics import LAG, MESSAGES, MISSED, Progress
from agents.sources import Batch, Source
from shimai.articles import Reject, missed
from shimai.errors import ShimaiError
from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.topics import Topics

log = logging.getLogger("shimai.worker")

# Long enough for the messages of one fetch to make one batch.
LINGER_SECONDS = 0.02
WATCH_SECONDS = 1.0
BUFFERED_MESSAGES = 1024
# A consumer that has not fetched for this long leaves its group, and Faust never joins it again. One stops
# fetching whenever it waits out an outage or stands by, so the health check looks for stalls instead.
NEVER_SECONDS = 100 * 365 * 86_400


class TopicSource:
    """Its batches hold Faust's messages, and a reject for any that the brokers deleted unread."""

    def __init__(
        self,
        settings: KafkaSettings,
        progress: Progress,
        topic: str,
        most: int,
        linger: float = LINGER_SECONDS,
    ) -> None:
        session = settings.session_seconds
        self.app = ConsumingApp(
            f"{settings.prefix}-{progress.role}",
            broker=[f"kafka://{address}" for address in settings.addresses],
            broker_credentials=credentials_of(settings),
            broker_heartbeat_interval=session / 6,
            broker_session_timeout=session,
            broker_rebalance_timeout=session,
            broker_request_timeout=session + 30,
            broker_max_poll_interval=NEVER_SECONDS,
            consumer_auto_offset_reset="earliest",
            key_serializer="raw",
            value_serializer="raw",
            stream_buffer_maxsize=BUFFERED_MESSAGES,
            stream_processing_timeout=NEVER_SECONDS,
            stream_wait_empty=False,  # what is in hand at a stop or a rebalance is delivered again
            stream_recovery_delay=0,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
        )
        # Faust's acks would commit what it drops in a rebalance, and cost more with every gap.
        self.app.agent(self.app.topic(topic, acks=False), name=progress.role)(self._take)
        self._progress, self._is_compacted = progress, topic == Topics.of(settings).decisions
        self._taken: asyncio.Queue[Message] = asyncio.Queue(most)
        self.expected: dict[TopicPartition, int] = {}  # the offset of each partition's next message
        self._finished: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}
        self._in_hand, self._linger = 0, linger
        # The owner's input counts as finished only up to where its decisions are published.
        self.most_to_commit: Callable[[], float] = lambda: float("inf")

    async def _take(self, stream: StreamT[Any]) -> None:
        async for event in stream.events():
            self._in_hand += 1
            await self._taken.put(event.message)

    async def batches(self) -> Source:
        while True:
            messages = [await self._taken.get()]
            await asyncio.sleep(0 if self._taken.full() else self._linger)
            messages += (self._taken.get_nowait() for _ in range(self._taken.qsize()))
            yield Batch([*await self._missed(messages), *messages], committed=partial(self._finish, messages))

    async def _missed(self, messages: Sequence[Message]) -> list[Reject]:
        """A gap may also be what another worker read before a rebalance, or a transaction's one marker."""
        rejects = []
        for message in () if self._is_compacted else messages:
            tp = TopicPartition(message.topic, message.partition)
            first = self.expected.get(tp, 0)
            if message.offset > first + (tp in self.expected):
                first = max(first, await self._ask(methodcaller("committed", tp)) or 0)
                kept = (
                    await self._ask(methodcaller("beginning_offsets", [tp])) if message.offset > first else {}
                )
                if (end := min(kept.get(tp, 0), message.offset)) > first:
                    rejects.append(missed(tp.topic, tp.partition, first, end))
                    log.warning("%s: %s; send those articles again.", rejects[-1].source, rejects[-1].reason)
                    MISSED.labels(self._progress.role).inc(end - first)
            self.expected[tp] = max(message.offset + 1, first)
        return rejects

    def _finish(self, messages: Sequence[Message]) -> None:
        self._in_hand -= len(messages)
        self._finished.update((TopicPartition(m.topic, m.partition), m.offset + 1) for m in messages)
        MESSAGES.labels(self._progress.role).inc(len(messages))
        self._progress.made()

    async def run(self) -> None:
        """Reads until it is cancelled, or Faust fails."""
        self.app.finalize()
        try:
            await self.app.start()
            while not self.app.crashed:
                await asyncio.sleep(WATCH_SECONDS)
                await self._ask(self._commit)
                await self._measure_lag()
            raise self.app.crash_reason or RuntimeError("Faust stopped")
        finally:
            self._progress.stopping()
            with suppress(Exception):
                await self.app.ask(self._commit)
            await self.app.stop()

    async def _ask(self, request: Callable[..., Any]) -> Any:
        while True:
            try:
                return await self.app.ask(request)
            except (GroupAuthorizationFailedError, TopicAuthorizationFailedError) as error:
                raise ShimaiError(
                    f"Kafka does not let this account read as {self.app.conf.id}: {error!r}"
                ) from error
            except (KafkaError, TimeoutError) as error:
                log.warning("Kafka did not take a request (%r); trying again.", error)
            await asyncio.sleep(WATCH_SECONDS)

    async def _commit(self, consumer: Any) -> None:
        if not self.app.rebalancing:
            most, assigned = self.most_to_commit(), consumer.assignment()
            offsets = {tp: int(min(end, most)) for tp, end in self._finished.copy().items()}
            if new := {
                tp: at for tp, at in offsets.items() if tp in assigned and at > self._committed.get(tp, 0)
            }:
                await consumer.commit(new)
            self._committed = offsets  # those that have gone to another worker are its to commit

    async def _measure_lag(self) -> None:
        """Having nothing to do counts as progress, but only the brokers can say that there is nothing."""

        async def unfetched(consumer: Any) -> int:
            ends = await consumer.end_offsets(consumer.assignment())
            return sum([max(end - await consumer.position(tp), 0) for tp, end in ends.items()])

        if not self.app.rebalancing:
            buffered = sum(channel.queue.qsize() for channel in self.app.topics)
            LAG.labels(self._progress.role).set(lag := await self._ask(unfetched) + buffered + self._in_hand)
            if not lag:
                self._progress.made()


def credentials_of(settings: KafkaSettings) -> Any:
    context = settings.tls_context()
    if settings.username:
        return faust.SASLCredentials(
            username=settings.username,
            password=settings.password.get_secret_value(),
            ssl_context=context,
            mechanism=settings.sasl_mechanism,
        )
    return context and faust.SSLCredentials(context)
