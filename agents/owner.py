"""The one owner of a data folder's events, in both the embedded and the Kafka setting."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Self

import filelock
import msgspec

from agents.describing import Describer
from agents.filing import Outcome, file_articles
from agents.pool import Pool
from agents.tracking import Tracker
from agents.tracking_plan import Plan
from indexer.sqlite.articles import rebuild_identities
from indexer.sqlite.corrections import apply_correction
from indexer.sqlite.database import open_database, transaction
from indexer.sqlite.entries import LAST_CLUSTERED, write_entry
from indexer.sqlite.rejects import keep_reject
from indexer.sqlite.reports import count_unclustered, mark_all_unclustered
from indexer.sqlite.search_terms import refresh_search_terms, terms_are_stale
from shimai.analysis import AnalysedArticle
from shimai.articles import Reject
from shimai.errors import ShimaiError
from shimai.events.corrections import Correction
from shimai.events.regrouping import Regrouped, Regrouping
from shimai.events.weights import load_weights
from shimai.folder import DataFolder

# Fewer costs more for each article; more makes a large matrix of unrelated weeks.
CLUSTER_EVERY = 1000
# Holds the indexes that every article touches at random, for a few hundred thousand articles.
CACHE_KIB = 64 * 1024
# Pages that every batch rewrites are then copied from the log to the file less often.
CHECKPOINT_PAGES = 10_000


class FolderInUseError(ShimaiError):
    pass


class Owner:
    """For one thread at a time. After an exception, close it: its memory may be ahead of the file."""

    def __init__(self, folder: DataFolder, *, live: bool = True) -> None:
        """Unless `live`, nobody sees the events before `settle`, so articles are not placed before then."""
        self.folder = folder
        self._live = live
        weights = load_weights(folder.weights)
        self.db = open_database(folder, create=True)
        self._lock = filelock.FileLock(folder.lock, timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            self.db.close()
            raise FolderInUseError(
                f"{folder.root} is in use by another run, server or worker; wait for it to end, "
                "or name another folder with --data"
            ) from None
        self.db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        self.db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
        self._tracker = Tracker(self.db, weights)
        self._describer = Describer(self.db, folder)
        self._plan: Plan | None = None
        self._follow_dictionary()
        if self._tracker.is_underived:
            with transaction(self.db):
                self._tracker.rebuild()

    @property
    def pending(self) -> int:
        """How many articles co-clustering has not seen yet."""
        return count_unclustered(self.db)

    def accept(self, items: Sequence[AnalysedArticle | Reject | Correction]) -> Counter[Outcome]:
        """Stores articles and puts each in a known event if it fits. Batch sizes do not change the result."""
        outcomes: Counter[Outcome] = Counter()
        with transaction(self.db):
            for _, run in groupby(items, lambda item: isinstance(item, Correction)):
                articles = []
                for item in run:
                    if isinstance(item, AnalysedArticle):
                        articles.append(item)
                    elif reject := item if isinstance(item, Reject) else self._correct(item):
                        keep_reject(self.db, reject)
                        outcomes["refused"] += 1
                outcomes += self._store(articles)
        return outcomes

    def plan(self) -> Regrouping | None:
        """The next co-clustering, to be called anywhere and its result given to `apply`."""
        with transaction(self.db):
            self._plan = self._tracker.plan()
        return self._plan.job if self._plan else None

    def apply(self, result: Regrouped) -> None:
        """A correction made since `plan` voids the result; the articles then stay pending."""
        plan, self._plan = self._plan, None
        if plan:
            with transaction(self.db):
                self._tracker.apply(plan, result)
                write_entry(self.db, LAST_CLUSTERED, time.time())

    def describe(self, limit: int | None = None, pool: Pool | None = None) -> int:
        """Refreshes the records of events and stories that changed. Returns how many."""
        return self._describer.describe(limit, pool)

    def settle(self, pool: Pool | None = None) -> None:
        while job := self.plan():
            self.apply(job())
        self.describe(pool=pool)

    def regroup(self) -> None:
        """Has every article clustered again, as if it were new. Ids and corrections hold."""
        self._plan = None
        with transaction(self.db):
            mark_all_unclustered(self.db)

    def rebuild(self) -> None:
        """Derives everything again from the decisions, after they were restored or pruned."""
        self._plan = None
        self._follow_dictionary()
        with transaction(self.db):
            rebuild_identities(self.db)
            self._tracker.rebuild()
        self._describer.rebuild()

    def _store(self, items: Sequence[AnalysedArticle]) -> Counter[Outcome]:
        filed = file_articles(self.db, items)
        if self._plan and filed.changed and self._plan.involves(filed.changed):
            self._plan = None
        if self._live:
            self._tracker.place_at_once(filed.added)
        return filed.outcomes

    def _follow_dictionary(self) -> None:
        if terms_are_stale(self.db, self.folder):
            refresh_search_terms(self.db, self.folder)

    def _correct(self, correction: Correction) -> Reject | None:
        try:
            changed = apply_correction(self.db, correction)
        except ShimaiError as error:
            return Reject("correction", str(error), msgspec.json.encode(correction))
        if changed:
            self._plan = None
        return None

    def close(self) -> None:
        self.db.close()
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
