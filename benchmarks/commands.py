"""How long each everyday command takes on the store of the whole input."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.bench import Bench, shimai
from benchmarks.invented import follow_ups
from benchmarks.meter import Meter
from benchmarks.table import Row
from indexer.sqlite.folder_catalog import SqliteCatalog

REPEATS = 3
MORE = 10


def rows(bench: Bench) -> Iterator[Row]:
    with closing(SqliteCatalog(bench.store.folder)) as catalog:
        event = max(catalog.events(), key=lambda event: event.copies)
    query = event.queries[0].text if event.queries else event.title
    data, output = ("--data", bench.copy_of_store().root), bench.new_directory()
    commands: dict[str, list[str | Path]] = {
        "`--help`": ["--help"],
        "`events`": ["events", *data],
        "`event ID`, the largest": ["event", event.id, *data],
        "`search`": ["search", query, *data],
        "`suggest`": ["suggest", query[0], *data],
        "`export events`, xlsx": ["export", "events", "--output", output / "events.xlsx", *data],
        "`export articles`, CSV": ["export", "articles", "--output", output / "articles.csv", *data],
        "`briefing`": ["briefing", "--output", output / "briefing.html", *data],
    }
    for feature, command in commands.items():
        yield _median_row(bench, feature, [command] * REPEATS)
    more = follow_ups(bench.articles, MORE * REPEATS)
    files = [bench.write(more[start::REPEATS]) for start in range(REPEATS)]
    yield _median_row(bench, f"`run` of {MORE} more", [["run", file, *data] for file in files])


def _median_row(bench: Bench, feature: str, commands: list[list[str | Path]]) -> Row:
    meters = []
    for command in commands:
        with Meter() as meter:
            shimai(*command)
        meters.append(meter)
    seconds = sorted(meter.seconds for meter in meters)[len(meters) // 2]
    peak = max(meter.peak_bytes for meter in meters)
    return Row(feature, "command line", len(bench.articles), f"{seconds:.2f} s", "", peak)
