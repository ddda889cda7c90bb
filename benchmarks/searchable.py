"""From publishing on Kafka to being found in the search server: how soon, and how many a second."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, redirect_stdout, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import msgspec

from benchmarks.bench import SMALL, Bench
from benchmarks.kafka_path import ROLES, delays_until_searchable, publish
from benchmarks.meter import Meter
from benchmarks.table import Row, against, p95, per_second
from indexer.elastic.layout import alias
from shimai.articles import Article, RawRecord
from shimai.errors import ShimaiError
from streams.kafka.producer import Message, Producer
from streams.kafka.topic_inbox import KafkaInbox
from tests.agents.driving import PATIENCE, eventually
from tests.agents.kafka.deployment import Deployment
from tests.servers.opensearch import find_opensearch, start_opensearch, wait_until_ready

RATE = 50
# Untimed, as the worker loads its dictionaries and kernels on the first articles.
WARMING = 50
BACKLOG = 6_000
# Seldom, as each look takes from the cores that the workers use.
POLL_SECONDS = 0.25

# Starts so many `analyse` workers, and returns a function that counts the articles that are through.
Start = Callable[[Deployment, int], Callable[[], float]]


def rows(bench: Bench) -> Iterator[Row]:
    # A deployment prints its workers' logs.
    with redirect_stdout(sys.stderr), _search_server() as server:
        # Untimed: a Java server spends its first minute compiling, on the cores that the workers need.
        list(_throughputs(bench, server, "", _whole_path))
        found = [
            _latency(bench, server),
            *_throughputs(bench, server, "publish to indexed", _whole_path),
            *_throughputs(bench, server, "analysis alone, a core each", _analysis_alone),
        ]
    yield from found


def _latency(bench: Bench, server: str) -> Row:
    articles = bench.articles[: WARMING + SMALL]
    with closing(Deployment(bench.new_directory(), server)) as deployment, Meter() as meter:
        worker, settings = deployment.start(), deployment.broker.settings
        eventually(lambda: all(map(worker.has_joined, ROLES)))
        search = f"{server}/{alias(settings.prefix, 'articles')}/_search"
        with closing(KafkaInbox(settings)) as inbox:
            _delays(inbox, search, articles[:WARMING])
            delays = _delays(inbox, search, articles[WARMING:])
    feature = f"publish to searchable at {RATE} a second, p95"
    return Row(feature, "Kafka", len(delays), p95(delays), "", meter.peak_bytes)


def _throughputs(bench: Bench, server: str, feature: str, start: Start) -> Iterator[Row]:
    """A backlog is published at once, and the clock runs until the last article is through."""
    articles = list({each.id: each for each in bench.articles[: WARMING + BACKLOG]}.values())
    rates = []
    for workers, named in (1, "one `analyse` worker"), (2, "two `analyse` workers"):
        with (
            closing(Deployment(bench.new_directory(), server)) as deployment,
            closing(Producer(deployment.broker.settings)) as producer,
            Meter() as meter,
        ):
            count_done = start(deployment, workers)
            eventually(partial(_are_all_at_work, deployment, workers))
            topic = deployment.topics.raw
            messages = [Message(topic, msgspec.json.encode(each), each.id.encode()) for each in articles]
            producer.send(messages[:WARMING])
            _wait_for(WARMING, count_done)
            started = time.perf_counter()
            producer.send(messages[WARMING:])
            _wait_for(len(messages), count_done)
            rates.append(len(messages[WARMING:]) / (time.perf_counter() - started))
        beside = against(rates[-1], "one worker", rates[0]) if workers > 1 else ""
        count = len(articles) - WARMING
        yield Row(f"{feature}, {named}", "Kafka", count, per_second(rates[-1]), beside, meter.peak_bytes)


def _whole_path(deployment: Deployment, workers: int) -> Callable[[], float]:
    deployment.start("events")
    deployment.start("index")
    for _ in range(workers):
        deployment.start("analyse")

    def indexed() -> int:
        with suppress(ShimaiError):  # there is no index yet
            return deployment.index.status().articles
        return 0

    return indexed


def _analysis_alone(deployment: Deployment, workers: int) -> Callable[[], float]:
    """A worker uses every core that it may, so only a core each shows what another machine would add."""
    cores = islice(cycle(os.sched_getaffinity(0)), workers)
    started = [deployment.start("analyse", core=core) for core in cores]
    return lambda: sum(worker.handled("analyse") for worker in started)


def _are_all_at_work(deployment: Deployment, workers: int) -> bool:
    return len(deployment.broker.shares("analyse") or ()) == workers


def _wait_for(count: int, count_done: Callable[[], float]) -> None:
    done, deadline = 0.0, time.monotonic() + PATIENCE
    while done < count:
        time.sleep(POLL_SECONDS)
        if (now_done := count_done()) > done:
            done, deadline = now_done, time.monotonic() + PATIENCE
        elif time.monotonic() > deadline:
            raise SystemExit(f"only {done:,.0f} of {count:,} articles came through")


def _delays(inbox: KafkaInbox, search: str, articles: Sequence[Article]) -> Sequence[float]:
    records = {each.id: RawRecord("", msgspec.json.encode(each), each.arrived_at) for each in articles}
    sent: dict[str, float] = {}
    with ThreadPoolExecutor() as crawler:
        publishing = crawler.submit(publish, inbox, records, RATE, sent)
        delays = delays_until_searchable(search, sent, len(records))
        publishing.result()
    return delays


@contextmanager
def _search_server() -> Iterator[str]:
    """One that is started here ends here, as it would slow the parts that follow."""
    if named := os.environ.get("SHIMAI_TEST_ELASTICSEARCH_URL"):
        yield named
        return
    with tempfile.TemporaryDirectory(prefix="shimai-opensearch-") as folder:
        process, url = start_opensearch(find_opensearch(), Path(folder), java_options="")
        with process:
            try:
                wait_until_ready(process, url, Path(folder))
                yield url
            finally:
                process.kill()
