"""Whether one `shimai run` slows down or swells as a long archive goes in."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from agents.scheduler import WINDOW
from agents.sources import RUN_BATCH_RECORDS
from benchmarks.bench import Bench, Store
from benchmarks.invented import archive
from benchmarks.search import page_rows
from benchmarks.table import Row, against, per_second
from indexer.sqlite.database import open_database
from shimai.folder import DataFolder

INTERFACE = "command line"


class Stored(NamedTuple):
    id: str
    stored_at: float
    copy_of: str | None
    event_id: str | None


def rows(bench: Bench) -> Iterator[Row]:
    store = bench.load(bench.write(archive(bench.articles, bench.scale)))
    yield from archive_rows(bench, store, "generated archive")
    yield from page_rows(store.folder, bench.scale)


def archive_rows(bench: Bench, store: Store, label: str) -> Iterator[Row]:
    folder, meter = store
    real, made = _stored(bench.store.folder), _stored(folder)
    count, tenth = len(made), len(made) // 10

    def row(feature: str, figure: str, beside: str = "", peak_bytes: int = 0) -> Row:
        return Row(f"{label}: {feature}", INTERFACE, count, figure, beside, peak_bytes)

    def rate_up_to(end: int) -> float:
        return tenth / (made[end - 1].stored_at - made[end - 1 - tenth].stored_at)

    rate = count / meter.seconds
    beside = against(rate, "the input", len(real) / bench.store.making.seconds)
    yield row("`run`, then `events --all --json`", per_second(rate), beside, meter.peak_bytes)
    # Analysis runs ahead of storing, so the very last articles are stored with nothing else going on.
    late = rate_up_to(count - min(WINDOW * RUN_BATCH_RECORDS, tenth))
    yield row("last tenth", per_second(late), against(late, "the second tenth", rate_up_to(2 * tenth)))
    size, real_size = (each.database.stat().st_size / 1e3 for each in (folder, bench.store.folder))
    yield row("SQLite", f"{size / count:.1f} kB an article", f"the input: {real_size / len(real):.1f} kB")
    yield row("reprints", f"{_reprint_share(made):.1%}", f"the input: {_reprint_share(real):.1%}")
    expected = _events(real) * count / len(real)
    yield row("events", f"{_events(made):,}", f"at the input's rate: {expected:,.0f}")
    yield row("articles in another round's event", f"{_strays(made) / count:.1%}")


def _stored(folder: DataFolder) -> list[Stored]:
    with closing(open_database(folder)) as db:
        found = db.execute("SELECT id, stored_at, copy_of, event_id FROM articles ORDER BY number")
        return list(map(Stored._make, found))


def _reprint_share(articles: list[Stored]) -> float:
    return sum(article.copy_of is not None for article in articles) / len(articles)


def _events(articles: list[Stored]) -> int:
    return len({article.event_id for article in articles if article.event_id})


def _strays(articles: list[Stored]) -> int:
    """An event belongs to the round that gave it the most articles."""
    sizes = Counter((each.event_id, each.id.partition("-")[0]) for each in articles if each.event_id)
    largest = {event_id: size for (event_id, _), size in reversed(sizes.most_common())}
    return sizes.total() - sum(largest.values())
