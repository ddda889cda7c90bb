"""Event quality by the Kafka path against `shimai run`, and the time from publishing to being searchable.

    python -m benchmarks.kafka_path LABELLED_FILE SEARCH_SERVER_URL

One real worker runs all three roles at their default pace. Apache Kafka is started on loopback, unless
SHIMAI_TEST_KAFKA_BROKERS names other brokers.
"""

import argparse
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import quantiles

import httpx
import msgspec

from agents.ingest import ingest
from indexer.catalog import Catalog
from indexer.elastic.layout import alias
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.articles import RawRecord
from shimai.evaluation.agreement import b_cubed
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import truth_of
from shimai.folder import DataFolder
from shimai_app.evaluation.labels import read_labelled
from streams.files import ReadOptions
from streams.kafka.topic_inbox import KafkaInbox
from tests.agents.driving import PATIENCE, eventually
from tests.agents.kafka.deployment import Deployment

TICK_SECONDS = 0.05
POLL_SECONDS = 0.1
ROLES = ("analyse", "events", "index")


def report_quality(path: str, catalog: Catalog, truth: Mapping[str, str]) -> float:
    groups = [Group(event.id, event.title, catalog.article_ids(event.id)) for event in catalog.events()]
    score = b_cubed(truth, groups)
    print(
        f"{path}: B-cubed F1 {score.f1:.3f} (precision {score.precision:.3f}, recall {score.recall:.3f}), "
        f"{len(groups)} events"
    )
    return score.f1


def publish(inbox: KafkaInbox, records: Mapping[str, RawRecord], rate: float, sent: dict[str, float]) -> None:
    """Each article's time is when it was due, so that a slow send counts against the result."""
    started, waiting = time.monotonic(), list(records)
    while len(sent) < len(waiting):
        time.sleep(TICK_SECONDS)
        due = waiting[len(sent) : 1 + int((time.monotonic() - started) * rate)]
        sent.update(
            {article_id: started + position / rate for position, article_id in enumerate(due, len(sent))}
        )
        inbox.post([records[article_id] for article_id in due])


def delays_until_searchable(search: str, sent: dict[str, float], count: int) -> Sequence[float]:
    delays: dict[str, float] = {}
    with httpx.Client(trust_env=False, timeout=PATIENCE) as client:
        while len(delays) < count:
            time.sleep(POLL_SECONDS)
            awaited = [each for each in list(sent) if each not in delays][:10_000]
            if awaited and time.monotonic() - sent[awaited[0]] > PATIENCE:
                raise SystemExit(f"{awaited[0]} never became searchable")
            query = {"query": {"ids": {"values": awaited}}, "size": len(awaited), "_source": False}
            for hit in client.post(search, json=query).raise_for_status().json()["hits"]["hits"]:
                delays[hit["_id"]] = time.monotonic() - sent[hit["_id"]]
    return list(delays.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("server")
    parser.add_argument("--rate", type=float, default=50, help="articles a second")
    arguments = parser.parse_args()
    labelled = read_labelled([arguments.file], ReadOptions())
    truth, now = truth_of(labelled), datetime.now(UTC)
    records = {each.article.id: RawRecord("", msgspec.json.encode(each.article), now) for each in labelled}

    with tempfile.TemporaryDirectory() as root:
        folder = DataFolder(Path(root) / "embedded")
        ingest(folder, records.values())
        with closing(SqliteCatalog(folder)) as catalog:
            embedded = report_quality("embedded", catalog, truth)

        with closing(Deployment(Path(root), arguments.server)) as deployment, ThreadPoolExecutor() as threads:
            worker, settings, sent = deployment.start(), deployment.broker.settings, {}
            eventually(lambda: all(worker.has_joined(role) for role in ROLES))
            search = f"{arguments.server}/{alias(settings.prefix, 'articles')}/_search"
            with closing(KafkaInbox(settings)) as inbox:
                publishing = threads.submit(publish, inbox, records, arguments.rate, sent)
                delays = delays_until_searchable(search, sent, len(records))
                publishing.result()
            deployment.settled(worker, len(records))
            print(f"difference: {report_quality('Kafka', deployment.index, truth) - embedded:+.3f}")
            cuts = quantiles(delays, n=100)
            print(
                f"publish to searchable at {arguments.rate:g} a second: median {cuts[49]:.2f} s, "
                f"95th percentile {cuts[94]:.2f} s, longest {max(delays):.2f} s"
            )


if __name__ == "__main__":
    main()
