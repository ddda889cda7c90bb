"""`shimai regroup` on a released folder. The path through Kafka is in tests/agents/kafka/test_upgrade.py."""

import json
import os
from contextlib import closing
from unittest import mock

import pytest

from agents.owner import Owner
from indexer.opening import open_catalog
from indexer.sqlite.database import open_database
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.membership import Placement, place
from indexer.sqlite.report_store import count_unclustered
from tests.agents.driving import eventually, shimai
from tests.folders.released import assert_ids_and_corrections_hold, released_folder
from tests.servers.opensearch import search_server_url  # noqa: F401
from tests.shimai_app.web.serving import serving

# An earthquake's first report, and the report of its toll.
FIRST, STRAY = "sample-040", "sample-043"


@pytest.fixture
def folder(tmp_path):
    """With a mistake that no analyst made: a report is out of its event."""
    folder = released_folder("format-1", tmp_path / "data")
    with Owner.open(folder) as owner:
        [(number,)] = owner.db.execute("SELECT number FROM articles WHERE id = ?", (STRAY,))
        place(owner.db, [Placement(None, "", number)])
        owner.settle()
    with closing(SqliteCatalog(folder)) as catalog:
        assert not is_mended(catalog)
    return folder


def is_mended(catalog):
    return catalog.article(STRAY).event_id == catalog.article(FIRST).event_id is not None


def homes_in(catalog):
    return {each.id: each.event_id for each in catalog.articles()}


def pending_in(folder):
    with closing(open_database(folder)) as db:
        return count_unclustered(db)


def test_it_mends_both_back_ends_keeps_corrections_and_says_what_it_did(folder, search_server_url):  # noqa: F811
    server = {
        "SHIMAI_ELASTICSEARCH_URL": search_server_url,
        "SHIMAI_ELASTICSEARCH_PREFIX": f"regroup-{os.getpid()}",
    }
    with mock.patch.dict(os.environ, server):
        index = open_catalog(folder)
    with closing(index), closing(SqliteCatalog(folder)) as local:
        before = homes_in(local)
        figures = json.loads(shimai("regroup", "--data", folder.root, "--json", env=server).stdout)
        after = homes_in(local)
        assert figures == {
            "done": True,
            "articles": 60,
            "moved": len(after.items() - before.items()),
            "events_before": 6,
            "events": len(set(after.values()) - {None}),
            "stories_before": 0,
            "stories": len({each.story_id for each in local.articles()} - {None}),
        }
        eventually(lambda: homes_in(index) == after)
        for catalog in (local, index):
            assert is_mended(catalog)
            assert_ids_and_corrections_hold(catalog, "format-1")
    assert pending_in(folder) == 0


def test_a_running_server_is_asked_and_does_it(folder):
    with serving(folder.root) as site, closing(SqliteCatalog(folder)) as catalog:
        site.post("/api/articles", content="{broken")
        eventually(lambda: not catalog.status().waiting)  # so the server owns the folder
        assert "Asked the running owner" in shimai("regroup", "--data", folder.root).stdout
        eventually(lambda: is_mended(catalog) and not pending_in(folder))
        assert_ids_and_corrections_hold(catalog, "format-1")


def test_one_that_its_owner_never_got_to_is_done_with_the_next_correction(folder):
    with Owner.open(folder):
        assert json.loads(shimai("regroup", "--data", folder.root, "--json").stdout) == {"done": False}
    shimai("event", "rename", "eecf3dfa4", "召回", "--data", folder.root)
    with closing(SqliteCatalog(folder)) as catalog:
        assert is_mended(catalog)


def test_it_makes_no_folder(tmp_path):
    assert "no articles are stored" in shimai("regroup", "--data", tmp_path / "none", status=1).stderr
    assert not (tmp_path / "none").exists()
