"""Analysis alone, by two pool processes against one."""

import time
from collections.abc import Iterable, Iterator

import msgspec

from agents.analyse_agent import analyse_batch
from agents.pool import Pool
from agents.sources import Records, in_batches
from benchmarks.bench import Bench, spread
from benchmarks.meter import Meter
from benchmarks.table import Row, against, per_second
from shimai.articles import RawRecord
from shimai.folder import DataFolder
from shimai.knowledge.snapshots import latest_snapshot
from shimai_app.cli.commands.server_commands import SAMPLE
from streams.files import read_records

ARTICLES = 6_000


def rows(bench: Bench) -> Iterator[Row]:
    articles = spread(bench.articles, ARTICLES)
    records = [RawRecord("", msgspec.json.encode(article), article.arrived_at) for article in articles]
    folder, rates = bench.store.folder, []
    for processes, feature in (1, "analysis, one worker"), (2, "analysis, two workers"):
        with Meter() as meter, Pool(processes) as pool:
            _analyse(pool, folder, [list(read_records([SAMPLE]))] * 2 * processes)  # each process loads
            started = time.perf_counter()
            _analyse(pool, folder, in_batches(records))
            rates.append(len(records) / (time.perf_counter() - started))
        beside = against(rates[-1], "one worker", rates[0]) if processes > 1 else ""
        yield Row(feature, "Python", len(records), per_second(rates[-1]), beside, meter.peak_bytes)


def _analyse(pool: Pool, folder: DataFolder, batches: Iterable[Records]) -> None:
    snapshot = latest_snapshot(folder)
    for job in [pool.submit(analyse_batch, folder, snapshot, batch) for batch in batches]:
        job.result()
