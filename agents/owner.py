"""The one owner of a data folder's events, in both the embedded and the Kafka setting."""

import asyncio
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import groupby
from typing import Self, TypeVar

import filelock
import msgspec

from agents.describing import Describer
from agents.pool import Work, complete
from indexer.sqlite import outbox, prune, reprint_index
from indexer.sqlite.correction_steps import apply_correction
from indexer.sqlite.database import open_database, transaction
from indexer.sqlite.filing import file_articles
from indexer.sqlite.frequency_store import is_derived
from indexer.sqlite.outlet_credits import refresh_outlets
from indexer.sqlite.record_writer import rebuild_relations
from indexer.sqlite.rejects import keep_reject, undelivered_key
from indexer.sqlite.report_store import count_unclustered, mark_all_unclustered
from indexer.sqlite.state_entries import LAST_CLUSTERED, folder_id, keep_report, write_entry
from indexer.sqlite.term_refresh import refresh_search_terms, terms_are_stale
from indexer.sqlite.watch_store import change_watches
from indexer.tracking.plan import Plan
from indexer.tracking.tracker import Tracker
from shimai.analysis import AnalysedArticle
from shimai.articles import Reject
from shimai.commands import Command, Prune, Regroup
from shimai.errors import FolderInUseError, ShimaiError
from shimai.events.weights import Weights, load_weights
from shimai.folder import DataFolder
from shimai.following import SourcesReport
from shimai.outlets import load_outlets
from shimai.search.watches import RemoveWatch, SaveWatch
from streams.envelopes import Item

T = TypeVar("T")

# Holds the indexes that every article touches at random, for a few hundred thousand articles.
CACHE_KIB = 64 * 1024
# Pages that every batch rewrites are then copied from the log to the file less often.
CHECKPOINT_KIB = 40_000
# How often SQLite asks whether to give up: rarely enough to cost nothing.
STEPS_BETWEEN_CHECKS = 50_000


class Owner:
    """For one thread at a time. After an exception, close it: its memory may be ahead of the file."""

    @classmethod
    def open(cls, folder: DataFolder, *, live: bool = True, on_kafka: bool = False) -> Self:
        """Unless `live`, nobody sees the events before they are settled, so articles are not placed at once.

        An owner `on_kafka` must `catch_up` itself, once it has compared the folder with the topic.
        """
        weights = load_weights(folder.weights)
        with ExitStack() as held:
            db = held.enter_context(closing(open_database(folder, create=True)))
            try:
                held.enter_context(filelock.FileLock(folder.lock, timeout=0, thread_local=False))
            except filelock.Timeout:
                raise FolderInUseError(
                    f"{folder.root} is in use by another run, server or worker; wait for it to end, "
                    "or name another folder with --data"
                ) from None
            if outbox.read_publication(db).archive and not on_kafka:
                # A restore from the topic would undo anyone else's work.
                raise FolderInUseError(
                    f"{folder.root} is on Kafka, so only `shimai worker events` writes to it"
                )
            owner = cls(folder, db, weights, live)
            if not on_kafka:
                owner.catch_up()
            owner._held.push(held.pop_all())
            return owner

    def __init__(self, folder: DataFolder, db: sqlite3.Connection, weights: Weights, live: bool) -> None:
        self.folder, self.db, self.is_live = folder, db, live
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        db.execute("PRAGMA temp_store = MEMORY")  # or a statement that can be undone writes a file
        [(page_bytes,)] = db.execute("PRAGMA page_size")
        db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_KIB * 1024 // page_bytes}")
        self._tracker = Tracker(db, weights)
        self._outlets = load_outlets(folder)
        self.describer = Describer(db, folder)
        self._plan: Plan | None = None
        self._emptied: dict[str, str] = {}
        self._held = ExitStack()
        self._thread = ThreadPoolExecutor(1, "owner")
        self._given_up = threading.Event()
        self._failure: BaseException | None = None

    def catch_up(self, *, afresh: bool = False) -> None:
        """Derives what a migration, a restore or the user's lists left to do; or, `afresh`, all of it."""
        folder_id(self.db)
        refresh_outlets(self.db, self._outlets)
        if afresh or terms_are_stale(self.db, self.folder):
            refresh_search_terms(self.db, self.folder)
        if afresh or not is_derived(self.db):
            rebuild_relations(self.db)
            self._tracker.rebuild()
        self._emptied = prune.emptied_events(self.db)

    @property
    def pending(self) -> int:
        """How many articles co-clustering has not seen yet."""
        return count_unclustered(self.db)

    def accept(self, items: Sequence[Item]) -> Counter[str]:
        """Stores articles and puts each in a known event if it fits. Batch sizes do not change the result."""
        outcomes: Counter[str] = Counter()
        with transaction(self.db):
            for _, run in groupby(items, lambda item: isinstance(item, Command)):
                articles = []
                for item in run:
                    if isinstance(item, AnalysedArticle):
                        articles.append(item)
                    elif isinstance(item, Reject) and (key := undelivered_key(item)):
                        outbox.publish_again(self.db, [key])
                        outcomes["known"] += 1
                    elif reject := item if isinstance(item, Reject) else self._obey(item):
                        keep_reject(self.db, reject)
                        outcomes["refused"] += 1
                filed = file_articles(self.db, articles, self._outlets)
                if back := {self._emptied.pop(each.article.id, None) for each in articles} - {None}:
                    prune.remove_if_empty(self.db, sorted(filter(None, back)), [])
                    self._plan, self.describer.is_void = None, True
                if self._plan and filed.changed and self._plan.involves(filed.changed):
                    self._plan = None
                if self.is_live:
                    self._tracker.place_at_once(filed.added)
                outcomes += filed.outcomes
        return outcomes

    def _obey(self, command: Command) -> Reject | None:
        if isinstance(command, Prune):
            prune.request_pruning(self.db, command.before)
        elif isinstance(command, SourcesReport):
            keep_report(self.db, command)
        elif isinstance(command, Regroup):
            self._plan = None
            mark_all_unclustered(self.db)
            reprint_index.credit_originals(self.db, reprint_index.reprinted_reports(self.db))
        else:
            try:
                if isinstance(command, SaveWatch | RemoveWatch):
                    change_watches(self.db, command)
                elif apply_correction(self.db, command):
                    self._plan, self.describer.is_void = None, True
            except ShimaiError as error:
                return Reject("correction", str(error), msgspec.json.encode(command))
        return None

    def clustering(self) -> Work:
        """One co-clustering. A correction made while its job runs voids it; the articles stay pending."""
        with transaction(self.db):
            self._plan = plan = self._tracker.plan()
        if plan:
            [result] = yield [plan.job]
            if self._plan:
                with transaction(self.db):
                    self._tracker.apply(plan, result)
                    write_entry(self.db, LAST_CLUSTERED, time.time())
        self._plan = None

    def prune_some(self, delivered: float = float("inf")) -> bool:
        """Whether there was anything to do. The sinks have `delivered` the outbox up to that sequence."""
        request = prune.next_request(self.db)
        if request and (numbers := prune.oldest_articles(self.db, request)):
            with transaction(self.db):
                self._tracker.remove(numbers)
        elif request and not prune.reclaim_some(self.db):
            prune.finish_pruning(self.db, request)
            outbox.trim(self.db, delivered)
        return request is not None

    def settle(self) -> None:
        while self.pending:
            complete(self.clustering())
        complete(self.describer.describing())

    async def call(self, step: Callable[[], T]) -> T:
        """Runs a step on the owner's own thread, so that the event loop stays free."""
        return await asyncio.wrap_future(self._thread.submit(self._run, step))

    def _run(self, step: Callable[[], T]) -> T:
        if self._given_up.is_set():
            raise self._failure or asyncio.CancelledError
        self.db.set_progress_handler(self._given_up.is_set, STEPS_BETWEEN_CHECKS)
        try:
            return step()
        except BaseException as error:
            self._failure = error
            self._given_up.set()  # its memory may be ahead of the file, so no later step may write
            raise
        finally:
            self.db.set_progress_handler(None, 0)

    def close(self) -> None:
        """A step that is still running is rolled back."""
        self._given_up.set()
        self._thread.shutdown(cancel_futures=True)
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
