"""Real worker processes around a broker and a search server."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from unittest import mock

import httpx
from kafka import KafkaProducer

from indexer.opening import open_catalog
from indexer.sqlite.database import open_database
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from tests.agents.driving import COMMAND, PATIENCE, eventually, shimai, write_lines
from tests.servers.hosting import free_ports
from tests.servers.kafka import Broker

CRAWL_SECONDS = 0.1
# One for all, as making a client costs more than a request.
_HTTP = httpx.Client(trust_env=False, timeout=30)


class Worker:
    def __init__(self, roles, folder, environment, log, core=None):
        [self.port] = free_ports(1)
        self.folder, self._log = folder, log
        pinned = [] if core is None else ["taskset", "--cpu-list", str(core)]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*pinned, COMMAND, "worker", *roles, "--data", str(folder.root)],
                env=os.environ | environment | {"SHIMAI_METRICS_PORT": str(self.port)},
                stdout=output,
                stderr=output,
            )

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def get(self, path):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return _HTTP.get(f"http://127.0.0.1:{self.port}{path}")

    def metric(self, name):
        lines = getattr(self.get("/metrics"), "text", "").splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(name + " ")), 0)

    def handled(self, role):
        return self.metric(f'shimai_messages_total{{role="{role}"}}')

    def articles(self, outcome):
        return self.metric(f'shimai_articles_total{{outcome="{outcome}"}}')

    def has_joined(self, role):
        return f'shimai_lag_messages{{role="{role}"}}' in getattr(self.get("/metrics"), "text", "")

    def health(self):
        return getattr(self.get("/health"), "status_code", None)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.log
        assert "Traceback" not in self.log, self.log


class Deployment:
    def __init__(self, root, search_server_url, kafka_server=None):
        self.root, self._url, self.broker, self.workers = root, search_server_url, Broker(kafka_server), []
        self.topics = self.broker.topics
        self.environment = self.broker.environment | {
            "SHIMAI_ELASTICSEARCH_URL": search_server_url,
            "SHIMAI_ELASTICSEARCH_PREFIX": self.broker.settings.prefix,
        }
        with mock.patch.dict(os.environ, self.environment):
            self.index = open_catalog(DataFolder(root / "reader"))

    def start(self, *roles, folder="data", core=None, **settings):
        log = self.root / f"worker-{len(self.workers)}.log"
        environment = self.environment | settings
        self.workers.append(Worker(roles, DataFolder(self.root / folder), environment, log, core))
        return self.workers[-1]

    def shimai(self, *arguments, **options):
        return shimai(*arguments, env=self.environment, cwd=self.root, **options)

    def json(self, *arguments):
        return [json.loads(line) for line in self.shimai(*arguments, "--json").stdout.splitlines()]

    def publish(self, lines):
        [summary] = self.json("publish", write_lines(self.root / "news.jsonl", lines))
        return summary

    @contextmanager
    def crawling(self, lines):
        """Publishes while the block runs, so that a fault meets messages on their way. Then the rest."""
        ended = threading.Event()

        def crawl():
            with self.broker.client(KafkaProducer) as producer:
                sends = []
                for line in lines:
                    sends.append(producer.send(self.topics.raw, line, str(json.loads(line)["id"]).encode()))
                    ended.wait(CRAWL_SECONDS)
                for sent in sends:
                    sent.get(PATIENCE)

        with ThreadPoolExecutor() as threads:
            crawler = threads.submit(crawl)
            try:
                yield
            finally:
                ended.set()
        crawler.result()

    def settled(self, owner, articles):
        """Waits until that many articles are grouped, described and indexed, and returns what readers see."""

        def agreed():
            assert owner.process.poll() is None, owner.log
            with suppress(ShimaiError), closing(open_database(owner.folder)) as db:  # or not yet created
                [progress] = db.execute(
                    "SELECT count(*), total(NOT clustered), "
                    "(SELECT total(stale) FROM events) + (SELECT total(stale) FROM stories) FROM articles"
                )
                if progress == (articles, 0, 0):
                    with closing(SqliteCatalog(owner.folder)) as catalog:
                        return (view := view_of(catalog)) == view_of(self.index) and view
            return None

        return eventually(agreed)

    def close(self):
        for worker in self.workers:
            worker.kill()
            print(worker.log)  # pytest shows it if the test failed
        self.index.close()
        self.delete_indices()

    def delete_indices(self):
        indices = httpx.get(
            f"{self._url}/{self.broker.settings.prefix}-*/_alias", trust_env=False, timeout=60
        )
        for name in indices.json():
            httpx.delete(f"{self._url}/{name}", trust_env=False, timeout=60)


def ids_of(lines):
    return sorted(str(json.loads(line)["id"]) for line in lines)


def indexed_ids(view):
    return [article_id for article_id, _, _ in view["articles"]]


def view_of(catalog):
    """A list of articles, so that one that is indexed twice shows."""
    return {
        "articles": sorted((each.id, each.event_id or "", each.copy_of or "") for each in catalog.articles()),
        "events": {each.id: (each.title, each.copies, each.merged_ids) for each in catalog.events()},
        "stories": {
            each.id: (each.title, each.event_ids, each.merged_ids, catalog.story_article_ids(each.id))
            for each in catalog.stories()
        },
        "rejects": sorted((each.source, each.reason) for each in catalog.rejects()),
    }
