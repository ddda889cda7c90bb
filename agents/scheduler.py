"""When the owner stores, clusters, describes, learns and prunes."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from agents.owner import Owner
from agents.pool import Pool, Work, advance, complete
from agents.sources import Batch
from indexer.sqlite.alert_decider import Decider
from indexer.sqlite.article_store import sample_texts
from indexer.sqlite.database import PAUSE_SECONDS, transaction
from indexer.sqlite.membership import last_number
from shimai.analysis import AnalysedArticle
from shimai.commands import Command, Prune, seconds_in
from shimai.knowledge.learning import SAMPLE_SIZE, due_at, learn_snapshot, snapshots_due
from shimai.knowledge.snapshots import latest_snapshot

if TYPE_CHECKING:
    from agents.schedule import Schedule

# In a run. Fewer costs more for each article; more makes a large matrix of unrelated weeks.
CLUSTER_EVERY = 1000
# Batches under way in a run: enough to keep the pool busy while the owner clusters.
WINDOW = 12
# Fewer, so that a correction does not wait long behind a backlog.
LIVE_WINDOW = 16
TICK_SECONDS = 0.1
# Of each kind, in one turn of a live owner: under a second's work.
DESCRIPTIONS_PER_TURN = 24
RETENTION_SECONDS = 3600
# So a short run learns during its last clustering, when the pool is idle. A long one must not wait.
LEARNING_WAITS_SECONDS = 2
# After so many articles a process holds 200 MB of words that describing does not need, so it is restarted.
LONG_RUN = 32_000


class Scheduler:
    """In a run all happens at fixed article counts, so timing cannot change the result.

    A live owner also goes by the clock, and stores articles while its jobs run.
    """

    def __init__(
        self,
        owner: Owner,
        pool: Pool,
        cluster_every: int | None,
        alerts: Decider | None,
        delivered: Callable[[], float],
    ) -> None:
        self._owner, self._pool, self._alerts = owner, pool, alerts
        self._cluster_every = cluster_every or CLUSTER_EVERY
        self._analysed = 0
        self._prune_some = lambda: owner.prune_some(delivered())
        self._cluster_at = self._describe_at = self._retain_at = 0.0
        self._begun = latest_snapshot(owner.folder)
        # The number of the newest snapshot that was begun, once it is written.
        self._learned = asyncio.ensure_future(asyncio.sleep(0, self._begun))
        # A run analyses a batch with the snapshot that was due when the one a window before was stored.
        self._snapshots = deque([self._learned] * WINDOW)
        self.window = LIVE_WINDOW if owner.is_live else WINDOW

    async def snapshot(self) -> int:
        """For the next batch to be analysed with."""
        return latest_snapshot(self._owner.folder) if self._owner.is_live else await self._snapshots.popleft()

    async def store(self, batch: Batch) -> Counter[str]:
        owner, items, every = self._owner, batch.items, self._cluster_every
        self._analysed += sum(isinstance(item, AnalysedArticle) for item in items)
        outcomes: Counter[str] = Counter()

        def accept() -> int:
            nonlocal items
            room = len(items) if owner.is_live else max(1, every - owner.pending)
            with transaction(owner.db):
                outcomes.update(owner.accept(items[:room]))
                if not (items := items[room:]):
                    batch.receipt(owner.db)
            return owner.pending

        while True:
            if await owner.call(accept) >= every and not owner.is_live:
                await self._cluster_in_a_run()
            if not items:
                break
        await self._learn_if_due()
        if not owner.is_live:
            self._snapshots.append(self._learned)
        elif any(isinstance(item, Command) for item in batch.items):
            self._describe_at = 0  # an analyst is waiting to see it
        return outcomes

    async def keep_time(self, schedule: "Schedule") -> None:
        """For a live owner, until it is cancelled."""
        owner = self._owner
        while True:
            pending = await owner.call(lambda: owner.pending)
            if pending >= schedule.cluster_every or (pending and time.monotonic() >= self._cluster_at):
                await self._perform(owner.clustering())
                self._cluster_at = time.monotonic() + schedule.cluster_seconds
            if (started := time.monotonic()) >= self._describe_at:
                self._describe_at = started + schedule.describe_seconds
                await self._perform(owner.describer.describing(DESCRIPTIONS_PER_TURN))
                if owner.describer.is_behind:  # it then takes half of a core, and new articles get the rest
                    self._describe_at = min(self._describe_at, 2 * time.monotonic() - started)
                await self._alert(input_ended=False)
            if schedule.retention and started >= self._retain_at:
                self._retain_at = started + RETENTION_SECONDS
                await owner.call(partial(owner.accept, [Prune(time.time() - seconds_in(schedule.retention))]))
            if self._learned.done():
                self._learned.result()
            await asyncio.sleep(PAUSE_SECONDS if await owner.call(self._prune_some) else TICK_SECONDS)

    async def settle(self) -> None:
        """For a run, once its input has ended."""
        while await self._owner.call(self._prune_some):
            await asyncio.sleep(PAUSE_SECONDS)
        while await self._owner.call(lambda: self._owner.pending):
            await self._cluster_in_a_run()
        if self._analysed > LONG_RUN:
            await self._learned
            self._pool.renew()
        await self._perform(self._owner.describer.describing(None, self._pool.processes))
        await self._alert(input_ended=True)
        await self._learned

    async def _cluster_in_a_run(self) -> None:
        """Nothing waits for the owner's thread then, and the job would only queue in the pool."""
        await self._owner.call(lambda: complete(self._owner.clustering()))

    async def _perform(self, work: Work) -> None:
        results: Sequence[Any] | None = None
        while (jobs := await self._owner.call(partial(advance, work, results))) is not None:
            # A pool that has analysed has loaded the segmenter, which these jobs need.
            run = (
                self._pool.run if self._owner.is_live or len(jobs) > 1 or self._analysed else self._owner.call
            )
            results = await asyncio.gather(*map(run, jobs))

    async def _alert(self, *, input_ended: bool) -> None:
        if alerts := self._alerts:
            await self._owner.call(
                partial(alerts.decide, self._owner.db, datetime.now(UTC), input_ended=input_ended)
            )

    async def _learn_if_due(self) -> None:
        owner, previous = self._owner, self._learned
        due = snapshots_due(await owner.call(partial(last_number, owner.db)))
        if due > self._begun:
            texts = await owner.call(partial(sample_texts, owner.db, due_at(self._begun), SAMPLE_SIZE))

            async def learn() -> int:
                await previous  # each builds on the one before
                await self._pool.lull(LEARNING_WAITS_SECONDS if due == 1 or owner.is_live else 0)
                await self._pool.run(partial(learn_snapshot, owner.folder, due, texts))
                return due

            self._begun, self._learned = due, asyncio.create_task(learn())
