"""A crowded week, in which an article has many candidates: through `run`, and then through `serve`."""

from collections.abc import Iterator
from itertools import islice

from benchmarks.bench import Bench
from benchmarks.invented import archive
from benchmarks.pages import CRAWLED, FLOODED, live_rows
from benchmarks.scale import archive_rows
from benchmarks.table import Row

DAYS = 7
# 20,000 a day at the default scale.
SHARE_OF_SCALE = 14 / 15


def rows(bench: Bench) -> Iterator[Row]:
    count = round(bench.scale * SHARE_OF_SCALE)
    articles = archive(bench.articles, count + min(CRAWLED + FLOODED, count), each_day=count // DAYS)
    store = bench.load(bench.write(islice(articles, count)))
    yield from archive_rows(bench, store, "dense week")
    yield from live_rows(store.folder, count, list(articles), "dense week: ")
