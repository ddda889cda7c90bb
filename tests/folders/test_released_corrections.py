"""Corrections that format 1 stored are in the log, and can be undone where it kept enough."""

import sqlite3
from contextlib import closing

import msgspec
import pytest

from indexer.sqlite.inbox_table import read_inbox
from shimai.commands import Regroup
from shimai.errors import ConflictError
from shimai.events.corrections import Detach, Rename, Split
from tests.agents.correcting import Analyst
from tests.folders.released import RELEASED, assert_ids_and_corrections_hold, released_folder

QUAKE, DETACHED = "ef9221a6c", "sample-008"


@pytest.fixture
def folder(tmp_path):
    return released_folder("format-1", tmp_path / "data")


@pytest.mark.parametrize("name", RELEASED)
def test_they_hold_and_are_listed_once_in_the_folder_and_in_a_replacement(name, tmp_path):
    folder = released_folder(name, tmp_path / "data")
    with closing(sqlite3.connect(folder.database)) as db, db:
        db.execute("UPDATE publication SET archive = ''")
    with closing(Analyst(folder.root)) as desk, closing(Analyst(tmp_path / "replacement")) as replacement:
        log = desk.log()
        assert sorted(line.type for line in log) == ["detach", "merge", "rename"]
        [named] = desk.catalog.named()
        assert named.is_named
        desk.publish()
        replacement.restore(desk.topic)
        for each in (desk, replacement):
            each.feed([Regroup()])
            assert_ids_and_corrections_hold(each.catalog, name)
            assert each.log() == log


def test_a_name_and_a_detachment_are_undone_for_good_and_a_merge_is_split(folder):
    with closing(Analyst(folder.root)) as desk:
        lines = {line.type: line for line in desk.log()}
        with pytest.raises(ConflictError) as refusal:
            desk.undo(lines["merge"])
        assert refusal.value.kind == "too_old"
        assert desk.do(Split(lines["merge"].target.id, ("sample-044",))).made
        desk.undo(lines["rename"])
        desk.undo(lines["detach"])
        named = lines["rename"].target.id
        assert not desk.feed(
            [Rename(named, "改过的标题"), Detach(QUAKE, DETACHED)]
        )  # as its topic holds them
        assert (desk.home(DETACHED), desk.catalog.event(named).is_named) == (QUAKE, False)
        assert desk.catalog.event(named).title != "改过的标题"


def test_names_that_wait_in_its_inbox_are_all_applied(folder):
    with closing(sqlite3.connect(folder.database)) as db, db:
        for title in "一二一":
            body = msgspec.msgpack.encode({"type": "rename", "event_id": QUAKE, "title": title})
            db.execute("INSERT INTO inbox (kind, body) VALUES ('command', ?)", (body,))
    with closing(Analyst(folder.root)) as desk:
        desk.feed(read_inbox(desk.owner.db, 0, 10, 10_000).values())
        assert desk.catalog.event(QUAKE).title == "一"
