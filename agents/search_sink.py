"""Keeping the search server current without Kafka.

With each page, the server is told the folder's id and how far it has come. That shows up indices that are
another folder's, or that have seen more than this folder has, as those of a backup's original have.
"""

import time
import uuid
from collections.abc import Callable, Sequence

from agents.sinks import OutboxSink
from indexer.decisions import EntrySet, version_of
from indexer.elastic.reindex import reindex
from indexer.elastic.server import connect
from indexer.elastic.writer import HEAT_SECONDS, Writer
from indexer.sqlite import outbox
from indexer.sqlite.database import is_writable
from indexer.sqlite.outbox_decisions import EPOCH
from indexer.sqlite.state_entries import FOLDER_ID, folder_id, read_entry
from shimai.articles import Reject
from shimai.errors import ShimaiError, UnavailableError
from shimai.folder import DataFolder


class SearchSink(OutboxSink):
    name = "the search server"

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self.server = folder, connect()
        self._writer = Writer(self.server, folder)
        self._is_checked = False
        self._heat_at = 0.0
        super().__init__(folder, outbox.SEARCH)
        is_known = is_writable(folder) or read_entry(self.db, FOLDER_ID, str) is not None
        self._folder_id = folder_id(self.db) if is_known else uuid.uuid4().hex
        self._newest = outbox.last_sequence(self.db)  # before this owner has decided anything

    def step(self) -> float | None:
        if not self._is_checked:
            self._check_indices()
        pause = super().step()
        if pause is None and time.monotonic() >= self._heat_at:
            self._expect_indices()
            self._writer.refresh_heat()
            self._heat_at = time.monotonic() + HEAT_SECONDS
        return pause

    def deliver(self, page: outbox.Page) -> Sequence[Reject]:
        if not page.changes:
            return []
        self._expect_indices()
        self._newest = max(self._newest, page.sequence)
        return page.set_aside(self._writer.write([*page.decisions, self._mark(page.sequence)]))

    def rebuild(self, on_page: Callable[[int], object] = lambda _: None) -> None:
        sequence, refused = reindex(self.server, self._folder, on_page)
        self._writer.write([self._mark(sequence)])
        if is_writable(self._folder):
            self.save(sequence, refused)
        elif refused:
            raise ShimaiError(f"the search server refused {refused[0].source}: {refused[0].reason}")

    def close(self) -> None:
        self._writer.close()
        super().close()

    def _mark(self, sequence: int) -> EntrySet:
        version = version_of(read_entry(self.db, EPOCH, int) or 0, sequence)
        return EntrySet(FOLDER_ID, version, self._folder_id)

    def _expect_indices(self) -> None:
        if not self._writer.is_whole():
            self._is_checked = False
            raise UnavailableError(f"indices {self.server.prefix}-* were deleted, and are to be filled again")

    def _check_indices(self) -> None:
        theirs, stored = self._writer.folder_mark(), outbox.read_cursor(self.db, outbox.SEARCH)
        self.cursor = self._saved = stored  # `shimai reindex` may have moved it
        ours = self._mark(max(self._newest, stored))
        if theirs and theirs.value == ours.value and theirs.version > ours.version:
            self.save(outbox.APART)  # for good, as this folder's own changes would soon hide it
        if theirs and (theirs.value != ours.value or self.cursor == outbox.APART):
            raise ShimaiError(
                f"the indices {self.server.prefix}-* are another data folder's, or another copy's; set "
                "another SHIMAI_ELASTICSEARCH_PREFIX, or replace them with `shimai reindex`"
            )
        if not theirs or not self._writer.is_whole():
            self.save(0)
            self._writer.write([])
        else:
            self.save(min(stored, max(theirs.version - self._mark(0).version, 0)))
        if theirs and self.cursor < outbox.read_cursor(self.db, outbox.TRIMMED):
            self.rebuild()  # it was pruned with no server named, and the outbox no longer says what went
        self._is_checked, self._caught_up_with = True, None
