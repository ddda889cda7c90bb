"""The analyse agent's work: records in, analysed articles and rejects out. It keeps nothing."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from agents.pool import Pool
from agents.sources import in_batches
from shimai.articles import Article, RawRecord, Reject
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from streams.envelopes import Item, seal, unseal

if TYPE_CHECKING:
    from shimai.analyse import Analyser

# Enough that no process idles, and so few that other jobs do not queue for long.
BATCHES_PER_PROCESS = 4
FATAL = "analysing it killed the process, which may have run out of memory; try `shimai rejects --retry`"


def begin_analysing(
    pool: Pool, folder: DataFolder, snapshot: int, items: Sequence[Any]
) -> Callable[[], Awaitable[list[Item]]]:
    """Begins at once, and needs no event loop until its results are asked for.

    They are in order. What is no raw record stays as it is.
    """
    shares = list(in_batches(item for item in items if isinstance(item, RawRecord)))
    jobs = [pool.submit(analyse_batch, folder, snapshot, records) for records in shares]

    async def results() -> list[Item]:
        envelopes: list[bytes] = []
        for records, job in zip(shares, jobs, strict=True):
            try:
                envelopes += await asyncio.wrap_future(job)
            except BrokenProcessPool:
                envelopes += [await _survive(pool, folder, snapshot, record) for record in records]
        analysed = map(unseal, envelopes)
        return [next(analysed) if isinstance(item, RawRecord) else item for item in items]

    return results


async def _survive(pool: Pool, folder: DataFolder, snapshot: int, record: RawRecord) -> bytes:
    """Refuses a record that kills its process: it would come again after every restart."""

    def alone(*records: RawRecord) -> asyncio.Future[list[bytes]]:
        return asyncio.wrap_future(pool.submit_alone(partial(analyse_batch, folder, snapshot, records)))

    try:
        return (await alone(record))[0]
    except BrokenProcessPool:
        await alone()  # raises if a process dies with no record too, and so the machine is at fault
        return seal(Reject(record.source, FATAL, record.payload))


# The rest runs in the pool's processes, so only they import what it needs.


def warm_up(folder: DataFolder) -> None:
    """Loads what analysis needs while the parent is still starting."""
    from shimai.knowledge.snapshots import latest_snapshot

    analyse_batch(folder, latest_snapshot(folder), [])


def analyse_batch(folder: DataFolder, snapshot: int, records: Sequence[RawRecord]) -> list[bytes]:
    """One envelope for each record, in order."""
    from shimai.knowledge.vectors import vectors_path
    from streams.parsing import to_article

    # The user may import a dictionary, a graph or vectors beside a running worker.
    paths = (folder.dictionary, folder.graph, vectors_path(folder))
    analyser = _analyser(folder, snapshot, tuple(p.stat().st_mtime_ns if p.exists() else 0 for p in paths))
    try:
        items = list(map(to_article, records))
        analysed = analyser.analyse_all(item for item in items if isinstance(item, Article))
        return [seal(next(analysed) if isinstance(item, Article) else item) for item in items]
    except Exception as error:
        if isinstance(error, OSError | ShimaiError):
            raise  # the machine or the set-up is at fault, not an article
        if len(records) != 1:  # one at a time, so that only the article at fault is refused
            return [analyse_batch(folder, snapshot, [record])[0] for record in records]
        reason = f"analysis failed ({error!r}); after an upgrade, try `shimai rejects --retry`"
        return [seal(Reject(records[0].source, reason, records[0].payload))]


@lru_cache(maxsize=1)
def _analyser(folder: DataFolder, snapshot: int, _version: tuple[int, ...]) -> "Analyser":
    from shimai.analyse import Analyser

    if _analyser.cache_info().currsize:
        gc.collect()  # earlier ones' memos are in cycles, and the collector seldom gets to old objects
    return Analyser(folder, snapshot)
