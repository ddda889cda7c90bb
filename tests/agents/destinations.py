"""Each sink, with a way to commit records for it and to see what arrived.

Run as a module, it delivers in a process that kills itself at a chosen moment.
"""

import asyncio
import base64
import json
import os
import random
import signal
import sys
import uuid
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from agents import webhook_sink
from agents.kafka.decision_log import decode_record
from agents.kafka.lease import Lease
from agents.owner import Owner
from agents.owner_settings import read_alert_settings
from agents.search_sink import SearchSink
from indexer.decisions import ArticleStored
from indexer.elastic.layout import alias, prepare
from indexer.sqlite.alert_ledger import read_ledger, write_ledger
from indexer.sqlite.database import transaction
from shimai.alerts.alert_records import Entry
from shimai.errors import UnavailableError
from shimai.folder import DataFolder
from streams.kafka.broker_settings import read_kafka_settings
from streams.kafka.producer import Producer
from tests.indexer.newsroom import Newsroom, Served
from tests.servers.kafka import Broker
from tests.servers.stub import stub_server
from tests.shimai.alerts.samples import alert

UNFIT = "unfit"


class Articles:
    """For the sinks that carry the outbox."""

    def __init__(self, root):
        Owner.open(DataFolder(root)).close()
        self.room = Newsroom(root)

    def commit(self, names):
        with transaction(self.room.db):
            for name in names:
                self.room.add(name, "标题", **(self.unfit_fields if name == UNFIT else {}))

    def set_aside(self):
        rows = self.room.db.execute("SELECT source, reason FROM rejects")
        return {source.removeprefix("undelivered article "): reason for source, reason in rows}


class Search(Articles):
    unfit_fields = {"outlet": "长" * 20_000}  # noqa: RUF012
    why_unfit = "immense term"
    sending = (SearchSink, "deliver")

    def __init__(self, root, stack, search_server_url):
        super().__init__(root)
        self.served = stack.enter_context(closing(Served(self.room, search_server_url())))
        server = self.served.server
        self.environment = {
            "SHIMAI_ELASTICSEARCH_URL": search_server_url(),
            "SHIMAI_ELASTICSEARCH_PREFIX": server.prefix,
        }
        prepare(server, set())
        # As an operator might change it. Lucene then refuses a value of over 32 kB.
        unlimited = {"properties": {"outlet": {"type": "keyword", "ignore_above": 100_000}}}
        server.request("PUT", f"/{alias(server.prefix, 'articles')}/_mapping", unlimited)

    @staticmethod
    @contextmanager
    def open(folder):
        with closing(SearchSink(folder)) as sink:
            yield sink

    def outage(self):
        return mock.patch("indexer.elastic.server.Server._send", side_effect=UnavailableError("it is down"))

    def received(self):
        self.served.write([])
        return [article.id for article in self.served.catalog.articles()]


class Kafka(Articles):
    unfit_fields = {"outlet": base64.b64encode(random.Random(0).randbytes(1_100_000)).decode()}  # noqa: RUF012
    why_unfit = "too large"
    sending = (Lease, "deliver")

    def __init__(self, root, stack, search_server_url):
        super().__init__(root)
        self.broker = Broker()
        self.environment = self.broker.environment

    @staticmethod
    @contextmanager
    def open(folder):
        settings = read_kafka_settings()
        with (
            closing(Producer(settings)) as producer,
            closing(Lease(folder, settings, producer, lambda: None)) as lease,
        ):
            with Owner.open(folder, on_kafka=True) as owner:
                asyncio.run(lease.claim())
                lease.bring_up_to_date(owner)
            yield lease

    def outage(self):
        return mock.patch.object(Producer, "send", side_effect=UnavailableError("it is down"))

    def received(self):
        """As the topic holds them once it is compacted."""
        latest = {
            each.key(): decode_record(each.value())
            for each in self.broker.messages(self.broker.topics.decisions)
        }
        told = (getattr(record, "decision", None) for record in latest.values())
        return [decision.key for decision in told if isinstance(decision, ArticleStored)]


class Webhook:
    why_unfit = "HTTP 422"
    sending = (webhook_sink, "post")

    def __init__(self, root, stack, search_server_url):
        self.room, self._status, self._taken = Newsroom(root), 200, {}
        url, _ = stack.enter_context(stub_server(self._answer))
        self.environment = {"SHIMAI_WEBHOOK_URL": f"{url}/{uuid.uuid4().hex}"}

    def _answer(self, request):
        status = 422 if UNFIT.encode() in request.body else self._status
        if status == 200:  # a receiver drops a repeat by its id
            self._taken |= {each["id"]: each["title"] for each in json.loads(request.body)["alerts"]}
        return status, {}

    def commit(self, names):
        now = datetime.now(UTC)
        write_ledger(self.room.db, [Entry(alert=alert(name), anchors=[], decided_at=now) for name in names])

    @staticmethod
    @contextmanager
    def open(folder):
        with closing(webhook_sink.WebhookSink(folder, read_alert_settings())) as sink:
            yield sink

    def outage(self):
        return mock.patch.object(self, "_status", 503)

    def received(self):
        return list(self._taken.values())

    def set_aside(self):
        return {
            each.alert.title: each.error for each in read_ledger(self.room.db) if each.progress == "failed"
        }


def deliver_and_die(kind, root, moment, sends_before):
    """`moment` is "before" or "after" a send."""
    holder, name = kind.sending
    send, count = getattr(holder, name), iter(range(1000))

    def fatal_send(*arguments):
        is_fatal = next(count) == sends_before
        result = None if is_fatal and moment == "before" else send(*arguments)
        if is_fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    setattr(holder, name, fatal_send)
    with ExitStack() as stack:
        sink = stack.enter_context(kind.open(DataFolder(root)))
        while sink.step() is not None:
            pass


if __name__ == "__main__":
    deliver_and_die(globals()[sys.argv[1]], Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
