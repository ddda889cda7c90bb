"""Backups, and folders that cannot be written to."""

import json
import os
import shutil
import subprocess
from contextlib import closing

import pytest

from agents.owner import Owner
from indexer.sqlite.database import connect
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.inbox_table import SqliteInbox
from indexer.sqlite.outbox import write_publication
from shimai.articles import Reject
from shimai.errors import FolderInUseError
from shimai.folder import DataFolder
from tests.agents.driving import COMMAND, PATIENCE, SAMPLE_LINES, shimai, write_lines
from tests.agents.kafka.deployment import view_of
from tests.agents.news_stream import Stream, sample
from tests.folders.released import released_folder

pytestmark = pytest.mark.usefixtures("slow")


@pytest.fixture
def stream(tmp_path):
    stream = Stream(tmp_path / "data ?#%")
    with stream.owner:
        stream.feed(sample())
        yield stream


def view(folder):
    with closing(SqliteCatalog(folder)) as catalog:
        return view_of(catalog)


def test_a_backup_beside_a_running_owner_is_a_whole_folder(stream, tmp_path):
    stream.folder.knowledge.mkdir()
    stream.folder.weights.write_text("{}")
    copy, command = DataFolder(tmp_path / "nightly" / "copy"), ("backup", "--data", stream.folder.root)
    shimai(*command, copy.root)
    assert view(copy) == view(stream.folder) and copy.weights.read_text() == "{}"
    assert list(copy.root.parent.iterdir()) == [copy.root]
    assert "not empty" in shimai(*command, copy.root, status=1).stderr
    assert "outside" in shimai(*command, stream.folder.root / "copy", status=1).stderr
    assert "no articles" in shimai("backup", tmp_path / "new", "--data", tmp_path / "none", status=1).stderr


def test_a_backup_upgrades_nothing(tmp_path):
    folder, copy = released_folder("format-1", tmp_path / "old"), DataFolder(tmp_path / "copy")
    shimai("backup", copy.root, "--data", folder.root)
    for each in (folder, copy):
        with closing(connect(each)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (1,)
    assert view(copy) == view(folder)


def test_a_backup_stays_on_kafka_unless_it_is_taken_off(stream, tmp_path):
    write_publication(stream.owner.db, archive="ours")
    shimai("backup", tmp_path / "on", "--data", stream.folder.root)
    shimai("backup", tmp_path / "off", "--off-kafka", "--data", stream.folder.root)
    Owner.open(DataFolder(tmp_path / "off")).close()
    with pytest.raises(FolderInUseError, match="on Kafka"):
        Owner.open(DataFolder(tmp_path / "on"))


def test_a_paused_reader_of_a_vacuumed_copy_holds_up_no_post(stream, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.sqlite.database.BUSY_SECONDS", 0.1)
    (copy := DataFolder(tmp_path / "copy")).root.mkdir()
    stream.owner.db.execute("VACUUM INTO ?", (str(copy.database),))
    with closing(SqliteCatalog(copy)) as catalog, closing(SqliteInbox(copy)) as inbox:
        next(paused := catalog.articles())
        inbox.post([Reject("somewhere", "some reason")])
        paused.close()
        assert catalog.status().waiting == 1


def without_the_right_to_write(folder, *arguments):
    """Root may write anywhere until it gives that up."""
    for path in (*folder.root.rglob("*"), folder.root):
        path.chmod(0o555)
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*prefix, COMMAND, *arguments, "--data", folder.root],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    folder.root.chmod(0o755)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("kind", ["closed", "copied while open", "format 1"])
def test_a_read_only_folder_is_read_and_whoever_would_write_is_refused(stream, tmp_path, kind):
    if kind == "format 1":
        folder = released_folder("format-1", tmp_path / "copy")
    else:
        if kind == "closed":
            stream.owner.close()
        folder = DataFolder(shutil.copytree(stream.folder.root, tmp_path / "copy"))
    expected = view(DataFolder(shutil.copytree(folder.root, tmp_path / "writable")))["events"]
    before = folder.database.read_bytes()

    listed = without_the_right_to_write(folder, "events", "--all", "--json").stdout.splitlines()
    assert {json.loads(line)["id"] for line in listed} == set(expected) != set()
    assert without_the_right_to_write(folder, "search", "地震", "--json").returncode == 0
    assert without_the_right_to_write(folder, "backup", tmp_path / "backup").returncode == 0
    file = write_lines(tmp_path / "news.jsonl", SAMPLE_LINES[:1])
    for command in (("serve", "--port", "0"), ("run", file), ("prune", "--older-than", "1d")):
        done = without_the_right_to_write(folder, *command)
        assert (done.returncode, "is read-only" in done.stderr) == (1, True)
    assert folder.database.read_bytes() == before
