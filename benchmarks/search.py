"""Search and completion, with text that is drawn from the store's own events."""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing

from agents.pool import Pool
from benchmarks.bench import Bench
from benchmarks.meter import Meter
from benchmarks.pages import served
from benchmarks.table import Row, p95
from indexer.results import search_events
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.folder import DataFolder
from shimai.suggest.completion import keys_of

SAMPLES = 200
HITS, COMPLETIONS = 20, 10
COMPLETION = "completion of 1-5 characters"


def rows(bench: Bench) -> Iterator[Row]:
    from benchmarks.peers import bm25_search  # here, to keep the peers out of the measured process

    texts = _draw_texts(bench.store.folder)
    with Meter() as meter, Pool(1) as pool:
        ours = pool.submit(_time_catalog, bench.store.folder, texts).result()
    peer = bm25_search(bench.articles, HITS)
    for feature, seconds in ours.items():
        beside = "" if feature == COMPLETION else f"rank-bm25 {p95(_time_each(peer, texts[feature]))}"
        yield Row(f"{feature}, p95", "Python", len(bench.articles), p95(seconds), beside, meter.peak_bytes)
    yield from page_rows(bench.store.folder, len(bench.articles))


def page_rows(folder: DataFolder, size: int) -> Iterator[Row]:
    """All the requests behind a page, one after another. A watch is of a key element, over the last year."""
    texts = _draw_texts(folder)
    del texts[COMPLETION]
    with Meter() as meter, served(folder) as client:

        def search(text: str) -> None:
            client.get("/search", params={"q": text}).raise_for_status()

        def watch(name: str) -> None:
            asked = {"name": name, "days": 365}
            mark = client.get("/coverage", params=asked).raise_for_status().json()["mark"]
            for only in {"lone": True}, {"seen": mark - 60}:
                client.get("/coverage/articles", params=asked | only | {"limit": 10}).raise_for_status()

        timed = {f"{feature}, with its total": _time_each(search, typed) for feature, typed in texts.items()}
        timed["a watch's page"] = _time_each(watch, _draw_names(folder))
    for feature, seconds in timed.items():
        yield Row(f"{feature}, p95", "HTTP", size, p95(seconds), "", meter.peak_bytes)


def _draw_names(folder: DataFolder) -> list[str]:
    """A name that many events have is drawn as much more often."""
    with closing(SqliteCatalog(folder)) as catalog:
        names = sorted(element.name for event in catalog.events() for element in event.key_elements)
    return random.Random(0).choices(names, k=SAMPLES)


def _draw_texts(folder: DataFolder) -> dict[str, list[str]]:
    with closing(SqliteCatalog(folder)) as catalog:
        events = sorted((event for event in catalog.events() if event.queries), key=lambda event: event.id)
    chance = random.Random(0)
    drawn = chance.choices(events, k=SAMPLES)
    queries = [chance.choice(event.queries).text for event in drawn]
    return {
        "search for one phrase": [chance.choice(query.split()) for query in queries],
        "search for a suggested query": queries,
        "search for a headline": [event.title for event in drawn],
        COMPLETION: [chance.choice(keys_of(query))[: chance.randint(1, 5)] for query in queries],
    }


def _time_catalog(folder: DataFolder, texts: Mapping[str, Sequence[str]]) -> dict[str, list[float]]:
    with closing(SqliteCatalog(folder)) as catalog:
        return {
            feature: _time_each(lambda text: catalog.complete(text, COMPLETIONS), typed)
            if feature == COMPLETION
            else _time_each(lambda text: search_events(catalog, text, HITS), typed)
            for feature, typed in texts.items()
        }


def _time_each(answer: Callable[[str], object], texts: Sequence[str]) -> list[float]:
    answer(texts[0])  # loads the dictionaries
    seconds = []
    for text in texts:
        started = time.perf_counter()
        answer(text)
        seconds.append(time.perf_counter() - started)
    return seconds
