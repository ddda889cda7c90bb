from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from agents import sinks
from agents.webhook_sink import WebhookSink
from indexer.sqlite.alert_ledger import read_ledger, write_ledger
from indexer.sqlite.database import open_database
from shimai.alerts import pacing
from shimai.alerts.alert_records import Entry
from shimai.folder import DataFolder
from tests.agents.alerts.desk import TOKEN, titles, webhook
from tests.shimai.alerts.samples import alert


class Ledger:
    def __init__(self, folder):
        self.folder, self.db = folder, open_database(folder, create=True)

    def add(self, title, ago=timedelta(), **fields):
        entry = Entry(alert=alert(title), anchors=[], decided_at=datetime.now(UTC) - ago, **fields)
        write_ledger(self.db, [entry])

    def progress(self):
        return {entry.alert.title: entry.progress for entry in read_ledger(self.db)}

    def finish(self, settings):
        with closing(WebhookSink(self.folder, settings)) as sink:
            sinks.finish_delivering(sink)


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(DataFolder(tmp_path))
    with closing(ledger.db):
        yield ledger


def test_waiting_alerts_go_as_one_message_and_not_again_after_a_restart(ledger):
    ledger.add("甲")
    ledger.add("乙")
    with webhook() as (settings, seen):
        ledger.finish(settings)
        ledger.finish(settings)
    assert titles(seen) == [["甲", "乙"]]
    assert ledger.progress() == {"甲": "sent", "乙": "sent"}


def test_a_refusal_with_http_200_is_retried_until_it_is_taken(ledger, monkeypatch, caplog):
    monkeypatch.setattr(pacing, "FIRST_RETRY_SECONDS", 0.01)
    answers = iter([(200, {"errcode": -1}), (503, {}), (200, {"errcode": 0})])
    ledger.add("甲")
    with webhook(lambda _: next(answers), webhook_format="dingtalk") as (settings, seen):
        ledger.finish(settings)
    assert ledger.progress() == {"甲": "sent"}
    assert len(seen) == read_ledger(ledger.db)[0].attempts == 3
    assert "the code -1" in caplog.text and TOKEN not in caplog.text


def test_nothing_is_posted_while_dingtalk_blocks_the_robot(ledger):
    ledger.add("甲")
    with (
        webhook(lambda _: (200, {"errcode": 410100}), webhook_format="dingtalk") as (settings, seen),
        closing(WebhookSink(ledger.folder, settings)) as sink,
    ):
        sink.step()
        ledger.add("乙")
        assert sink.step() > 9 * 60
    assert len(seen) == 1


@pytest.mark.parametrize("unfit", [0, 3, 6])
@pytest.mark.parametrize("code", [430101, 430104])
def test_an_alert_that_is_refused_for_its_content_is_set_aside_and_the_rest_go(
    ledger, monkeypatch, unfit, code
):
    monkeypatch.setattr(pacing, "FIRST_RETRY_SECONDS", 0.01)
    names = ["unfit" if number == unfit else f"第{number}条" for number in range(7)]
    for name in names:
        ledger.add(name)

    def answer(request):
        return 200, {"errcode": code if b"unfit" in request.body else 0}

    with webhook(answer, webhook_format="dingtalk") as (settings, seen):
        ledger.finish(settings)
    assert ledger.progress() == {name: "failed" if name == "unfit" else "sent" for name in names}
    taken = "".join(request.body.decode() for request in seen if b"unfit" not in request.body)
    assert all(taken.count(name) == 1 for name in names if name != "unfit")
    assert [str(code) in entry.error for entry in read_ledger(ledger.db) if entry.error] == [True]


def test_retries_back_off_up_to_five_minutes():
    assert [pacing.retry_seconds(failures) for failures in (1, 2, 3, 9, 10, 5000)] == [1, 2, 4, 256, 300, 300]


def test_a_run_leaves_what_it_cannot_send_to_the_next(ledger, monkeypatch):
    monkeypatch.setattr(sinks, "FINISH_SECONDS", 0)
    ledger.add("甲")
    with webhook(lambda _: (500, {})) as (settings, _):
        ledger.finish(settings)
    assert [(e.progress, e.error) for e in read_ledger(ledger.db)] == [
        ("waiting", "the webhook answered HTTP 500")
    ]
    with webhook() as (settings, seen):
        ledger.finish(settings)
    assert titles(seen) == [["甲"]]


def test_a_text_that_is_always_refused_holds_up_no_later_alert(ledger, monkeypatch):
    monkeypatch.setattr(sinks, "FINISH_SECONDS", 0)
    ledger.add("refused", attempts=4)
    ledger.add("later")
    with webhook(lambda request: (400 if b"refused" in request.body else 200, {})) as (settings, _):
        ledger.finish(settings)
    assert ledger.progress() == {"refused": "waiting", "later": "sent"}


def test_an_alert_that_is_a_day_late_is_given_up(ledger):
    ledger.add("甲", ago=timedelta(hours=25))
    with webhook() as (settings, seen):
        ledger.finish(settings)
    assert (seen, ledger.progress()) == ([], {"甲": "failed"})


def test_past_ten_messages_in_ten_minutes_alerts_gather_into_one(ledger, monkeypatch):
    with webhook() as (settings, seen):
        for number in range(13):
            ledger.add(str(number))
            ledger.finish(settings)
        assert len(seen) == 10
        monkeypatch.setattr(pacing, "PACE_PERIOD", timedelta())
        ledger.finish(settings)
    assert titles(seen)[10:] == [["10", "11", "12"]]
