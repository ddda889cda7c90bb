"""Keeping the search server current without Kafka, so that a server shows what is posted to it."""

import asyncio
from contextlib import closing

from agents.indexing import Indexer
from indexer.elastic.writer import open_writer
from indexer.sqlite.database import open_database
from indexer.sqlite.decisions import EPOCH, pages_of_decisions
from indexer.sqlite.entries import read_entry
from indexer.sqlite.outbox import last_sequence, read_page
from shimai.folder import DataFolder

POLL_SECONDS = 0.2


class Mirror:
    """It copies what is decided from now on. An archive is copied only on request, by `shimai reindex`."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        with closing(open_database(folder)) as db:
            self._copied = last_sequence(db)

    async def keep_current(self) -> None:
        with closing(open_database(self._folder)) as db, closing(open_writer(self._folder)) as writer:
            indexer, epoch = Indexer(writer), read_entry(db, EPOCH, int) or 0
            while True:
                if last_sequence(db) > self._copied:
                    page = read_page(db, epoch, self._copied)
                    await indexer.write([change.decision for _, change in page.changes if change.decision])
                    self._copied = page.sequence
                await asyncio.sleep(POLL_SECONDS)


def copy_all_decisions(folder: DataFolder) -> None:
    """After a command that changed the archive while no owner ran."""
    with closing(open_database(folder)) as db, closing(open_writer(folder)) as writer:
        for page in pages_of_decisions(db):
            writer.write(page)
