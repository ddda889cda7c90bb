"""An embedded owner and the search server, through the real commands."""

import json
import random
import shutil
import time
import uuid
from contextlib import closing, suppress

import pytest

from indexer.elastic.layout import survey
from indexer.elastic.server import Server
from indexer.elastic.server_catalog import ElasticCatalog
from indexer.elastic.server_settings import ServerSettings
from indexer.sqlite.database import open_database
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.rejects import keep_reject, undelivered
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from tests.agents.driving import SAMPLE_LINES, eventually, shimai, write_lines
from tests.agents.kafka.deployment import view_of
from tests.folders.released import released_folder
from tests.servers.opensearch import search_server_url  # noqa: F401
from tests.servers.stub import stub_server
from tests.shimai_app.web.serving import serving


class Mirrored:
    def __init__(self, root, url):
        self.root, self.folder = root, DataFolder(root / "data")
        self.server = Server(ServerSettings(url=url, prefix=f"test-{uuid.uuid4().hex[:8]}"))
        self.env = {"SHIMAI_ELASTICSEARCH_URL": url, "SHIMAI_ELASTICSEARCH_PREFIX": self.server.prefix}
        self.index = ElasticCatalog(self.server, self.folder)

    def run(self, lines, data="data", **env):
        file = write_lines(self.root / "news.jsonl", lines)
        return shimai("run", file, "--data", self.root / data, env=self.env | env)

    def agrees_with(self, data="data"):
        with closing(SqliteCatalog(DataFolder(self.root / data))) as local:
            return (view := view_of(local)) == view_of(self.index) and view

    def delete_indices(self):
        self.server.request("DELETE", f"/{','.join(each.name for each in survey(self.server))}")


@pytest.fixture
def mirrored(tmp_path, search_server_url):  # noqa: F811
    mirrored = Mirrored(tmp_path, search_server_url)
    with closing(mirrored.index):
        yield mirrored
        mirrored.delete_indices()


def test_a_run_is_searchable_when_it_ends_and_makes_up_for_one_that_found_no_server(mirrored):
    with stub_server(lambda _: (503, {})) as (down, _):
        assert (
            "Changes wait for the search server"
            in mirrored.run(SAMPLE_LINES[:40], SHIMAI_ELASTICSEARCH_URL=down).stderr
        )
    mirrored.run(SAMPLE_LINES[40:])
    assert len(mirrored.agrees_with()["articles"]) == len(SAMPLE_LINES)

    assert (
        "another data folder" in mirrored.run([b'{"content": "not for these indices"}'], data="other").stderr
    )
    assert mirrored.agrees_with()

    mirrored.delete_indices()
    mirrored.run(SAMPLE_LINES[:1])
    assert mirrored.agrees_with()


def test_no_copy_of_the_folder_takes_over_the_server_until_it_is_asked_to(mirrored):
    mirrored.run(SAMPLE_LINES[:20])
    shutil.copytree(mirrored.folder.root, mirrored.root / "older")
    mirrored.run(SAMPLE_LINES[20:25])
    shimai("backup", mirrored.root / "backup", "--data", mirrored.folder.root)
    for copy in ("backup", "older", "older"):
        assert "another copy's" in mirrored.run(SAMPLE_LINES[40:], data=copy).stderr
    assert len(mirrored.agrees_with()["articles"]) == 25

    shimai("reindex", "--data", mirrored.root / "backup", env=mirrored.env)
    shimai("prune", "--older-than", "1d", "--data", mirrored.root / "backup")  # with no server named
    mirrored.run(SAMPLE_LINES[:1], data="backup")
    assert len(mirrored.agrees_with("backup")["articles"]) == 1


def test_a_released_folder_keeps_the_indices_that_its_first_command_built(mirrored):
    released_folder("format-1", mirrored.folder.root)
    shimai("reindex", "--data", mirrored.folder.root, env=mirrored.env)
    assert "another data folder" not in mirrored.run([b'{"id": "later", "content": "a later one"}']).stderr
    assert mirrored.agrees_with()


def test_a_server_waits_for_a_closed_index_and_fills_a_deleted_one(mirrored):
    mirrored.run(SAMPLE_LINES[:9])
    [index] = [each for each in survey(mirrored.server) if each.index == "articles"]

    def post_and_agree(count, fault, mend=None):
        mirrored.server.request(*fault)
        site.post("/api/articles", content=b"\n".join(SAMPLE_LINES[:count]))
        if mend:
            eventually(lambda: "index_closed" in mirrored.folder.root.with_suffix(".log").read_text())
            mirrored.server.request(*mend)
        eventually(lambda: agrees_on(count))

    def agrees_on(count):
        with suppress(ShimaiError):
            return (view := mirrored.agrees_with()) and (len(view["articles"]), view["rejects"]) == (
                count,
                [],
            )

    with serving(mirrored.folder.root, **mirrored.env) as site:
        post_and_agree(12, ("POST", f"/{index.name}/_close"), ("POST", f"/{index.name}/_open"))
        post_and_agree(15, ("DELETE", f"/{index.name}"))


def test_a_retry_sends_again_what_was_set_aside(mirrored):
    mirrored.run(SAMPLE_LINES[:1])
    article_id = json.loads(SAMPLE_LINES[0])["id"]
    mirrored.server.request("DELETE", f"/{mirrored.server.prefix}-articles/_doc/{article_id}")
    with closing(open_database(mirrored.folder)) as db:
        keep_reject(db, undelivered("article", article_id, "the mapping was wrong"))
    shimai("rejects", "--retry", "--data", mirrored.folder.root, env=mirrored.env)
    assert mirrored.agrees_with()["rejects"] == [] and mirrored.index.article(article_id)


def test_killing_a_server_at_any_moment_loses_and_doubles_nothing(mirrored):
    dice = random.Random(14)
    for start in range(0, len(SAMPLE_LINES), 32):
        with (
            serving(mirrored.folder.root, **mirrored.env) as site,
            closing(SqliteCatalog(mirrored.folder)) as local,
        ):
            assert (
                site.post("/api/articles", content=b"\n".join(SAMPLE_LINES[start : start + 32])).status_code
                == 202
            )
            eventually(lambda start=start: local.status().articles > start)
            time.sleep(dice.random() / 2)
            site.kill()
    with serving(mirrored.folder.root, **mirrored.env), closing(SqliteCatalog(mirrored.folder)) as local:
        eventually(lambda: not local.status().waiting and len(local.events()) >= 6 and mirrored.agrees_with())
    stored = [article.id for article in mirrored.index.articles()]
    assert sorted(stored) == sorted(json.loads(line)["id"] for line in SAMPLE_LINES)
