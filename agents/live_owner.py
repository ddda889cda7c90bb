"""The pace of an owner that runs all day: it clusters by count and by the clock, while articles flow in."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import Any

from agents.alerting import alerts_for
from agents.batches import AnalysedBatch
from agents.describing import waiting_descriptions
from agents.filing import Outcome
from agents.learner import Learner
from agents.owner import CLUSTER_EVERY, Owner
from agents.owner_thread import OwnerThread, accept_with_receipt
from agents.pace import Pace
from agents.pool import Pool
from shimai.folder import DataFolder
from streams.envelopes import unseal

# Events described in one turn on the owner's thread. Articles are stored between turns.
EVENTS_PER_TURN = 2


class LiveOwner:
    def __init__(self, folder: DataFolder, thread: OwnerThread, pool: Pool, pace: Pace) -> None:
        self._folder, self._thread, self._pool, self._pace = folder, thread, pool, pace
        self._learner = Learner(folder, thread, pool)
        self._enough_pending = asyncio.Event()
        self._regrouped = asyncio.Event()
        # Held for each turn of describing. Work that new articles wait for takes it too: on another thread,
        # each of its calls to SQLite would have to win the interpreter back from the describer.
        self.right_of_way = asyncio.Lock()

    async def accept(self, batch: AnalysedBatch) -> Counter[Outcome]:
        def store(owner: Owner) -> tuple[Counter[Outcome], bool]:
            outcomes = accept_with_receipt(owner, list(map(unseal, batch.envelopes)), batch.receipt)
            return outcomes, self._is_clustering_due(owner)

        outcomes, is_due = await self._thread.call(store)
        if is_due:
            self._enough_pending.set()
        return outcomes

    def chores(self) -> list[Awaitable[None]]:
        """Endless loops, to be run beside the agents."""
        return [self._keep_clustering(), self._keep_describing(), self._keep_learning()]

    def _is_clustering_due(self, owner: Owner) -> bool:
        return owner.pending >= (self._pace.cluster_every or CLUSTER_EVERY)

    async def _keep_clustering(self) -> None:
        while True:
            if job := await self._thread.call(Owner.plan):
                result = await asyncio.wrap_future(self._pool.submit(job))
                await self._thread.call(partial(_apply, result))
                self._regrouped.set()
            self._enough_pending.clear()
            if not await self._thread.call(self._is_clustering_due):
                await _until(self._enough_pending, self._pace.cluster_seconds)

    async def _keep_describing(self) -> None:
        with alerts_for(self._folder) as alerts:
            while True:
                self._regrouped.clear()
                await self._describe_changed()
                if alerts:
                    await self._thread.call(lambda owner: alerts.step(owner.db))
                await _until(self._regrouped, self._pace.describe_seconds)

    async def _describe_changed(self) -> None:
        # Counted first, as events may change faster than they are described.
        changed = await self._thread.call(lambda owner: waiting_descriptions(owner.db))
        for _ in range(0, changed, EVENTS_PER_TURN):
            async with self.right_of_way:
                seconds = await self._thread.call(_describe_some)
            # Describing gets at most half of any stretch of the owner's time, so new articles catch up.
            await asyncio.sleep(seconds)

    async def _keep_learning(self) -> None:
        while True:
            await self._learner.start_if_due()
            await self._learner.newest
            await asyncio.sleep(self._pace.cluster_seconds)


def _describe_some(owner: Owner) -> float:
    """Returns how long it took."""
    started = time.monotonic()
    owner.describe(EVENTS_PER_TURN)
    return time.monotonic() - started


def _apply(result: Any, owner: Owner) -> None:
    owner.apply(result)


async def _until(signal: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await signal.wait()
