import json
import threading
from contextlib import closing
from datetime import UTC, datetime

import pytest

from agents.background import agents_in_background
from agents.owner import Owner
from agents.submitting import open_inbox, submit
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.outbox import write_publication
from shimai.articles import RawRecord
from shimai.errors import ShimaiError
from shimai.events.corrections import Rename
from shimai.folder import DataFolder
from tests.agents.driving import PATIENCE, SAMPLE_LINES, eventually, shimai, write_lines
from tests.agents.test_alerting import FIRE, lines
from tests.servers.stub import stub_server

pytestmark = pytest.mark.usefixtures("slow")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SHIMAI_CLUSTER_SECONDS", "0.5")
    return DataFolder(tmp_path / "data")


def post(folder, records):
    with closing(open_inbox(folder)) as inbox:
        inbox.post([RawRecord(f"post:{n}", line, datetime.now(UTC)) for n, line in enumerate(records)])


def test_posted_articles_become_events_and_a_correction_reaches_the_running_owner(folder):
    with agents_in_background(folder), closing(SqliteCatalog(folder)) as catalog:
        post(folder, [*SAMPLE_LINES, b"{broken"])
        eventually(lambda: catalog.status().rejects == 1 and len(catalog.events()) >= 6)
        assert catalog.status().articles == len(SAMPLE_LINES)
        event_id = catalog.events()[0].id
        assert submit(folder, Rename(event_id, "新标题")) is False
        eventually(lambda: catalog.event(event_id).title == "新标题")


def test_clustering_starts_by_count_long_before_its_time(folder, monkeypatch):
    monkeypatch.setenv("SHIMAI_CLUSTER_SECONDS", "3600")
    monkeypatch.setenv("SHIMAI_CLUSTER_EVERY", "50")
    with agents_in_background(folder), closing(SqliteCatalog(folder)) as catalog:
        post(folder, SAMPLE_LINES)
        eventually(catalog.events)


def test_the_agents_wait_for_another_owner_and_then_take_over(folder):
    other = Owner.open(folder)
    with agents_in_background(folder), closing(SqliteCatalog(folder)) as catalog:
        with other:
            post(folder, SAMPLE_LINES[:3])
            assert catalog.status().articles == 0
        eventually(lambda: catalog.status().articles == 3)


def test_a_run_takes_what_waits_in_the_inbox_once(folder, tmp_path):
    post(folder, SAMPLE_LINES[:70])
    file = write_lines(tmp_path / "rest.jsonl", SAMPLE_LINES[70:])
    first, second = (json.loads(shimai("run", file, "--data", folder.root, "--json").stdout) for _ in "12")
    assert first["new"] == len(SAMPLE_LINES)
    assert second["read"] == len(SAMPLE_LINES) - 70


def test_with_no_owner_a_correction_applies_at_once_and_after_older_ones(folder, tmp_path):
    shimai("run", write_lines(tmp_path / "news.jsonl", SAMPLE_LINES), "--data", folder.root)
    with closing(SqliteCatalog(folder)) as catalog:
        event_id = catalog.events()[0].id
        with Owner.open(folder):
            assert submit(folder, Rename(event_id, "旧")) is False
        assert submit(folder, Rename(event_id, "新")) is True
        assert catalog.event(event_id).title == "新"
        shimai("run", tmp_path / "news.jsonl", "--data", folder.root)
        assert catalog.event(event_id).title == "新"
    with pytest.raises(ShimaiError, match="no event"):
        submit(folder, Rename("missing", "新"))


def test_a_bad_pace_is_refused_by_name(folder, monkeypatch):
    monkeypatch.setenv("SHIMAI_CLUSTER_SECONDS", "-1")
    with pytest.raises(ShimaiError, match="SHIMAI_CLUSTER_SECONDS"), agents_in_background(folder):
        pass


def test_nothing_but_a_worker_writes_to_a_folder_that_is_on_kafka(folder, tmp_path):
    shimai("run", write_lines(tmp_path / "news.jsonl", SAMPLE_LINES), "--data", folder.root)
    with Owner.open(folder) as owner:
        write_publication(owner.db, archive="ours")
    with agents_in_background(folder), closing(SqliteCatalog(folder)) as catalog:
        before = catalog.events()
        post(folder, [b'{"content": "posted"}'])
        for command in (
            ("event", "rename", before[0].id, "新"),
            ("prune", "--older-than", "1d"),
            ("regroup",),
        ):
            shimai(*command, "--data", folder.root)
        assert "on Kafka" in shimai("reindex", "--data", folder.root, status=1).stderr
        assert (catalog.events(), catalog.status().waiting) == (before, 4)


def test_articles_are_stored_while_the_webhook_hangs(folder, monkeypatch):
    released = threading.Event()
    with stub_server(lambda _: released.wait(PATIENCE) and (200, {})) as (url, seen):
        monkeypatch.setenv("SHIMAI_WEBHOOK_URL", url)
        with agents_in_background(folder), closing(SqliteCatalog(folder)) as catalog:
            post(folder, lines(FIRE))
            eventually(lambda: seen)
            post(folder, SAMPLE_LINES[:3])
            eventually(lambda: catalog.status().articles == len(FIRE) + 3)
            threading.Timer(0.5, released.set).start()
    [alert] = map(json.loads, shimai("alerts", "--json", "--data", folder.root).stdout.splitlines())
    assert (alert["progress"], len(seen)) == ("sent", 1)  # stopping waited for the answer
