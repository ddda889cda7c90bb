import json
import secrets
from contextlib import closing
from itertools import product

import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from indexer.elastic.server import connect
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.errors import ShimaiError
from shimai.evaluation.labelled import Level
from shimai.folder import DataFolder
from shimai_app.cli.command_group import build_app
from shimai_app.evaluation import event_experiment as experiment
from shimai_app.evaluation.scratch import groups_in, scratch_folder
from tests.agents.driving import SAMPLE_LINES
from tests.servers.opensearch import search_server_url  # noqa: F401
from tests.servers.stub import stub_server

SAMPLE = [json.loads(line) for line in SAMPLE_LINES]
METHODS = ["shimai", "paper", "paper-no-filter", "paper-no-log", "lda", "titles"]
MARKUP = "<script>[/bold]\x1b[2J"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SHIMAI_DATA", "SHIMAI_ELASTICSEARCH_URL"):
        monkeypatch.delenv(name, raising=False)


def evaluate(command, records, *options):
    lines = "\n".join(map(json.dumps, records))
    result = CliRunner().invoke(
        build_app(), ["evaluate", command, "-", *options], lines, catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(*arguments):
    return [json.loads(line) for line in evaluate(*arguments, "--json").splitlines()]


def ids_of(event):
    return [record["id"] for record in SAMPLE if record["event"] == event]


def test_events_are_scored_over_runs_and_pairs_and_leave_no_alert_or_file(tmp_path, monkeypatch):
    typhoon, recall = ids_of("typhoon"), ids_of("car-recall")
    # The third is misjudged, so a right grouping gets half of the pairs to keep apart.
    pairs = [(typhoon[1], typhoon[2], True), (typhoon[1], recall[1], False), (recall[1], recall[2], False)]
    (tmp_path / "pairs").write_text("\n".join(json.dumps({"a": a, "b": b, "same": s}) for a, b, s in pairs))
    with stub_server(lambda request: (200, {})) as (url, requests):
        monkeypatch.setenv("SHIMAI_WEBHOOK_URL", url)
        monkeypatch.setenv("SHIMAI_WATCH", "地震")
        ours, *baselines = rows("events", SAMPLE, "--runs", "2", "--pairs", "pairs")
    assert requests == []
    assert [path.name for path in tmp_path.iterdir()] == ["pairs"]
    assert [each["method"] for each in baselines] == METHODS[1:4]
    assert ours["b_cubed"]["f1"] > 0.8
    assert (ours["level"], ours["true_groups"]) == ("event", 8)
    assert ours["pairs"] == {"together": 1, "apart": 0.5}
    assert 0 < ours["stability"]["unchanged"] <= ours["stability"]["shown"] <= len(SAMPLE) // 2


def test_wrong_labels_show_as_a_split_and_stay_text_in_the_terminal():
    records = [each | {"event": MARKUP} for each in SAMPLE if each["event"] in ("typhoon", "car-recall")]
    output = evaluate("events", records, "--no-baselines")
    precision, recall = next(line for line in output.splitlines() if line.startswith("shimai")).split()[1:3]
    assert float(precision) == 1
    assert float(recall) < 0.51
    assert "<script>[/bold]" in output.partition("Worst splits")[2]
    assert "\x1b" not in output


def test_at_the_level_of_stories_an_event_in_none_stands_as_its_own(told):
    events, stories = ({each.id: each for each in groups_in(told.folder, level)} for level in Level)
    assert list(events) == ["dali", "between", "puer", "xichang", "tally39", "jiulong", "tally40"]
    assert list(stories) == [told.quakes, "xichang", "tallies", "jiulong"]
    assert stories["xichang"] == events["xichang"]
    assert {*events["puer"].article_ids, told.essay} < set(stories[told.quakes].article_ids)
    assert stories[told.quakes].merged_ids == [told.merged]


@pytest.fixture
def as_told(told, monkeypatch):
    """The records of the folder that was set by hand, rightly labelled. The pipeline finds what is there."""
    monkeypatch.setattr(experiment, "run_pipeline", lambda folder, articles: None)
    monkeypatch.setattr(experiment, "groups_in", lambda folder, level: groups_in(told.folder, level))
    with closing(SqliteCatalog(told.folder)) as catalog:
        return [
            {"id": a.id, "title": a.title, "content": a.content, "event": a.event_id, "story": a.story_id}
            for a in catalog.articles()
        ]


def test_each_level_is_scored_against_its_own_labels(as_told):
    found = rows("events", as_told, "--whole-feed")
    assert [(row["level"], row["method"]) for row in found] == list(product(Level, METHODS[:4]))
    events, stories = (row for row in found if row["method"] == "shimai")
    for ours in (events, stories):
        assert (ours["b_cubed"]["f1"], ours["coherent"], ours["merges"], ours["splits"]) == (1, 1, [], [])
    assert (events["largest"], stories["largest"], stories["true_groups"]) == (24, 41, 2)


@pytest.mark.parametrize(
    ("blank", "options", "levels"),
    [
        ("story", [], ["event"]),
        ("event", [], ["story"]),
        ("story", ["--level", "story"], ["story"]),
        ("topic", ["--level", "story", "--level", "event"], ["event", "story"]),
    ],
)
def test_the_levels_are_those_with_labels_unless_some_are_named(as_told, blank, options, levels):
    found = rows("events", [each | {blank: None} for each in as_told], "--no-baselines", *options)
    assert [row["level"] for row in found] == levels


def test_a_group_of_unlabelled_articles_is_a_fault_only_on_a_whole_feed(as_told):
    records = [each | {"event": None} if each["event"] == "xichang" else each for each in as_told]
    [partly], [wholly] = (
        rows("events", records, "--no-baselines", "--level", "event", *options)
        for options in ([], ["--whole-feed"])
    )
    assert (partly["b_cubed"]["precision"], partly["coherent"]) == (1, None)
    assert wholly["b_cubed"]["precision"] == pytest.approx((46 + 8 / 8) / 54)
    assert wholly["coherent"] == pytest.approx(6 / 7)


def test_the_terminal_and_the_report_give_both_levels_and_their_mistakes_as_text(as_told, tmp_path):
    records = [each | {"story": MARKUP} if each["event"] in ("puer", "xichang") else each for each in as_told]
    output = evaluate("events", records, "--whole-feed", "--no-baselines", "--runs=2", "--report=r.html")
    table = [line.split() for line in output.splitlines() if line.startswith("shimai")]
    events, event_ids, stories, story_ids = table
    assert float(stories[3]) < float(events[3]) == float(event_ids[-1]) == float(story_ids[-1]) == 1
    assert "<script>[/bold]" in output.partition("Worst splits: a true story")[2]
    assert "\x1b" not in output

    page = LexborHTMLParser((tmp_path / "r.html").read_text("utf-8"))
    assert [[cell.text() for cell in row.css("td")] for row in page.css("tbody tr")] == table
    assert MARKUP in page.css_first("#story details").text()
    assert not page.css("#event details, script, link, [src], [href]")


def test_retrieval_by_story_looks_for_the_labelled_stories():
    records = [each | {"story": "storm" if each["event"] == "typhoon" else None} for each in SAMPLE]
    found = rows("retrieval", records, "--level", "story", "--engine", "rank-bm25", "--no-baselines")
    scores = {row["name"]: row["scores"]["r_precision"] for row in found if row["scope"] == "event"}
    assert "typhoon" not in scores
    assert min(scores["storm"], scores["yunlong-earthquake"]) > 0.5


def test_the_table_and_the_report_hold_every_method_and_the_matrix(tmp_path):
    records = [each | {"topic": MARKUP if "earthquake" in str(each["event"]) else None} for each in SAMPLE]
    output = evaluate("retrieval", records, "--engine", "rank-bm25", "--report", "report.html")
    table = [line.split()[1:] for line in output.splitlines() if line.startswith("rank-bm25")][: len(METHODS)]
    assert [row[0] for row in table] == METHODS
    assert float(table[0][-1]) > 0.7
    assert "By category" in output
    assert "\x1b" not in output

    page = LexborHTMLParser((tmp_path / "report.html").read_text("utf-8"))
    assert [[cell.text() for cell in row.css("td")[:5]] for row in page.css("#overall tbody tr")] == table
    assert MARKUP in page.css_first("#categories").text()
    assert [bool(figure.css("path[d^=M]") and figure.css("rect")) for figure in page.css("figure")] == [
        True
    ] * 4
    assert not page.css("script, link, [src], [href]")


def test_three_engines_agree_and_the_server_is_left_as_it_was(search_server_url, monkeypatch):  # noqa: F811
    prefix = f"test-{secrets.token_hex(4)}"
    monkeypatch.setenv("SHIMAI_ELASTICSEARCH_URL", search_server_url)
    monkeypatch.setenv("SHIMAI_ELASTICSEARCH_PREFIX", prefix)
    engines = ["embedded", "rank-bm25", "elasticsearch"]
    found = rows("retrieval", SAMPLE, "--no-baselines", *(f"--engine={engine}" for engine in engines))
    overall = {row["engine"]: row["scores"] for row in found if row["scope"] == "overall"}
    assert list(overall) == engines
    assert overall["embedded"]["r_precision"] > 0.7
    assert overall["rank-bm25"] == overall["embedded"] == pytest.approx(overall["elasticsearch"], abs=0.06)
    with closing(connect()) as server:
        assert server.request("GET", f"/{prefix}*/_alias") == {}
        templates = server.request("GET", "/_index_template")["index_templates"]
        assert not [each for each in templates if each["name"].startswith(prefix)]


def test_a_scratch_folder_has_the_users_dictionary_and_nothing_learned(tmp_path):
    users = DataFolder(tmp_path)
    users.snapshots.mkdir(parents=True)
    users.dictionary.write_text("穹舟", "utf-8")
    with scratch_folder(users) as folder:
        assert folder.dictionary.read_text("utf-8") == "穹舟"
        assert not folder.snapshots.exists()
    assert not folder.root.exists()


@pytest.mark.parametrize(
    ("command", "records", "options", "cause"),
    [
        ("events", [SAMPLE[0] | {"event": None}], [], "--field event=NAME"),
        ("retrieval", [SAMPLE[0] | {"event": None}], [], "--field event=NAME"),
        ("events", [SAMPLE[0] | {"event": None, "story": "war"}], ["--level", "event"], "--field event=NAME"),
        ("events", SAMPLE, ["--pairs", "pairs", "--report", "pairs"], "would replace the input"),
        ("events", SAMPLE[:3], ["--runs", "4"], "more than the 3 articles"),
        ("retrieval", [SAMPLE[0] | {"event": "alone"}], [], "both sides"),
        ("retrieval", SAMPLE, ["--engine", "elasticsearch"], "SHIMAI_ELASTICSEARCH_URL"),
        ("retrieval", SAMPLE, ["--report", "missing/report.html"], "a folder that exists"),
        ("retrieval", SAMPLE, ["news.jsonl", "--report", "news.jsonl"], "would replace the input"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_its_cause(command, records, options, cause):
    with pytest.raises(ShimaiError, match=cause):
        evaluate(command, records, *options)
