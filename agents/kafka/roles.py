"""The three roles on Kafka. Each imports what only it needs when it starts."""

import asyncio
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from aiokafka import TopicPartition
from faust.types import Message

from agents.analyse_agent import BATCHES_PER_PROCESS, begin_analysing, warm_up
from agents.flow import Step, flow, until_one_ends
from agents.kafka.consumer import TopicSource
from agents.kafka.decision_log import decode_record
from agents.kafka.metrics import DEAD_LETTERS, IS_OWNER, OUTCOMES, RETRIES, Progress
from agents.owner_settings import read_alert_settings
from agents.pool import Pool
from agents.schedule import Schedule
from agents.sinks import insist
from agents.sources import BATCH_RECORDS, Batch, InboxSource, Source
from indexer.sqlite import outbox
from indexer.sqlite.database import open_database
from shimai.articles import RawRecord, Reject
from shimai.commands import Command
from shimai.environment import read_environment
from shimai.folder import DataFolder
from shimai.knowledge.snapshots import latest_snapshot
from streams.envelopes import Item, unseal
from streams.kafka import messages
from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.producer import Producer
from streams.kafka.topic_inbox import KafkaInbox
from streams.kafka.topics import Topics

ANALYSED_PER_BATCH, DECISIONS_PER_BATCH = 256, 500
# Placing one article costs the owner nearly as much as placing five.
OWNER_LINGER_SECONDS = 0.08
# A message that claims to be from before 2001 has no time, or a wrong one.
EARLIEST_TIME = 1e9


@dataclass(frozen=True)
class Roles:
    """Each runs until it is cancelled, or fails."""

    folder: DataFolder
    settings: KafkaSettings
    topics: Topics
    producer: Producer
    pool: Pool

    async def analyse(self, progress: Progress) -> None:
        async def analyse_batch(batch: Batch) -> Batch:
            missed = [
                messages.analysed_message(self.topics, each)
                for each in batch.items
                if isinstance(each, Reject)
            ]
            raw = batch.items[len(missed) :]
            records = list(map(_record, raw))
            items = await begin_analysing(self.pool, self.folder, latest_snapshot(self.folder), records)()
            results = zip(map(_origin, raw), records, items, strict=True)
            found = [
                message for each in results for message in messages.analysis_messages(self.topics, *each)
            ]
            return replace(batch, items=missed + found)

        # All of them now: one that started under load would hold up its batch, and every batch behind that.
        for _ in range(self.pool.processes):
            self.pool.submit(warm_up, self.folder)
        source, at_once = (
            TopicSource(self.settings, progress, self.topics.raw, BATCH_RECORDS),
            BATCHES_PER_PROCESS * self.pool.processes,
        )
        steps = [Step(analyse_batch, at_once), Step(self._send)]
        await until_one_ends(source.run(), flow(source.batches(), steps, at_once))

    async def events(self, progress: Progress) -> None:
        from agents.kafka.lease import Lease
        from agents.loop import run_loop
        from agents.owner import Owner

        async def unapplied(applied: int) -> Source:
            async for batch in source.batches():
                new = [each for each in batch.items if isinstance(each, Reject) or each.offset >= applied]
                applied = max(applied, batch.items[-1].offset + 1)
                receipt = partial(outbox.write_publication, input_offset=applied)
                yield replace(batch, items=list(map(_item, new)), receipt=receipt)

        def count(_: Batch, outcomes: Counter[str]) -> None:
            for outcome, articles in (+outcomes).items():
                OUTCOMES.labels(outcome).inc(articles)

        async def own() -> None:
            applied = await owner.call(partial(lease.bring_up_to_date, owner))
            source.expected[TopicPartition(self.topics.analysed, 0)] = applied
            source.most_to_commit = lambda: lease.published_input
            loop = run_loop(
                owner, self.pool, unapplied(applied), schedule, on_stored=count, sinks=[lease], window=1
            )
            await until_one_ends(source.run(), loop, self._forward_inbox())

        schedule, _ = (
            read_environment(Schedule),
            read_alert_settings(),
        )  # a bad one is refused now, not on taking over
        source = TopicSource(
            self.settings, progress, self.topics.analysed, ANALYSED_PER_BATCH, OWNER_LINGER_SECONDS
        )
        with (
            Owner.open(self.folder, on_kafka=True) as owner,
            closing(Lease(self.folder, self.settings, self.producer, progress.made)) as lease,
        ):
            await lease.claim()
            try:
                with IS_OWNER.track_inprogress():
                    await until_one_ends(lease.keep_beating(), own())
            finally:
                progress.stopping()
                await asyncio.to_thread(lease.release)

    async def index(self, progress: Progress) -> None:
        from indexer.elastic.writer import HEAT_SECONDS, open_writer

        async def write(batch: Batch) -> Batch:
            told, refused = [], []
            for message in batch.items:
                try:
                    if isinstance(record := decode_record(message.value), outbox.Change) and record.decision:
                        told.append((message, record.decision))
                except ValueError as error:
                    refused.append(
                        (message, f"it is no decision of an owner ({error})", message.value or b"")
                    )
            if told:
                async with turn:
                    reasons = await insist(
                        partial(writer.write, [each for _, each in told]), on_retry=RETRIES.inc
                    )
                refused += [(told[at][0], reason, told[at][0].key) for at, reason in reasons.items()]
            return replace(
                batch,
                items=[messages.dead_letter(self.topics, _origin(m), why, text) for m, why, text in refused],
            )

        async def keep_heat_fresh() -> None:
            while True:
                async with turn:
                    await insist(writer.refresh_heat, on_retry=RETRIES.inc)
                await asyncio.sleep(HEAT_SECONDS)

        source, turn = (
            TopicSource(self.settings, progress, self.topics.decisions, DECISIONS_PER_BATCH),
            asyncio.Lock(),
        )
        with closing(open_writer(self.folder)) as writer:
            writing = flow(source.batches(), [Step(write), Step(self._send)], window=1)
            await until_one_ends(source.run(), writing, keep_heat_fresh())

    async def _send(self, batch: Batch) -> Batch:
        await insist(partial(self.producer.send, batch.items))
        DEAD_LETTERS.inc(sum(message.topic == self.topics.rejected for message in batch.items))
        return batch

    async def _forward_inbox(self) -> None:
        """What was left in the folder's own inbox, with no brokers named, joins the topics."""

        def forward(batch: Batch) -> None:
            with closing(KafkaInbox(self.settings)) as inbox, closing(open_database(self.folder)) as db:
                inbox.post([each for each in batch.items if not isinstance(each, Command)])
                for command in (each for each in batch.items if isinstance(each, Command)):
                    inbox.correct(command)
                batch.receipt(db)

        async for batch in InboxSource(self.folder).batches(follow=True):
            await insist(partial(forward, batch))


def _origin(message: Message) -> messages.Origin:
    return messages.Origin(message.topic, message.partition, message.offset)


def _record(message: Message) -> RawRecord:
    source = str(_origin(message))
    if named := dict(message.headers or ()).get(messages.SOURCE_HEADER):
        source = f"{named.decode(errors='replace')[: messages.MAX_SOURCE_CHARS]} ({source})"
    # The message's own time, so that "3 hours ago" means the same when the topic is replayed.
    sent = min(message.timestamp, time.time()) if message.timestamp > EARLIEST_TIME else time.time()
    return RawRecord(source, message.value or b"", datetime.fromtimestamp(sent, UTC))


def _item(message: Message | Reject) -> Item:
    if isinstance(message, Reject):
        return message
    try:
        return unseal(messages.unpack(message.value))
    except ValueError as error:
        reason = f"only Shimai writes to this topic; crawlers write to the raw one ({error})"
        return Reject(str(_origin(message)), reason, message.value or b"")
