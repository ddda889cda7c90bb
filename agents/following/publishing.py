"""Following on Kafka: the batches go to the topics, and the positions stay on this machine."""

from collections.abc import Iterator
from contextlib import ExitStack, aclosing, closing, contextmanager
from functools import partial

import filelock

from agents.following.source import Following
from agents.sinks import insist
from agents.sources import Batch
from indexer.sqlite.database import open_database, transaction
from shimai.errors import FolderInUseError
from shimai.folder import DataFolder
from shimai.following import SourcesReport
from streams.inbox import Inbox
from streams.kafka.broker_settings import read_kafka_settings


@contextmanager
def positions_in(folder: DataFolder) -> Iterator[DataFolder]:
    """A folder of their own for each set of topics, as only the `events` worker writes to the data."""
    own = DataFolder(folder.root / "following" / read_kafka_settings().prefix)
    open_database(own, create=True).close()
    with ExitStack() as held:
        try:
            held.enter_context(filelock.FileLock(own.lock, timeout=0))
        except filelock.Timeout:
            raise FolderInUseError(
                f"another follower keeps its positions in {folder.root}; give that one all the sources, "
                "or name another folder with --data"
            ) from None
        yield own


async def keep_publishing(folder: DataFolder, following: Following, inbox: Inbox) -> None:
    """Runs until cancelled. A position moves once the brokers hold what lies before it."""

    def publish(batch: Batch) -> None:
        inbox.post([each for each in batch.items if not isinstance(each, SourcesReport)])
        for report in (each for each in batch.items if isinstance(each, SourcesReport)):
            inbox.correct(report)
        with transaction(db):
            batch.receipt(db)

    with positions_in(folder) as positions, closing(open_database(positions)) as db:
        async with aclosing(following.batches(folder, positions)) as batches:
            async for batch in batches:
                await insist(partial(publish, batch))
