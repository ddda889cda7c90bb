"""Where input comes from. A source yields batches, and is told of each when it has been committed."""

import asyncio
import sqlite3
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from indexer.sqlite.database import open_database
from indexer.sqlite.inbox_table import last_posted, read_inbox, remove_posts
from shimai.articles import RawRecord, Reject
from shimai.folder import DataFolder

# Large enough that the trip to another process is a small share of the work, small enough to share out.
BATCH_RECORDS = 64
# Bounds the memory in flight when articles are very long.
BATCH_BYTES = 1 << 20
# A commit rewrites every page that it touched, so a run stores several such shares at once.
RUN_BATCH_RECORDS = 250
POLL_SECONDS = 0.05

Record = TypeVar("Record", bound=RawRecord | Reject)
Records = Sequence[RawRecord | Reject]


@dataclass(frozen=True)
class Batch:
    items: Sequence[Any]  # each agent replaces them with what it has made of them
    # Marks the input as taken, inside the transaction that applies it.
    receipt: Callable[[sqlite3.Connection], None] = lambda db: None
    committed: Callable[[], None] = lambda: None
    # Gives the items analysed, if that was begun before there were agents.
    analysed: Callable[[], Awaitable[Sequence[Any]]] | None = None


Source = AsyncGenerator[Batch, None]


def in_batches(records: Iterable[Record], most: int = BATCH_RECORDS) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.payload)
        if len(batch) == most or size >= BATCH_BYTES * most / BATCH_RECORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


async def from_files(batches: Iterable[Batch], on_batch: Callable[[int], None]) -> Source:
    """Files keep no position: they are read again, and what is stored already is passed over."""
    for batch in batches:
        yield replace(batch, committed=partial(on_batch, len(batch.items)))


async def merged(*sources: Source) -> Source:
    """Each one's batches in their order. They take turns, so that one's backlog holds up no other."""
    coming = {asyncio.ensure_future(anext(source, None)): source for source in sources}
    try:
        while coming:
            done, _ = await asyncio.wait(coming, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                source = coming.pop(task)
                if batch := task.result():
                    yield batch
                    coming[asyncio.ensure_future(anext(source, None))] = source
    finally:
        for task in coming:
            task.cancel()
        await asyncio.gather(*coming, return_exceptions=True)
        for source in sources:
            await source.aclose()


class InboxSource:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._taken = 0

    async def batches(self, *, follow: bool) -> Source:
        """What has been posted by now; or, to `follow` it, all that ever is."""
        with closing(open_database(self._folder)) as db:
            end = last_posted(db)
            while follow or self._taken < end:
                if posts := read_inbox(db, self._taken, BATCH_RECORDS, BATCH_BYTES):
                    self._taken = max(posts)
                    yield Batch(list(posts.values()), partial(remove_posts, numbers=list(posts)))
                else:
                    await asyncio.sleep(POLL_SECONDS)
