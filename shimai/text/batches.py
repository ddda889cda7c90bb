"""Articles go through analysis a batch at a time, and each step finishes the batch before the next begins.

A step's code and tables then stay in the processor's caches, which one article's whole analysis overflows.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# Larger batches gain little more.
BATCH_ARTICLES = 64


def batches(
    items: Iterable[Item], enough: int = BATCH_ARTICLES, size_of: Callable[[Item], int] = lambda item: 1
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        if (size := size + max(size_of(item), 1)) >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
