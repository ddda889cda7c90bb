"""`shimai fit`, and the weights that it leaves in a data folder."""

import json

import msgspec
import pytest

from agents.owner import Owner
from shimai.errors import ShimaiError
from shimai.evaluation import weight_fitting
from shimai.events.weights import load_weights, shipped_weights
from shimai.folder import DataFolder
from shimai.networks import encoded
from tests.agents.driving import SAMPLE_LINES, shimai, write_lines
from tests.agents.news_stream import Stream, sample
from tests.shimai_app.cli import invoking

pytestmark = pytest.mark.usefixtures("slow")


@pytest.fixture
def feeds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHIMAI_DATA", raising=False)
    for name, value in {"TRIALS": 8, "BEST_KEPT": 6, "FEWEST_PAIRS": 50}.items():
        monkeypatch.setattr(weight_fitting, name, value)
    return [
        str(write_lines(tmp_path / name, lines))
        for name, lines in [("a.jsonl", SAMPLE_LINES), ("b.jsonl", SAMPLE_LINES[10:])]
    ]


def with_weights(root, content):
    folder = DataFolder(root)
    folder.knowledge.mkdir(parents=True)
    folder.weights.write_bytes(content)
    return folder


def test_each_feed_is_scored_left_out_and_the_same_feeds_give_the_same_weights(feeds, tmp_path):
    folder = with_weights(tmp_path / "data", b"what is broken can be replaced")
    trials = invoking.rows("fit", *feeds, "--data", "data")
    assert [(each["feed"], each["weights"]) for each in trials] == [
        (feed, weights) for feed in ("a.jsonl", "b.jsonl") for weights in ("fitted on the others", "built-in")
    ]
    assert trials[0]["event"]["f1"] > trials[1]["event"]["f1"] > 0.7  # the two feeds are nearly the same
    assert load_weights(folder.weights) != shipped_weights()
    assert not folder.database.exists()

    assert "fitted on the others" in invoking.shimai("fit", *feeds, "--data", "new")
    assert DataFolder(tmp_path / "new").weights.read_bytes() == folder.weights.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.jsonl"], "two feeds or more"),
        (["a.jsonl", "./a.jsonl"], "each once"),
        (["a.jsonl", "b.jsonl", "-o", "b.jsonl"], "it is one of the feeds"),
        (["a.jsonl", "b.jsonl", "-o", "missing/weights.json"], "a folder that exists"),
        (["a.jsonl", "unlabelled.jsonl"], "unlabelled.jsonl: no article"),
        (["few.jsonl", "a.jsonl", "--json"], "too few labels"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_cause(feeds, tmp_path, arguments, cause):
    unlabelled = [json.dumps(json.loads(line) | {"event": None}).encode() for line in SAMPLE_LINES]
    write_lines(tmp_path / "unlabelled.jsonl", unlabelled)
    write_lines(tmp_path / "few.jsonl", SAMPLE_LINES[:6])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in " ".join(shimai("fit", *arguments, status=1).stderr.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_folders_own_weights_decide_its_events(tmp_path):
    shipped = shipped_weights()
    never = msgspec.structs.replace(shipped.event, output_bias=-50.0)
    with_weights(tmp_path, encoded(msgspec.structs.replace(shipped, event=never)))
    stream = Stream(tmp_path)
    stream.feed(sample())
    reports = "SELECT count(*) FROM articles WHERE event_id NOT NULL AND copy_of IS NULL GROUP BY event_id"
    assert set(stream.rows(reports)) == {(1,)}
    stream.owner.close()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"outputs":[', b'"outputs":', "weights.json"),
        (b'"outputs":[', b'"outputs":[1,', "differ in length"),
        (b'"same place"', b'"same weather"', "other evidence"),
    ],
)
def test_weights_that_cannot_be_used_are_refused_before_anything_is_stored(tmp_path, old, new, cause):
    folder = with_weights(tmp_path, encoded(shipped_weights()).replace(old, new))
    with pytest.raises(ShimaiError, match=f"{cause}.*shimai fit"):
        Owner.open(folder)
    assert not folder.database.exists()
