import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from agents.pool import advance
from indexer.sqlite import membership
from indexer.sqlite.completions import complete
from indexer.sqlite.database import open_database
from indexer.sqlite.event_store import described_ids, load_members, load_record, stale_ids, write_record
from indexer.sqlite.prune import delete_articles
from indexer.sqlite.record_writer import rebuild_relations, set_outdated
from shimai.suggest.sample import MOST_SAMPLED, draw
from tests.agents.desk import FIRE, QUAKE, START, Desk, desk_fixture, story

desk = desk_fixture


@pytest.fixture
def disasters(desk):
    desk.file_disasters()
    desk.describe()
    return desk


def last_change(desk):
    return desk.db.execute("SELECT max(sequence) FROM changes").fetchone()[0]


def test_an_empty_folder_has_nothing_to_describe(desk):
    assert desk.describe() == 0


def test_reports_copies_and_outlets_are_counted_apart(desk):
    text = list(story("大理发生地震", QUAKE, 1))
    [original] = desk.file("dali", text, outlet="site0")
    for site in range(1, 20):
        desk.file("dali", text, outlet=f"site{site}", copy_of=original, day=site)
    event = desk.event("dali")
    assert (event.reports, event.copies, event.outlets) == (1, 20, 20)
    assert (event.first_at, (event.last_at - START).days) == (START, 19)
    assert sum(hour.copies for hour in event.activity) == 20
    assert [milestone.article_id for milestone in event.timeline] == [original]


def test_reprints_do_not_weigh_on_phrases(desk):
    desk.file("dali", story("大理发生地震", QUAKE, 12))
    aside = [("歌手为大理捐款", "歌手在演唱会上为大理捐款。")]
    [original] = desk.file("dali", aside)
    before = desk.event("dali")
    desk.file("dali", aside * 40, copy_of=original)
    after = desk.event("dali")
    assert after.copies == 53
    assert (after.title, after.keyphrases, after.features) == (
        before.title,
        before.keyphrases,
        before.features,
    )


def test_an_analysts_title_and_the_lineage_are_kept(disasters):
    disasters.db.execute("UPDATE events SET name = '春季山火', split_from = 'puer' WHERE id = 'xichang'")
    membership.merge(disasters.db, "jiulong", "xichang")
    event = disasters.event("xichang")
    assert (event.title, event.merged_ids, event.split_from) == ("春季山火", ["jiulong"], "puer")
    assert event.reports == 12


def test_nothing_points_to_an_event_that_was_merged_away(disasters):
    disasters.file("muli", story("木里突发森林火灾", FIRE, 4), day=35)
    assert "jiulong" in [other.event_id for other in disasters.event("muli").look_alikes]
    membership.merge(disasters.db, "jiulong", "xichang")
    assert [other.event_id for other in disasters.event("muli").look_alikes] == ["xichang"]


def test_an_event_whose_members_were_pruned_keeps_its_record(disasters):
    before = disasters.event("dali")
    delete_articles(disasters.db, "event_id = ?", "dali")
    disasters.touch("dali")
    assert disasters.event("dali") == before
    assert disasters.describe() == 0


def test_an_unchanged_record_is_not_written_again(disasters):
    written = last_change(disasters)
    disasters.touch("dali")
    assert disasters.describe() == 1
    assert last_change(disasters) == written


def test_a_new_look_alike_refreshes_the_old_event_once(desk):
    desk.file("dali", story("大理发生地震", QUAKE, 12))
    desk.file("xichang", story("西昌突发森林火灾", FIRE, 8))
    assert desk.event("dali").look_alikes == []
    desk.file("puer", story("普洱发生地震", QUAKE, 12), day=20)
    assert desk.describe() == 2
    [other] = load_record(desk.db, "dali").look_alikes
    assert other.event_id == "puer"
    assert "大理" in "".join(other.ours)
    assert "普洱" in "".join(other.theirs)
    assert "地震" not in other.ours + other.theirs
    assert desk.describe() == 0


def test_a_renamed_look_alike_is_shown_under_its_new_title(disasters):
    disasters.db.execute("UPDATE events SET name = '三月地震', stale = 1 WHERE id = 'puer'")
    assert disasters.event("dali").look_alikes[0].title == "三月地震"


def test_a_refresh_leaves_the_title_that_others_quote(disasters):
    write_record(disasters.db, replace(disasters.event("dali"), title="按早先词频选出的标题"))
    set_outdated(disasters.db, ["dali"], outdated=True)
    assert disasters.describe() == 1
    assert disasters.event("dali").title == "按早先词频选出的标题"


def test_describing_one_at_a_time_ends_with_the_same_relations(desk):
    desk.file_disasters()
    counts = list(iter(lambda: desk.describe(limit=1), 0))
    assert max(counts) <= 2 and sum(counts) <= 8  # one that changed, and one whose look-alike did
    dali, puer = load_record(desk.db, "dali"), load_record(desk.db, "puer")
    assert [other.event_id for other in dali.look_alikes + puer.look_alikes] == ["puer", "dali"]


def test_rebuilding_derives_the_same_tables_and_changes_no_record(disasters):
    db, tables = disasters.db, ("look_alikes",)
    before = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    assert all(before)
    written = last_change(disasters)
    db.executescript("DELETE FROM look_alikes; DELETE FROM completions")
    rebuild_relations(db)
    assert [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables] == before
    assert {suggestion.event_id for suggestion in complete(db, "xichang", 5)} == {"xichang"}
    assert last_change(disasters) == written


def test_records_do_not_depend_on_the_hash_seed(desk):
    desk.file_disasters()
    script = (
        "import sys, pathlib; from tests.agents.desk import Desk; Desk(pathlib.Path(sys.argv[1])).describe()"
    )
    records = []
    for seed in "12":
        desk.db.execute("UPDATE events SET stale = 1, record = NULL")
        subprocess.run(
            [sys.executable, "-c", script, desk.folder.root],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=Path(__file__).parents[2],
            check=True,
        )
        records.append([load_record(desk.db, each) for each in described_ids(desk.db)])
    assert len(records[0]) == 4
    assert records[0] == records[1]


def test_a_huge_event_reads_a_sample_and_has_a_small_record(desk):
    desk.file("dali", story("大理发生地震", QUAKE, 24))
    desk.db.executescript(
        """
        BEGIN;
        WITH RECURSIVE more (n) AS (SELECT 25 UNION ALL SELECT n + 1 FROM more WHERE n < 50000)
        INSERT INTO articles (number, id, given_id, digests, moment, stored_at, outlet, event_id)
        SELECT n, 'a' || n, 'a' || n, x'', 1.7e9 + n * 4000, 0, 'site' || (n % 3000), 'dali' FROM more;
        INSERT INTO fulltext (rowid, tokens) SELECT number, '大理 地震' FROM articles WHERE number > 24;
        COMMIT;
        """
    )
    # Only the sampled reports get an analysis, so reading any other would fail.

    members = load_members(desk.db, "dali")
    read = [members[0], *draw(members)[0]]
    desk.db.executemany(
        "INSERT OR IGNORE INTO analyses SELECT ?1, analysis FROM analyses WHERE number = ?1 % 24 + 1",
        [(member.number,) for member in read],
    )
    event = desk.event("dali")
    assert len(read) == MOST_SAMPLED + 1
    assert event.reports == sum(hour.reports for hour in event.activity) == 50_000
    assert event.key_elements[0].reports == 50_000
    assert desk.db.execute("SELECT length(record) FROM events").fetchone()[0] < 150_000


def test_describing_does_not_read_unrelated_articles(desk, monkeypatch):
    counted = []

    def counting(folder):
        db = open_database(folder)
        db.set_progress_handler(lambda: counted.append(1), 10)
        return db

    def steps():
        counted.clear()
        desk.touch("dali")
        with ThreadPoolExecutor(1) as fresh:  # a thread keeps what it has read of the index
            fresh.submit(desk.describe).result()
        return len(counted)

    monkeypatch.setattr("indexer.sqlite.summaries.open_database", counting)  # a job has its own connection
    desk.file("dali", story("大理发生地震", QUAKE, 12))
    alone = steps()
    desk.file(None, [("象棋锦标赛开赛", "棋手争夺冠军。")] * 600)
    assert 0 < steps() < alone + 60


@settings(max_examples=25)
@given(
    st.lists(st.tuples(*[st.text('大理地震的了 7.8级Ab-"*:？\n', max_size=20)] * 2), min_size=1, max_size=16)
)
def test_any_members_give_a_record_with_a_query(tmp_path_factory, texts):
    desk = Desk(tmp_path_factory.mktemp("any"))
    desk.file("any", texts)
    event = desk.event("any")
    desk.db.close()
    assert event.reports == len(texts)
    assert event.queries
    assert all(len(query.text.split()) <= 4 for query in event.queries)


def test_the_hot_and_the_new_go_first_until_a_cold_one_has_waited_longer(disasters, monkeypatch):
    def next_described(seconds, *changed):
        monkeypatch.setattr("agents.describing.time", SimpleNamespace(monotonic=lambda: seconds))
        for event_id in changed:
            disasters.touch(event_id)
        before = set(stale_ids(disasters.db))
        disasters.describe(limit=1)
        [described] = before - set(stale_ids(disasters.db))
        return described

    disasters.file("zz-new", story("昭通发生地震", QUAKE, 3))
    assert {next_described(0, "dali", "jiulong"), next_described(0)} == {"jiulong", "zz-new"}
    assert next_described(1, "jiulong", "puer") == "dali"


def test_a_change_while_a_job_runs_is_described_next(disasters):
    disasters.touch("dali")
    work = disasters.describer.describing()
    results = [job() for job in next(work)]
    disasters.file("dali", story("大理发生地震", QUAKE, 3, seed=1))
    advance(work, results)
    assert stale_ids(disasters.db) == ["dali"]
    assert disasters.event("dali").copies == 27
