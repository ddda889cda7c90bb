"""Whether the folder and the board level off under steady input and regular pruning."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from statistics import median

from agents.submitting import submit
from benchmarks.bench import Bench, shimai
from benchmarks.invented import archive
from benchmarks.table import Row
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.inbox_table import SqliteInbox
from shimai.articles import Reject
from shimai.commands import Prune
from shimai.folder import DataFolder
from shimai.hotspots.board import Filter, board

# Each step is the input, altered and moved on in time. So many steps are kept.
STEPS, KEPT, MOST_A_STEP = 24, 3, 1_000
SHOWN = (3, 6, 12, 18, 24)
POST_SECONDS = 0.02


def rows(bench: Bench) -> Iterator[Row]:
    originals = [each for each in bench.articles if each.published_at][:MOST_A_STEP]
    size, folder = len(originals), DataFolder(bench.new_directory())
    articles = list(archive(originals, STEPS * size))
    waits: list[float] = []
    for step in range(1, STEPS + 1):
        shimai("run", bench.write(articles[(step - 1) * size : step * size]), "--data", folder.root)
        oldest_kept = articles[max(step - KEPT, 0) * size :][:size]
        waits += _posts_during(folder, Prune(min(each.published_at for each in oldest_kept).timestamp()))
        if step in SHOWN:
            megabytes, (events, seconds) = folder.database.stat().st_size / 1e6, _board(folder)
            beside = f"board from cold {seconds * 1000:.0f} ms, {events:,} events"
            yield Row(
                f"pruned to {KEPT * size:,} articles: SQLite",
                "Python",
                step * size,
                f"{megabytes:.1f} MB",
                beside,
            )
    yield Row("longest wait of a post during pruning", "Python", STEPS * size, f"{max(waits) * 1000:.0f} ms")


def _posts_during(folder: DataFolder, command: Prune) -> list[float]:
    waits = []
    with ThreadPoolExecutor() as threads, closing(SqliteInbox(folder)) as inbox:
        pruning = threads.submit(submit, folder, command)
        while not pruning.done():
            started = time.perf_counter()
            inbox.post([Reject("probe", "it only times the inbox")])
            waits.append(time.perf_counter() - started)
            time.sleep(POST_SECONDS)
        pruning.result()
    return waits


def _board(folder: DataFolder) -> tuple[int, float]:
    """Reading every event and ranking it, as a server does after it starts; the median of five."""
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        with closing(SqliteCatalog(folder)) as catalog:
            board(events := catalog.events(), datetime.now(UTC), Filter(dormant=True))
        seconds.append(time.perf_counter() - started)
    return len(events), median(seconds)
