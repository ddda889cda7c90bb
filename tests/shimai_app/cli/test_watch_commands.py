import csv
import json

import pytest

from shimai.text.normalise import normalise
from shimai_app.cli.commands.server_commands import SAMPLE
from tests.agents.driving import shimai


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The watch is saved before there is any article."""
    data = tmp_path_factory.mktemp("watched") / "data"
    shimai("watch", "add", "云龙", "--rules", "云龙 -学校", "--alias", "景东", "--data", data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHIMAI_WATCH", "台风; 地震 -演练")
        shimai("run", SAMPLE, "--data", data)
    return data


def rows(data, *arguments):
    return [json.loads(line) for line in shimai(*arguments, "--json", "--data", data).stdout.splitlines()]


def test_the_setting_s_rules_stand_beside_saved_watches(data):
    assert [(each["name"], each["from_setting"]) for each in rows(data, "watch", "list")] == [
        ("云龙", False),
        ("台风", True),
        ("地震 -演练", True),
    ]


def test_a_watch_shows_and_exports_just_what_it_matches(data):
    def matches(text):
        return ("云龙" in text or "景东" in text) and "学校" not in text

    expected = [a for a in rows(data, "articles") if matches(normalise(a["title"] + a["content"]))]
    [shown] = rows(data, "watch", "show", "云龙")
    assert shown["articles"] == sum(day["articles"] for day in shown["days"]) == len(expected) > 10
    assert {event["id"] for event in shown["events"]} == {a["event_id"] for a in expected} - {None}
    assert shown["lone_article_ids"] == [a["id"] for a in expected if not a["event_id"]]
    assert "云南" in [each["name"] for each in shown["names"]["place"]]
    assert "云龙" not in [each["name"] for each in shown["names"]["place"]]

    def exported(what):
        table = shimai("export", what, "--watch", "云龙", "-o", "-", "--data", data).stdout
        return [row[0] for row in csv.reader(table.splitlines(keepends=True))][1:]

    assert exported("articles") == [a["id"] for a in expected]
    assert set(exported("events")) == {event["id"] for event in shown["events"]}
    assert f"{len(expected)} articles, against 0" in shimai("watch", "show", "云龙", "--data", data).stdout


def test_editing_keeps_what_is_not_given_and_removing_removes(tmp_path):
    shimai("watch", "add", "甲", "--alias", "乙", "--data", tmp_path)
    [before] = rows(tmp_path, "watch", "list")
    shimai("watch", "edit", "甲", "--no-alerts", "--data", tmp_path)
    assert rows(tmp_path, "watch", "list") == [before | {"alerts": False}]
    shimai("watch", "remove", before["id"], "--data", tmp_path)
    assert rows(tmp_path, "watch", "list") == []
