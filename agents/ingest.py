"""A run: the loop on an input that ends. Beside another owner, the input goes to that one's inbox."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from agents.analyse_agent import begin_analysing, warm_up
from agents.pool import Pool, usable_processes
from agents.sources import RUN_BATCH_RECORDS, Batch, InboxSource, Records, Source, from_files, in_batches
from indexer.sqlite.database import open_database
from indexer.sqlite.inbox_table import SqliteInbox, has_commands, is_waiting, last_posted
from indexer.sqlite.outbox import read_publication
from indexer.sqlite.rejects import undelivered_key
from indexer.sqlite.status import read_status
from shimai.analysis import AnalysedArticle
from shimai.articles import RawRecord, Reject
from shimai.errors import FolderInUseError
from shimai.folder import DataFolder

# Another process earns back its start-up over about this many batches.
BATCHES_WORTH_A_PROCESS = 2
# So many keep the pool busy until the owner has started. Their number must not depend on the machine.
BATCHES_BEGUN = 4
# How many refusals a closing summary quotes.
REJECTS_SHOWN = 3
POLL_SECONDS = 0.2


@dataclass
class Summary:
    outcomes: Counter[str] = field(default_factory=Counter)
    first_rejects: list[Reject] = field(default_factory=list)
    title_only: int = 0
    events: int | None = None  # None if the records were handed to another owner

    def note(self, batch: Batch, outcomes: Counter[str]) -> None:
        self.outcomes += outcomes
        for item in batch.items:
            self.title_only += isinstance(item, AnalysedArticle) and not item.article.content
            if isinstance(item, Reject) and not undelivered_key(item):
                self.first_rejects = [*self.first_rejects, item][:REJECTS_SHOWN]

    def note_posted(self, count: int, rejects: Sequence[Reject]) -> None:
        self.note(Batch(rejects), Counter(posted=count - len(rejects), refused=len(rejects)))


def ingest(
    folder: DataFolder,
    records: Iterable[RawRecord | Reject],
    *,
    cluster_every: int | None = None,
    on_batch: Callable[[int], None] = lambda records: None,
    tells_others: bool = True,
) -> Summary:
    """Stores the records and what waits in the inbox. `on_batch` hears how many each stored batch held."""
    rest = in_batches(records, RUN_BATCH_RECORDS)
    head = list(islice(rest, max(BATCHES_BEGUN, BATCHES_WORTH_A_PROCESS * usable_processes())))
    processes = min(max(1, len(head) // BATCHES_WORTH_A_PROCESS), usable_processes())
    with suppress(FolderInUseError), Pool(processes) as pool:
        for _ in range(pool.processes if head else 0):
            pool.submit(warm_up, folder)
        begun = _begun(pool, folder, head[:BATCHES_BEGUN])
        batches = chain(begun, map(Batch, chain(head[BATCHES_BEGUN:], rest)))
        return _run(folder, pool, from_files(batches, on_batch), cluster_every, tells_others)
    summary = _post(folder, chain(head, rest), on_batch)
    _see_through(folder)
    return summary


def _begun(pool: Pool, folder: DataFolder, batches: Sequence[Records]) -> list[Batch]:
    from shimai.knowledge.snapshots import latest_snapshot  # only now, so that the pool starts meanwhile

    snapshot = latest_snapshot(folder)
    return [Batch(each, analysed=begin_analysing(pool, folder, snapshot, each)) for each in batches]


def retry(folder: DataFolder, records: Records, instead_of: Sequence[Reject]) -> Summary:
    """Through the inbox and in one piece, so that each is at all times either kept as refused or posted."""
    posted = _post(folder, [records], lambda _: None, instead_of)
    if (summary := take_inbox(folder)) is None:
        _see_through(folder)
    return summary or posted


def take_inbox(folder: DataFolder) -> Summary | None:
    """A run with no input of its own. None if the folder has another owner."""
    with suppress(FolderInUseError), Pool(1) as pool:
        return _run(folder, pool, from_files([], lambda _: None), None, tells_others=True)
    return None


def _run(
    folder: DataFolder, pool: Pool, files: Source, cluster_every: int | None, tells_others: bool
) -> Summary:
    # Imported only now, so that the pool starts meanwhile.
    from agents.owner import Owner

    async def batches() -> Source:
        inbox = InboxSource(folder)
        for source in (inbox.batches(follow=False), files, inbox.batches(follow=False)):
            async for batch in source:
                yield batch

    with Owner.open(folder, live=False) as owner:
        from agents.loop import run_loop

        summary = Summary()
        asyncio.run(
            run_loop(
                owner,
                pool,
                batches(),
                cluster_every=cluster_every,
                on_stored=summary.note,
                tells_others=tells_others,
            )
        )
        summary.events = read_status(owner.db).events
    with closing(open_database(folder)) as db:
        # Whoever gave one while the lock was held has been told that this owner would see to it.
        if has_commands(db) and (later := take_inbox(folder)):
            summary.events = later.events
    return summary


def _post(
    folder: DataFolder,
    batches: Iterable[Records],
    on_batch: Callable[[int], None],
    instead_of: Sequence[Reject] = (),
) -> Summary:
    from streams.parsing import to_article

    summary = Summary()
    with closing(SqliteInbox(folder)) as inbox:
        for batch in batches:
            inbox.post(batch, instead_of)
            read = (to_article(each) if isinstance(each, RawRecord) else each for each in batch)
            summary.note_posted(
                len(batch), [e for e in read if isinstance(e, Reject) and not undelivered_key(e)]
            )
            on_batch(len(batch))
    return summary


def _see_through(folder: DataFolder) -> None:
    """Waits for the owner to take all that is in the inbox now, and does its work if it ends first."""
    import filelock

    with closing(open_database(folder)) as db:
        last = last_posted(db)
        while is_waiting(db, last) and not take_inbox(folder):
            if read_publication(db).archive:  # only a worker can take them, and none may be running
                with suppress(filelock.Timeout), filelock.FileLock(folder.lock, timeout=0):
                    return
            time.sleep(POLL_SECONDS)
