import re
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import filelock
import pytest
from msgspec import msgpack

from indexer.sqlite import database
from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.database import FORMAT_VERSION, OWNER_SECONDS, STEPS, open_database
from indexer.sqlite.inbox_table import read_inbox
from indexer.sqlite.texts import load_texts
from shimai.analysis import Analysis
from shimai.articles import Article
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from tests.agents.driving import PATIENCE, shimai
from tests.folders.released import ON_KAFKA, RELEASED, released_folder

# Dies when a statement starts so. With so small a cache, uncommitted pages have reached the disk by then.
KILLED_AT = """
import pathlib, signal, sqlite3, sys
from indexer.sqlite.database import open_database
from shimai.folder import DataFolder

_, root, fatal = sys.argv

def connect(*arguments, connect=sqlite3.connect, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(lambda sql: sql.strip().startswith(fatal) and signal.raise_signal(signal.SIGKILL))
    return db

sqlite3.connect = connect
open_database(DataFolder(pathlib.Path(root)))
"""


@pytest.fixture
def folder(tmp_path):
    return released_folder(ON_KAFKA, tmp_path / "data")


def version_of(folder):
    with closing(sqlite3.connect(folder.database)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def contents_of(folder):
    """Without migrating it."""
    with closing(sqlite3.connect(folder.database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def schema_of(folder):
    with closing(open_database(folder, create=True)) as db:
        rows = db.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL")
        return {name: " ".join(re.findall(r"\w+|\S", re.sub("--.*", "", sql))) for name, sql in rows}


@pytest.mark.parametrize("name", RELEASED)
def test_a_migrated_folder_has_the_schema_of_a_new_one(name, tmp_path):
    assert schema_of(released_folder(name, tmp_path / "old")) == schema_of(DataFolder(tmp_path / "new"))


def test_texts_settings_and_what_waits_in_the_inbox_are_kept(folder, monkeypatch):
    for module in ("migrations.format_2", "texts"):
        monkeypatch.setattr(f"indexer.sqlite.{module}.TEXTS_AT_ONCE", 7)
    before = contents_of(folder)
    with closing(open_database(folder)) as db:
        assert [command.title for command in read_inbox(db, 0, 10, 10_000).values()] == ["等候的标题"]
        numbers = [row[0] for row in before["texts"]]
        assert load_texts(db, numbers) == [
            (number, msgpack.decode(article, type=Article), terms)
            for number, article, terms in before["texts"]
        ]
        assert load_analyses(db, numbers) == [
            msgpack.decode(row[1], type=Analysis) for row in before["analyses"]
        ]
    after = contents_of(folder)
    for table in ("look_alikes", "fulltext_docsize"):
        assert after[table] == before[table], table
    settings = {row for row in before["entries"] if not row[0].startswith(("kept-whole/", "detached/"))}
    assert {row for row in after["entries"] if not row[0].startswith("correction")} == settings
    assert [row[:-1] for row in after["rejects"]] == before["rejects"]


@pytest.mark.parametrize(
    "statement", ["DROP TABLE described", "DROP TABLE plain_texts", "UPDATE events SET story_id", "COMMIT"]
)
def test_a_killed_migration_leaves_the_old_folder_and_the_next_one_finishes(folder, tmp_path, statement):
    before = contents_of(folder)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, folder.root, statement], timeout=PATIENCE)
    assert killed.returncode == -signal.SIGKILL
    assert (version_of(folder), contents_of(folder)) == (1, before)

    undisturbed = released_folder(ON_KAFKA, tmp_path / "undisturbed")
    for each in (folder, undisturbed):
        open_database(each).close()
    assert (version_of(folder), contents_of(folder)) == (FORMAT_VERSION, contents_of(undisturbed))


def test_a_step_that_fails_is_undone_and_the_steps_before_it_stay(folder, monkeypatch):
    def failing(db):
        db.execute("DELETE FROM articles")
        raise KeyboardInterrupt

    monkeypatch.setitem(STEPS, FORMAT_VERSION + 1, failing)
    monkeypatch.setattr(database, "FORMAT_VERSION", FORMAT_VERSION + 1)
    before = contents_of(folder)
    with pytest.raises(KeyboardInterrupt):
        open_database(folder)
    assert version_of(folder) == FORMAT_VERSION
    assert len(contents_of(folder)["articles"]) == len(before["articles"]) > 0


def test_openers_wait_for_the_one_that_migrates(folder, monkeypatch):
    step, runs = STEPS[2], []

    def slow(db):
        runs.append(db)
        time.sleep(1.5 * OWNER_SECONDS)
        step(db)

    def count_stories(_):
        with closing(open_database(folder)) as db:
            return db.execute("SELECT count(*) FROM stories").fetchone()[0]

    monkeypatch.setitem(STEPS, 2, slow)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_stories, range(4))) == [2] * 4
    assert len(runs) == 1


def test_a_folder_is_not_migrated_under_its_older_owner(folder):
    with filelock.FileLock(folder.lock):
        refusal = shimai("events", "--data", folder.root, status=1).stderr
    assert "an older Shimai is using it; stop that" in refusal
    assert version_of(folder) == 1


def test_a_newer_format_is_refused_and_left_alone(folder):
    with closing(sqlite3.connect(folder.database)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = contents_of(folder)
    with pytest.raises(ShimaiError, match=rf"newer Shimai \(format {FORMAT_VERSION + 1}.*upgrade Shimai"):
        open_database(folder, create=True)
    assert contents_of(folder) == before
