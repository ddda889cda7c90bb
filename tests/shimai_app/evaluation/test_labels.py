import json

import pytest

from shimai.errors import ShimaiError
from shimai.evaluation.agreement import Pair
from shimai.evaluation.labelled import story_truth_of
from shimai_app.evaluation.labels import read_labelled, read_pairs
from streams.files import ReadOptions
from streams.parsing import to_article


@pytest.fixture
def read(tmp_path):
    def read(*rows, **fields):
        path = tmp_path / "news.jsonl"
        path.write_text("\n".join(json.dumps({"title": "地震", "content": "正文"} | row) for row in rows))
        return read_labelled([path], ReadOptions(fields))

    return read


def test_a_label_may_be_zero_and_a_blank_is_none(read):
    labels = [0, "0", 7.0, " 西昌 火灾\n", ["fire"], None, "", "NaN"]
    articles = read(*({"id": n, "event": label} for n, label in enumerate(labels)))
    assert [each.event for each in articles] == ["0", "0", "7", "西昌 火灾", "fire", None, None, None]


def test_the_label_fields_may_be_named(read):
    [each] = read({"event": "no", "meta": {"事件": "fire"}, "类别": "灾害"}, event="meta.事件", topic="类别")
    assert (each.event, each.category) == ("fire", "灾害")


def test_a_story_label_is_read_from_its_field_and_kept_from_the_pipeline(read):
    assert [each.story for each in read({"id": 1, "story": "war"}, {"id": 2, "event": "a"})] == ["war", None]
    [each] = read({"source": "the-label"}, story="source")
    assert (each.event, each.story) == (None, "the-label")
    assert "the-label" not in repr((each.article, each.record))


def test_an_event_in_no_story_is_its_own_and_is_not_the_story_of_the_same_number(read):
    labels = {"a": (5, 1), "b": (None, 1), "c": (1, None), "d": (2, None), "e": (None, None)}
    articles = read(*({"id": n, "event": event, "story": story} for n, (event, story) in labels.items()))
    assert story_truth_of(articles) == {"a": "1", "b": "1", "c": "1 (event)", "d": "2"}


@pytest.mark.parametrize("field", ["event", "source", "Link", "id", "headline"])
def test_a_label_stays_out_of_what_the_pipeline_gets_whatever_its_field(read, field):
    [each] = read({"title": "", field: "the-label"}, event=field)
    assert each.event == "the-label"
    assert "the-label" not in repr((each.article, each.record))


def test_the_pipeline_reads_the_same_articles_as_the_baselines(read):
    articles = read(
        {"ID": "a", "content": "<p>&lt;b&gt;\ud800</p>", "时间": "3小时前"}, {"ID": "a"}, {"id": "~0"}, {}
    )
    assert len({each.article.id for each in articles}) == 4
    assert [to_article(each.record) for each in articles] == [each.article for each in articles]


def test_a_repeat_counts_once_and_a_namesake_is_another_article(read):
    articles = read({"id": "a"}, {"id": "a"}, {"id": "a", "content": "别的"})
    assert [each.given_id for each in articles] == ["a", "a"]
    assert len({each.article.id for each in articles}) == 2


@pytest.mark.parametrize("role", ["event", "story"])
@pytest.mark.parametrize("labels", [["a", "b"], [["a", "b"]]])
def test_an_article_of_two_events_or_stories_is_refused(read, role, labels):
    with pytest.raises(ShimaiError, match=rf"news.jsonl:{len(labels)}: .*an article has one {role}"):
        read(*({role: label} for label in labels))


def test_pairs_may_have_numbers_for_ids(tmp_path):
    (tmp_path / "pairs").write_text('{"a": 1, "b": "2", "same": false, "note": ""}\n\n', "utf-8-sig")
    assert read_pairs(tmp_path / "pairs", ["1", "2"]) == [Pair("1", "2", False)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "holds no pairs"),
        ('{"a": "1", "b": "2", "same": "no"}', "pairs:1: not of the form"),
        ('{"a": "1", "b": "9", "same": true}', "0 articles have the id '9'"),
        ('{"a": "1", "b": "2", "same": true}', "2 articles have the id '2'"),
    ],
)
def test_a_pair_that_cannot_be_scored_is_refused(tmp_path, line, cause):
    (tmp_path / "pairs").write_text(line)
    with pytest.raises(ShimaiError, match=cause):
        read_pairs(tmp_path / "pairs", ["1", "2", "2"])
