"""The thread on which an owner lives, so that the event loop stays free."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from agents.batches import Receipt
from agents.filing import Outcome
from agents.owner import FolderInUseError, Owner
from indexer.sqlite.database import transaction
from indexer.sqlite.prune import count_older, delete_older
from shimai.folder import DataFolder
from shimai.retention import Prune, Regroup
from streams.envelopes import Item

T = TypeVar("T")

# How often SQLite asks whether to give up: rarely enough to cost nothing.
STEPS_BETWEEN_CHECKS = 50_000


class OwnerThread:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._thread = ThreadPoolExecutor(1, "owner")
        self._given_up = threading.Event()
        self._failure: BaseException | None = None
        owner.db.set_progress_handler(self._given_up.is_set, STEPS_BETWEEN_CHECKS)

    async def call(self, step: Callable[[Owner], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._run, step))

    def _run(self, step: Callable[[Owner], T]) -> T:
        if self._given_up.is_set():
            raise self._failure or asyncio.CancelledError
        try:
            return step(self._owner)
        except BaseException as error:
            self._failure = error
            self._given_up.set()  # its memory may be ahead of the file, so no later step may write
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Closes the owner. A step that is still running is rolled back."""
        self._given_up.set()
        self._thread.shutdown(cancel_futures=True)
        self._owner.db.set_progress_handler(None, 0)
        self._owner.close()


def own_if_free(folder: DataFolder) -> Owner | None:
    try:
        return Owner(folder)
    except FolderInUseError:
        return None


def accept_with_receipt(owner: Owner, items: Sequence[Item], receipt: Receipt | None) -> Counter[Outcome]:
    with transaction(owner.db):
        outcomes = owner.accept([item for item in items if not isinstance(item, Prune | Regroup)])
        for item in items:
            if isinstance(item, Prune) and count_older(owner.db, item.before):
                owner.describe()  # the summaries that stay must be up to date
                delete_older(owner.db, item.before)
                owner.rebuild()
            elif isinstance(item, Regroup):
                owner.regroup()
        if receipt:
            receipt(owner.db)
    return outcomes
