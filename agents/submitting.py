"""Handing articles and commands to whoever owns the events."""

import os
from contextlib import closing

from agents.ingest import take_inbox
from indexer.sqlite.correction_steps import check_correction
from indexer.sqlite.database import open_database
from indexer.sqlite.inbox_table import SqliteInbox
from indexer.sqlite.outbox import read_publication
from shimai.commands import Command
from shimai.events.corrections import Correction
from shimai.folder import DataFolder
from streams.inbox import Inbox


def uses_kafka() -> bool:
    """Whether workers own the events. If so, no embedded agents should run."""
    return bool(os.environ.get("SHIMAI_KAFKA_BROKERS"))


def holds_the_events(folder: DataFolder) -> bool:
    """On Kafka, the owner's folder may be on another machine, and this one something else."""
    if not uses_kafka() or not folder.database.exists():
        return not uses_kafka()
    with closing(open_database(folder)) as db:
        return bool(read_publication(db).archive)


def open_inbox(folder: DataFolder) -> Inbox:
    if not uses_kafka():
        return SqliteInbox(folder)
    from streams.kafka.broker_settings import read_kafka_settings
    from streams.kafka.topic_inbox import KafkaInbox

    return KafkaInbox(read_kafka_settings())


def submit(folder: DataFolder, command: Command) -> bool:
    """True if it was carried out at once, False if it waits for an owner. Raises if it is not valid."""
    if isinstance(command, Correction) and holds_the_events(folder):
        with closing(open_database(folder)) as db:
            check_correction(db, command)
    with closing(open_inbox(folder)) as inbox:
        inbox.correct(command)
    return not uses_kafka() and take_inbox(folder) is not None
