"""Handing articles and corrections to whoever owns the events."""

import os
from contextlib import closing
from functools import partial

from indexer.sqlite.corrections import check_correction
from indexer.sqlite.database import open_database
from indexer.sqlite.inbox import SqliteInbox, read_commands, remove_posts
from indexer.sqlite.outbox import read_publication
from shimai.events.corrections import Correction
from shimai.folder import DataFolder
from shimai.retention import Command, Regroup
from streams.inbox import Inbox


def uses_kafka() -> bool:
    """Whether workers own the events. If so, no embedded agents should run."""
    return bool(os.environ.get("SHIMAI_KAFKA_BROKERS"))


def holds_the_events(folder: DataFolder) -> bool:
    """On Kafka, the owner's folder may be on another machine, and this one something else."""
    if not uses_kafka():
        return True
    if not folder.database.exists():
        return False
    with closing(open_database(folder)) as db:
        return bool(read_publication(db).archive)


def open_inbox(folder: DataFolder) -> Inbox:
    if not uses_kafka():
        return SqliteInbox(folder)
    from streams.kafka.inbox import KafkaInbox
    from streams.kafka.settings import read_kafka_settings

    return KafkaInbox(read_kafka_settings())


def submit_correction(folder: DataFolder, correction: Correction) -> bool:
    """True if it was applied at once, False if it waits for the running owner. Raises if it is not valid."""
    if holds_the_events(folder):
        with closing(open_database(folder)) as db:
            check_correction(db, correction)
    return submit_command(folder, correction)


def submit_command(folder: DataFolder, command: Command) -> bool:
    with closing(open_inbox(folder)) as inbox:
        inbox.correct(command)
    return not uses_kafka() and _apply_waiting_commands(folder)


def _apply_waiting_commands(folder: DataFolder) -> bool:
    """All of them, in order: an older one that was applied later would undo a newer one."""
    from agents.owner_thread import accept_with_receipt, own_if_free

    owner = own_if_free(folder)
    if owner is None:
        return False
    with owner:
        waiting = read_commands(owner.db)
        accept_with_receipt(owner, list(waiting.values()), partial(remove_posts, numbers=list(waiting)))
        if Regroup() in waiting.values():
            owner.settle()
        else:
            owner.describe()
    return True
