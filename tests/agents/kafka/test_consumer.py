"""Reading a topic through Faust, in this process, where an agent can be held up."""

import asyncio
import time
from contextlib import closing
from functools import partial
from unittest import mock

import pytest
from aiokafka.consumer.subscription_state import SubscriptionState
from aiokafka.errors import GroupAuthorizationFailedError
from kafka import TopicPartition

from agents.flow import Step, flow, until_one_ends
from agents.kafka.consumer import BUFFERED_MESSAGES, TopicSource
from agents.kafka.lease import Lease
from agents.kafka.metrics import LAG, MISSED, Progress
from agents.kafka.roles import Roles
from agents.pool import Pool
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.articles import Reject
from shimai.errors import UnavailableError
from shimai.folder import DataFolder
from streams.kafka.messages import analysed_message
from streams.kafka.producer import Producer
from tests.agents.driving import PATIENCE, SAMPLE_LINES, eventually
from tests.servers.kafka import Broker


@pytest.fixture
def broker():
    return Broker()


@pytest.fixture
def roles(broker, tmp_path):
    with closing(Producer(broker.settings)) as producer, Pool(1) as pool:
        yield Roles(DataFolder(tmp_path), broker.settings, broker.topics, producer, pool)


@pytest.fixture
def fast_clock(monkeypatch):
    """For aiokafka, each second without a fetch is a day."""
    real = SubscriptionState.fetcher_idle_time.fget
    monkeypatch.setattr(SubscriptionState, "fetcher_idle_time", property(lambda state: 86_400 * real(state)))


class Reader:
    def __init__(self, broker):
        self.source = TopicSource(broker.settings, Progress("index"), broker.topics.decisions, 100)
        self.offsets, self.gate = [], asyncio.Event()

    async def _handle(self, batch):
        await self.gate.wait()
        self.offsets += [message.offset for message in batch.items]
        return batch

    def run(self):
        return until_one_ends(self.source.run(), flow(self.source.batches(), [Step(self._handle)], 1))


def until(check):
    return asyncio.to_thread(eventually, check)


def test_an_outage_far_past_the_poll_interval_ends_with_every_message_handled(broker, fast_clock):
    count = 3 * BUFFERED_MESSAGES
    broker.send(broker.topics.decisions, [b"x"] * count)

    async def scenario():
        reader = Reader(broker)

        async def outage():
            await until(lambda: LAG.labels("index")._value.get() > BUFFERED_MESSAGES)
            await asyncio.sleep(3)
            assert broker.shares("index") == [1]
            reader.gate.set()
            await until(lambda: len(reader.offsets) >= count)

        await until_one_ends(reader.run(), outage())
        return reader.offsets

    assert asyncio.run(scenario()) == list(range(count))
    assert broker.lag("index", broker.topics.decisions) == 0


def test_a_standby_takes_over_however_long_it_has_idled(broker, fast_clock):
    async def scenario():
        readers = {reader: asyncio.ensure_future(reader.run()) for reader in (Reader(broker), Reader(broker))}
        for reader in readers:
            reader.gate.set()
        await until(lambda: broker.shares("index") == [0, 1])
        await asyncio.sleep(3)
        standby, active = sorted(readers, key=lambda reader: len(reader.source.app.consumer.assignment()))
        readers[active].cancel()
        await asyncio.wait([readers[active]])
        broker.send(broker.topics.decisions, [b"x"])
        await until_one_ends(readers[standby], until(lambda: standby.offsets))
        return standby.offsets

    assert asyncio.run(scenario()) == [0]


def test_faust_keeps_no_record_of_gaps_and_a_failed_join_is_heard_of(broker):
    """These rest on its private names, and so fail if an upgrade moves them."""
    broker.send(broker.topics.decisions, [b"x"] * 9)
    broker.configure(
        broker.topics.decisions,
        {"min.compaction.lag.ms": 0, "segment.ms": 100, "min.cleanable.dirty.ratio": 0},
    )
    for key in (b"a", b"b", b"b", b"b", b"c"):
        time.sleep(0.15)
        with closing(Producer(broker.settings)) as producer:
            producer._producer.send(broker.topics.decisions, b"x", key).get()
    eventually(lambda: len(broker.messages(broker.topics.decisions)) == 4)

    async def scenario():
        reader = Reader(broker)
        reader.gate.set()

        async def check():
            await until(lambda: len(reader.offsets) == 4)
            assert not any(reader.source.app.consumer._gap.values())
            coordinator = await reader.source.app.ask(
                lambda consumer: asyncio.sleep(0, consumer._coordinator)
            )
            with mock.patch.object(coordinator, "check_errors", side_effect=GroupAuthorizationFailedError):
                await asyncio.sleep(PATIENCE)

        with pytest.raises(Exception, match="GroupAuthorizationFailed"):
            await until_one_ends(reader.run(), check())
        return reader.offsets

    assert asyncio.run(scenario()) == [8, 9, 12, 13]


def test_messages_that_retention_deleted_unread_are_reported(broker, roles, caplog):
    broker.send(broker.topics.raw, SAMPLE_LINES[:5])
    with broker.client() as admin:
        admin.delete_records({TopicPartition(broker.topics.raw, 0): 3})
    before = MISSED.labels("analyse")._value.get()

    def is_done():
        with closing(SqliteCatalog(roles.folder)) as catalog:
            return catalog.status().articles == 2

    async def scenario():
        await until_one_ends(
            roles.analyse(Progress("analyse")),
            roles.events(Progress("events")),
            until(lambda: roles.folder.lock.exists() and is_done()),
        )

    asyncio.run(scenario())
    with closing(SqliteCatalog(roles.folder)) as catalog:
        [reject], status = catalog.rejects(), catalog.status()
    assert (reject.source, status.missed) == (f"missed {broker.topics.raw}[0]@0-2", 3)
    assert MISSED.labels("analyse")._value.get() - before == 3
    assert "deleted up to 3 messages" in caplog.text


def test_the_owner_commits_its_input_only_once_the_decisions_are_published(broker, roles):
    roles.producer.send([analysed_message(broker.topics, Reject("somewhere", "some reason", b""))])
    lag = partial(broker.lag, "events", broker.topics.analysed)

    def is_stored():
        with closing(SqliteCatalog(roles.folder)) as catalog:
            return catalog.status().rejects

    async def check():
        with mock.patch.object(Lease, "deliver", side_effect=UnavailableError("not now")):
            await until(lambda: roles.folder.lock.exists() and is_stored())
            await asyncio.sleep(3)
            assert await asyncio.to_thread(lag) == 1
        await until(lambda: lag() == 0)

    async def scenario():
        await until_one_ends(check(), roles.events(Progress("events")))

    asyncio.run(scenario())


def test_what_faust_drops_in_a_rebalance_is_read_again_though_nothing_was_ever_committed(broker):
    broker.send(broker.topics.decisions, [b"x"] * 3)

    async def scenario():
        reader = Reader(broker)
        reader.source.most_to_commit = lambda: 0
        reader.gate.set()

        async def rebalance():
            await until(lambda: len(reader.offsets) == 3)
            await reader.source.app.consumer.perform_seek()  # how it gets back what it has dropped
            await asyncio.to_thread(eventually, lambda: len(reader.offsets) == 6, 20)

        await until_one_ends(reader.run(), rebalance())
        return reader.offsets

    assert asyncio.run(scenario()) == [0, 1, 2, 0, 1, 2]
