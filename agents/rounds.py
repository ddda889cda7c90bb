"""The pace of `shimai run`: all happens at fixed article counts, so timing cannot change the result."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from agents.alerting import alerts_for
from agents.batches import REJECTS_SHOWN, AnalysedBatch, Arrival, RawBatch, Receipt
from agents.embedded import Send, run_embedded
from agents.filing import Outcome
from agents.learner import Learner
from agents.owner import Owner
from agents.owner_thread import OwnerThread, accept_with_receipt
from agents.pool import Pool
from agents.posts import next_posts
from indexer.sqlite.database import transaction
from indexer.sqlite.inbox import last_posted
from indexer.sqlite.rejects import forget_reject, reject_key
from indexer.sqlite.status import read_status
from shimai.analysis import AnalysedArticle
from shimai.articles import RawRecord, Reject
from streams.envelopes import unseal

# Batches in flight: enough to keep the pool busy while the owner clusters. A batch is analysed with the
# snapshot that was due when the batch this far before it had been stored.
WINDOW = 48


@dataclass
class Summary:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    first_rejects: list[Reject] = field(default_factory=list)
    title_only: int = 0
    events: int = 0

    @property
    def readable(self) -> int:
        return self.outcomes["added"] + self.outcomes["corrected"] + self.outcomes["known"]


class Rounds:
    def __init__(
        self, pool: Pool, cluster_every: int, on_batch: Callable[[int], None], retried: Iterable[Reject]
    ) -> None:
        self._pool, self._cluster_every, self._on_batch = pool, cluster_every, on_batch
        self._retried = {reject_key(reject): reject for reject in retried}
        self._summary = Summary()
        self._stored: asyncio.Queue[asyncio.Future[int]] = asyncio.Queue()  # a snapshot for each stored batch
        self._in_flight: deque[int] = deque()  # how many records of the input each batch holds

    async def run(self, owner: Owner, batches: Iterator[Sequence[RawRecord | Reject]]) -> Summary:
        """Closes the owner at the end."""
        with OwnerThread(owner) as thread, alerts_for(owner.folder) as alerts:
            learner = Learner(owner.folder, thread, self._pool)
            accept = partial(self._accept, thread, learner)
            feed = partial(self._feed, thread, learner, batches)
            await run_embedded(owner.folder, self._pool, accept, lambda send: [feed(send)])
            await thread.call(self._finish)
            if alerts:
                await thread.call(lambda owner: alerts.finish(owner.db))
            await learner.newest
        return self._summary

    async def _feed(
        self,
        thread: OwnerThread,
        learner: Learner,
        batches: Iterator[Sequence[RawRecord | Reject]],
        send: Send,
    ) -> None:
        snapshot = await learner.newest

        async def push(arrivals: Sequence[Arrival], records: int, receipt: Receipt | None = None) -> None:
            nonlocal snapshot
            if len(self._in_flight) == WINDOW:
                snapshot = await (await self._next_stored())
            self._in_flight.append(records)
            await send(RawBatch(arrivals, snapshot, receipt))
            await asyncio.sleep(0)

        async def push_inbox() -> None:
            after, end = 0, await thread.call(lambda owner: last_posted(owner.db))
            while after < end and (posts := await next_posts(thread, after)):
                await push(posts.arrivals, 0, posts.receipt)
                after = posts.last

        async def drain() -> None:
            while self._in_flight:
                await self._next_stored()

        await push_inbox()
        for batch in batches:
            await push(batch, len(batch))
        await drain()
        await push_inbox()  # what was posted meanwhile
        await drain()

    async def _next_stored(self) -> asyncio.Future[int]:
        snapshot = await self._stored.get()
        if records := self._in_flight.popleft():
            self._on_batch(records)
        return snapshot

    async def _accept(self, thread: OwnerThread, learner: Learner, batch: AnalysedBatch) -> None:
        await thread.call(partial(self._store, batch))
        await learner.start_if_due()
        self._stored.put_nowait(learner.newest)

    def _store(self, batch: AnalysedBatch, owner: Owner) -> None:
        items = [unseal(envelope) for envelope in batch.envelopes]
        for item in items:
            if isinstance(item, AnalysedArticle):
                self._summary.title_only += not item.article.content
            elif isinstance(item, Reject):
                self._retried.pop(reject_key(item), None)
                if len(self._summary.first_rejects) < REJECTS_SHOWN:
                    self._summary.first_rejects.append(item)
        while items:
            room = max(1, self._cluster_every - owner.pending)
            now, items = items[:room], items[room:]
            self._summary.outcomes += accept_with_receipt(owner, now, None if items else batch.receipt)
            if owner.pending >= self._cluster_every and (job := owner.plan()):
                owner.apply(job())

    def _finish(self, owner: Owner) -> None:
        with transaction(owner.db):
            for reject in self._retried.values():
                forget_reject(owner.db, reject)
        owner.settle(self._pool)
        self._summary.events = read_status(owner.db).events
