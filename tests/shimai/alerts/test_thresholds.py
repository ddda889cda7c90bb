from datetime import timedelta

from shimai.alerts.alert_records import Entry
from shimai.alerts.pacing import archive_has_had_its_say, bursting, retry_seconds, seconds_until_free
from tests.shimai.alerts.samples import AT, alert
from tests.shimai.hotspots.events import at, event, spread


def sent(minutes_ago, **fields):
    when = AT - timedelta(minutes=minutes_ago)
    return Entry(alert=alert(**fields), anchors=[], decided_at=when, progress="sent", sent_at=when)


def test_the_fewest_articles_that_are_asked_for_make_a_burst():
    quake = event("quake", spread(5, 0, 2))
    assert bursting([quake], at(2), 5) == [(quake, 5)]
    assert bursting([quake], at(2), 6) == []


def test_the_channel_is_free_when_the_oldest_of_ten_messages_is_ten_minutes_old():
    ledger = [sent(minutes) for minutes in range(10)]
    assert (seconds_until_free(ledger, AT), seconds_until_free(ledger[:9], AT)) == (60, 0)


def test_an_archive_may_speak_again_the_next_day():
    ledger = [sent(minutes, from_archive=True) for minutes in range(3)]
    assert archive_has_had_its_say(ledger, AT)
    assert not archive_has_had_its_say(ledger, AT + timedelta(days=1))


def test_retries_double_up_to_five_minutes():
    assert [retry_seconds(failures) for failures in (1, 2, 3, 20)] == [1, 2, 4, 300]
