import json
import lzma
import os
import pty
import resource
import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from itertools import islice

import psutil
import pytest

from agents.ingest import ingest
from agents.owner import Owner
from agents.pool import Pool, advance, complete
from agents.scheduler import Scheduler
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.outbox import write_publication
from indexer.sqlite.status import read_status
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.snapshots import latest_snapshot
from streams.files import read_records
from tests.agents import news_stream
from tests.agents.driving import COMMAND, PATIENCE, SAMPLE_LINES, eventually, shimai, write_lines

pytestmark = pytest.mark.usefixtures("slow")


@pytest.fixture
def sample(tmp_path):
    return write_lines(tmp_path / "sample.jsonl", SAMPLE_LINES)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def run(*arguments, **options):
    return json.loads(shimai("run", *arguments, "--json", **options).stdout)


def dump(data):
    with closing(sqlite3.connect(DataFolder(data).database)) as db:
        return list(db.iterdump())


def results(data):
    with closing(SqliteCatalog(DataFolder(data))) as catalog:
        articles = [(each.id, each.event_id, each.keyphrases) for each in catalog.articles()]
        return articles, sorted(catalog.events(), key=lambda event: event.id)


def stored(data):
    with suppress(ShimaiError), closing(SqliteCatalog(DataFolder(data))) as catalog:
        return catalog.status().articles
    return 0


def test_the_summary_accounts_for_every_record_and_a_second_run_changes_nothing(tmp_path, data):
    corrected = json.dumps(json.loads(SAMPLE_LINES[0]) | {"content": "更正后的正文。"}).encode()
    bare = json.dumps({"title": "只有标题，也没有日期", "content": ""}).encode()
    file = write_lines(tmp_path / "news.jsonl", [*SAMPLE_LINES, b"{broken", corrected, bare, SAMPLE_LINES[1]])
    first = run(file, "--data", data, cwd=tmp_path)
    count = len(SAMPLE_LINES)
    expected = {"read": count + 4, "new": count + 1, "already_stored": 1, "corrected": 1, "refused": 1}
    assert first.items() >= (expected | {"undated": 1, "title_only": 1}).items()
    assert first["events"] == len(results(data)[1]) >= 6
    assert {path.name for path in tmp_path.iterdir()} == {"news.jsonl", "data"}

    [reject] = map(json.loads, shimai("rejects", "--data", data, "--json").stdout.splitlines())
    assert (reject["source"], reject["record"]) == (f"{file}:{count + 1}", "{broken")

    before = dump(data)
    assert (
        run(file, "--data", data).items() >= {"new": 0, "corrected": 0, "already_stored": count + 3}.items()
    )
    assert dump(data) == before


def test_the_result_is_the_same_on_one_process_and_on_two_across_a_snapshot(tmp_path, real_data, monkeypatch):
    with lzma.open(real_data / "events" / "events-52.jsonl.xz") as lines:
        file = write_lines(tmp_path / "news.jsonl", [line.strip() for line in islice(lines, 640)])
    monkeypatch.setattr("agents.scheduler.snapshots_due", lambda count: int(count >= 100))
    monkeypatch.setattr("agents.ingest.RUN_BATCH_RECORDS", 70)
    monkeypatch.setattr("agents.scheduler.WINDOW", 4)
    monkeypatch.setattr("agents.scheduler.LONG_RUN", 2)
    for processes in (1, 2):
        monkeypatch.setattr("agents.ingest.usable_processes", lambda count=processes: count)
        ingest(DataFolder(tmp_path / str(processes)), read_records([file]), cluster_every=150)
    assert latest_snapshot(DataFolder(tmp_path / "2")) == 1
    assert results(tmp_path / "1") == results(tmp_path / "2")


def test_clustering_starts_at_exact_counts_whatever_the_batches(sample, data, monkeypatch):
    counts, clustering = [], Owner.clustering

    def counting(owner):
        counts.append(owner.pending)
        yield from clustering(owner)

    monkeypatch.setattr(Owner, "clustering", counting)
    ingest(DataFolder(data), read_records([sample]), cluster_every=25)
    assert counts[:3] == [25, 25, 25]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_a_second_one_completes_it(tmp_path, data, number):
    articles = [json.loads(line) for line in SAMPLE_LINES]
    lines = [json.dumps(each | {"id": f"{n}-{each['id']}"}).encode() for n in range(12) for each in articles]
    file = write_lines(tmp_path / "news.jsonl", lines)
    command = [COMMAND, "run", file, "--data", data]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        eventually(lambda: stored(data))
        children = psutil.Process(process.pid).children()
        # A terminal sends Ctrl-C to the whole group; kill -9 leaves the children to notice by themselves.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        errors = process.communicate(timeout=PATIENCE)[1]  # ends only once no child holds the pipe
    assert children
    assert "Traceback" not in errors
    if number == signal.SIGINT:
        assert (process.returncode, errors.count("\n"), "interrupted" in errors) == (130, 1, True)

    summary = run(file, "--data", data)
    assert summary["already_stored"] > 0
    assert summary["new"] + summary["already_stored"] == stored(data) == len(lines)
    assert summary["events"] >= 6


def test_a_failure_in_an_agent_ends_the_run_and_frees_the_folder(sample, data, monkeypatch):
    monkeypatch.setattr(Owner, "accept", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ingest(DataFolder(data), read_records([sample]))
    Owner.open(DataFolder(data)).close()


def test_an_article_whose_analysis_fails_is_refused_and_the_rest_go_on(sample, data, monkeypatch):
    from agents.analyse_agent import analyse_batch
    from shimai.analyse import Analyser
    from streams.envelopes import unseal

    records, analyse = list(read_records([sample]))[:3], Analyser.analyse_all
    faulty = json.loads(SAMPLE_LINES[1])["id"]
    monkeypatch.setattr(
        Analyser,
        "analyse_all",
        lambda self, all_: analyse(self, [1 / 0 if a.id == faulty else a for a in all_]),
    )
    first, second, third = map(unseal, analyse_batch(DataFolder(data), 0, records))
    assert first.analysis.keyphrases and third.analysis.keyphrases
    assert (second.payload, "ZeroDivisionError" in second.reason) == (records[1].payload, True)


def test_refused_records_are_tried_again_with_the_field_that_was_missing(tmp_path, data):
    lines = [line.replace(b'"content"', b'"artile"') for line in SAMPLE_LINES[:5]]
    file = write_lines(tmp_path / "news.jsonl", [*lines, b"{\x1b[2Jbroken"])
    failed = shimai("run", file, "--data", data, status=1)
    assert "artile" in failed.stderr and "no article could be read" in failed.stderr

    retried = shimai("rejects", "--retry", "--field", "content=artile", "--data", data, "--json")
    assert json.loads(retried.stdout).items() >= {"new": 5, "refused": 1}.items()
    [left] = shimai("rejects", "--data", data).stdout.splitlines()
    assert left.startswith(f"{file}:6: ") and "\x1b" not in left


def test_a_users_mistake_gets_a_message_that_names_it(tmp_path, sample, data):
    assert "missing.jsonl" in shimai("run", tmp_path / "missing.jsonl", "--data", data, status=1).stderr
    assert not data.exists()
    assert "no article could be read" in shimai("run", "-", "--data", data, input="", status=1).stderr
    assert str(sample) in shimai("run", sample, "--data", sample, status=1).stderr
    with Owner.open(DataFolder(data)) as owner:
        owner.db.execute("PRAGMA user_version = 999")
    assert "newer" in shimai("run", sample, "--data", data, status=1).stderr


def test_a_run_beside_an_owner_that_ends_without_its_records_stores_them_itself(sample, data):
    with Owner.open(DataFolder(data)) as owner:
        with pytest.raises(ShimaiError, match="in use"):
            Owner.open(DataFolder(data))
        process = subprocess.Popen([COMMAND, "run", sample, "--data", data])
        eventually(lambda: read_status(owner.db).waiting == len(SAMPLE_LINES))
    assert (process.wait(PATIENCE), stored(data)) == (0, len(SAMPLE_LINES))


def test_running_out_of_room_is_explained_and_the_next_run_recovers(tmp_path, sample, data):
    run(write_lines(tmp_path / "one.jsonl", SAMPLE_LINES[:1]), "--data", data)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    assert "disk" in shimai("run", sample, "--data", data, status=1, preexec_fn=limit_files).stderr
    run(sample, "--data", data)
    assert stored(data) == len(SAMPLE_LINES)


def test_a_terminal_gets_a_progress_bar(sample, data):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [COMMAND, "run", sample, "--data", data], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"99%" in shown and f"Read {len(SAMPLE_LINES)}".encode() in shown


def test_the_demo_keeps_to_its_own_folder_and_its_next_steps_work(tmp_path):
    real = {"SHIMAI_DATA": str(tmp_path / "real"), "SHIMAI_WEBHOOK_URL": "not even a URL"}
    shown = shimai("demo", cwd=tmp_path, env=real).stdout
    assert [path.name for path in tmp_path.iterdir()] == ["shimai-demo"]
    events = results(tmp_path / "shimai-demo")[1]
    assert all(event.id in shown for event in events) and len(events) >= 6
    steps = [shlex.split(line)[1:] for line in shown.partition("Try next:\n")[2].splitlines()]
    assert [step[0] for step in steps] == ["event", "search", "suggest", "serve", "run"]
    for step in steps[:3]:
        assert shimai(*step, cwd=tmp_path).stdout

    ours, theirs = os.pipe()
    os.close(ours)
    command = [COMMAND, "articles", "--json", "--data", tmp_path / "shimai-demo"]
    unread = subprocess.run(command, stdout=theirs, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(theirs)
    assert (unread.returncode, unread.stderr) == (141, b"")


def test_the_demo_refuses_a_folder_of_real_news(tmp_path, data):
    article = json.dumps({"title": "真实的消息", "content": "正文。"}).encode()
    run(write_lines(tmp_path / "news.jsonl", [article]), "--data", data)
    assert "fiction" in shimai("demo", "--data", data, status=1).stderr
    assert stored(data) == 1


def test_a_folder_that_is_on_kafka_keeps_new_records_in_its_inbox_for_the_worker(tmp_path):
    with Owner.open(DataFolder(tmp_path / "data")) as owner:
        write_publication(owner.db, archive="ours")
    done = shimai("run", write_lines(tmp_path / "news.jsonl", SAMPLE_LINES[:3]), "--data", tmp_path / "data")
    assert "3 handed over" in done.stderr
    with Owner.open(DataFolder(tmp_path / "data"), on_kafka=True) as owner:
        counts = owner.db.execute("SELECT (SELECT count(*) FROM inbox), (SELECT count(*) FROM articles)")
        assert counts.fetchall() == [(3, 0)]


def test_records_that_the_pool_describes_are_those_that_the_owner_would(tmp_path, monkeypatch):
    monkeypatch.setattr("agents.describing.FEWEST_SHARED", 1)
    records = []
    for processes in (1, 2):
        with Pool(processes) as pool, Owner.open(DataFolder(tmp_path / str(processes)), live=False) as owner:
            owner.accept(news_stream.sample())
            complete(owner.clustering())
            work, results = owner.describer.describing(None, processes), None
            while jobs := advance(work, results):
                results = [future.result() for future in map(pool.submit, jobs)]
            query = "SELECT id, record FROM events UNION SELECT id, record FROM stories"
            records.append(dict(owner.db.execute(query)))
    assert records[0] == records[1]
    assert len(records[0]) > 8 and all(records[0].values())


@pytest.mark.parametrize("is_new", [True, False])
def test_runs_that_start_together_all_store_their_articles(tmp_path, data, is_new):
    if not is_new:
        Owner.open(DataFolder(data)).close()
    files = [write_lines(tmp_path / f"{at}.jsonl", SAMPLE_LINES[at::3]) for at in range(3)]
    runs = [subprocess.Popen([COMMAND, "run", file, "--data", data]) for file in files]
    assert [each.wait(PATIENCE) for each in runs] == [0, 0, 0]
    assert stored(data) == len(SAMPLE_LINES)


def test_a_command_that_comes_as_a_run_ends_is_carried_out_before_it_does(sample, data, monkeypatch):
    answers, settle = [], Scheduler.settle

    async def settle_and_be_asked(scheduler):
        await settle(scheduler)
        if not answers:
            answers.append(shimai("prune", "--older-than", "1d", "--data", data).stdout)

    monkeypatch.setattr(Scheduler, "settle", settle_and_be_asked)
    assert ingest(DataFolder(data), read_records([sample])).events == 0
    assert "Asked the running owner" in answers[0] and stored(data) == 0


def test_a_retry_reads_a_relative_date_from_when_the_record_was_refused(tmp_path, data):
    record = json.dumps(
        {"title": "消息", "artile": "这是正文，比标题要长得多。" * 9, "date": "3小时前"}
    ).encode()
    shimai("run", write_lines(tmp_path / "news.jsonl", [record]), "--data", data, status=1)
    with Owner.open(DataFolder(data)) as owner:
        owner.db.execute("UPDATE rejects SET refused_at = unixepoch('2025-03-04 12:00')")
    shimai("rejects", "--retry", "--field", "content=artile", "--data", data)
    with closing(SqliteCatalog(DataFolder(data))) as catalog:
        assert [each.published_at.timestamp() for each in catalog.articles()] == [1741078800]


def test_the_owner_loads_nothing_that_only_the_pool_or_kafka_needs():
    script = "import sys, agents.loop; print({'rjieba', 'gensim', 'aiokafka'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
