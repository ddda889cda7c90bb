"""How quickly each page's data comes while a crawler posts articles, and how fast it can post."""

import random
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import httpx
import msgspec

from benchmarks.bench import SHIMAI, Bench
from benchmarks.invented import follow_ups
from benchmarks.meter import Meter
from benchmarks.table import Row, p95, per_second
from shimai.articles import Article
from shimai.folder import DataFolder
from tests.agents.driving import PATIENCE, eventually

CRAWLED, CRAWL_RATE = 500, 20
FLOODED, FLOOD_BATCH = 2_000, 100
READER_PAUSE_SECONDS = 0.02
OPEN_PAGES, OPEN_PAUSE_SECONDS = ("board", "search"), 0.25


def rows(bench: Bench) -> Iterator[Row]:
    size = len(bench.articles)
    posted = follow_ups(bench.articles, min(CRAWLED, size) + min(FLOODED, size))
    yield from live_rows(bench.copy_of_store(), size, posted)


def live_rows(folder: DataFolder, size: int, posted: Sequence[Article], label: str = "") -> Iterator[Row]:
    """The first of the `posted` come at a crawler's pace, and the rest at once. A reader reads throughout."""
    crawled = min(CRAWLED, len(posted) // 2)
    with Meter() as meter, served(folder) as client, ThreadPoolExecutor() as crawler:
        events = [line["events"][0] for line in client.get("/board?dormant=true&limit=10000").json()["lines"]]
        crawling = crawler.submit(_post, client, posted[:crawled], CRAWL_RATE, 1)
        for page, seconds in _read_during(crawling, client, events).items():
            yield Row(f"{label}page: {page}, p95", "HTTP", size, p95(seconds), "", meter.peak_bytes)
        flood = posted[crawled:]
        flooding = crawler.submit(_flood, client, flood)
        seconds = _read_during(flooding, client, events, OPEN_PAGES, OPEN_PAUSE_SECONDS)
        for stage, took in flooding.result().items():
            rate = per_second(len(flood) / took)
            yield Row(f"{label}POST, until {stage}", "HTTP", len(flood), rate, "", meter.peak_bytes)
        for page in OPEN_PAGES:
            yield Row(f"{label}page: {page} meanwhile, p95", "HTTP", size, p95(seconds[page]))


@contextmanager
def served(folder: DataFolder) -> Iterator[httpx.Client]:
    log = folder.root.with_name("serve.log")
    command = [str(SHIMAI), "serve", "--host", "127.0.0.1", "--port", "0", "--data", str(folder.root)]
    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            eventually(lambda: "\n" in log.read_text("utf-8"))
            if not (address := re.search(r"http://\S+", log.read_text("utf-8"))):
                raise RuntimeError(f"`shimai serve` did not start: {log.read_text('utf-8')}")
            with httpx.Client(base_url=f"{address[0]}/api", timeout=PATIENCE, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def _requests_of_pages(event: dict[str, Any]) -> dict[str, list[tuple[str, dict[str, str]]]]:
    query = " ".join(event["phrases"][:3]) or event["title"]
    return {
        "board": [("/board", {})],
        "board, clock moved back": [("/board", {"at": event["last_at"]})],
        "board, all events filtered": [("/board", {"text": query[:2], "dormant": "true"})],
        "event": [(f"/events/{event['id']}", {}), (f"/events/{event['id']}/articles", {})],
        "search": [("/search", {"q": query})],
        "completion": [("/suggestions", {"q": query[:1]})],
        "status": [("/status", {}), ("/rejects", {})],
    }


def _read_during(
    posting: Future[Any],
    client: httpx.Client,
    events: Sequence[dict[str, Any]],
    pages: Sequence[str] = (),
    pause: float = READER_PAUSE_SECONDS,
) -> dict[str, list[float]]:
    """Every page, unless some are named."""
    chance, seconds = random.Random(0), defaultdict[str, list[float]](list)
    sizes = [event["copies"] for event in events]  # large ones are read more
    while not posting.done() or len(seconds["board"]) < 2:
        requests = _requests_of_pages(*chance.choices(events, sizes))
        for page in pages or requests:
            started = time.perf_counter()
            for path, parameters in requests[page]:
                client.get(path, params=parameters).raise_for_status()
            seconds[page].append(time.perf_counter() - started)
            time.sleep(pause)
    posting.result()
    return seconds


def _flood(client: httpx.Client, articles: Sequence[Article]) -> dict[str, float]:
    def inbox_is_empty() -> bool:
        return not client.get("/status").json()["waiting"]

    eventually(inbox_is_empty)
    started = time.perf_counter()
    _post(client, articles, FLOOD_BATCH, 0)
    accepted = time.perf_counter() - started
    eventually(inbox_is_empty)
    return {"accepted": accepted, "searchable": time.perf_counter() - started}


def _post(client: httpx.Client, articles: Sequence[Article], batch: int, seconds_apart: float) -> None:
    for start in range(0, len(articles), batch):
        due = time.monotonic() + seconds_apart
        body = msgspec.json.encode(articles[start : start + batch])
        if refused := client.post("/articles", content=body).raise_for_status().json()["rejects"]:
            raise RuntimeError(f"the server refused an article: {refused[0]}")
        time.sleep(max(due - time.monotonic(), 0))
