"""Floors under the quality of events, through the real command."""

import json

from tests.agents.driving import shimai


def scores(*arguments):
    return json.loads(shimai("evaluate", "events", *arguments, "--no-baselines", "--json").stdout)


def test_a_dense_feed_keeps_events_together_and_look_alikes_apart_with_no_blob(real_data):
    found = scores(real_data / "events/feed.jsonl.xz", "--pairs", real_data / "events/feed-pairs.jsonl")
    assert min(found["pairs"]["together"], found["pairs"]["apart"]) >= 0.87
    assert found["largest"] <= 70


def test_long_stories_among_unrelated_news_stay_whole_and_keep_their_ids(real_data):
    found = scores(real_data / "events/events-in-noise.jsonl.xz", "--runs", 3, "--level", "story")
    assert found["b_cubed"]["f1"] >= 0.89
    assert found["stability"]["unchanged"] >= 0.9 * found["stability"]["shown"]


def test_undated_english_news_forms_stories(real_data):
    assert scores(real_data / "events/english.jsonl.xz", "--level", "story")["b_cubed"]["f1"] >= 0.84


def test_the_largest_events_of_a_whole_feed_are_happenings_and_not_beats(real_data):
    found = scores(real_data / "feeds/wire-may.jsonl.xz", "--whole-feed", "--level", "event")
    assert min(found["b_cubed"]["f1"], found["coherent"]) >= 0.75
