"""Which events are worth an interruption, how often the channel may be written to, and what goes together."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from shimai.alerts.alert_records import Entry
from shimai.alerts.services import Refusal
from shimai.events.records import Event
from shimai.hotspots.board import rank
from shimai.hotspots.heat import DAY_HOURS, hours_since_epoch
from shimai.hotspots.history import volume

# A new event gets there with two outlets' reports; a running one needs four times its usual day.
LEAST_BURST = 4
# On a large stream hundreds of events pass any fixed count each day; few of them reach the top of the board.
LEADING_PLACES = 10

# Far below the chat services' limit of 20 a minute. Past it, alerts gather into the next message.
MOST_MESSAGES = 10
PACE_PERIOD = timedelta(minutes=10)
# Old news is told when a load ends, but an archive may be loaded in hundreds of runs.
MOST_ARCHIVE_MESSAGES = 3
ARCHIVE_PERIOD = timedelta(days=1)
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 300
# An alert is no use any later than this.
GIVE_UP_AFTER = timedelta(days=1)


def bursting(events: Iterable[Event], now: datetime, least_articles: int) -> list[tuple[Event, int]]:
    """Hottest first, each with the number of its articles in the last day."""
    hour = int(hours_since_epoch(now))
    last_day = range(hour + 1 - DAY_HOURS, hour + 1)
    leading = rank((event for event in events if not event.series), now)[:LEADING_PLACES]
    counted = ((e.event, sum(volume([e.event], last_day))) for e in leading if e.heat.burst >= LEAST_BURST)
    return [(event, articles) for event, articles in counted if articles >= least_articles]


def seconds_until_free(ledger: Iterable[Entry], wall: datetime) -> float:
    sent = sorted({entry.sent_at for entry in ledger if entry.sent_at and entry.sent_at <= wall})
    if len(sent) < MOST_MESSAGES:
        return 0.0
    return max((sent[-MOST_MESSAGES] + PACE_PERIOD - wall).total_seconds(), 0.0)


def archive_has_had_its_say(ledger: Iterable[Entry], wall: datetime) -> bool:
    told = {entry.decided_at for entry in ledger if entry.alert.from_archive and entry.progress != "skipped"}
    return sum(wall - time < ARCHIVE_PERIOD for time in told) >= MOST_ARCHIVE_MESSAGES


def retry_seconds(failures: int) -> float:
    return float(min(FIRST_RETRY_SECONDS * 2 ** (failures - 1), LONGEST_RETRY_SECONDS))


def next_message(waiting: Sequence[Entry], may_retry: bool) -> list[Entry]:
    """New alerts go by themselves, so that a text which the service refuses cannot hold them up."""
    untried = [entry for entry in waiting if not entry.attempts]
    if untried or not may_retry:
        return _of_one_kind(untried)
    most = min(entry.most_in_message or len(waiting) for entry in waiting)
    return _of_one_kind(sorted(waiting, key=lambda entry: entry.most_in_message or len(waiting))[:most])


def _of_one_kind(entries: list[Entry]) -> list[Entry]:
    """A briefing is a message by itself. It takes turns with the alerts, so neither holds the other up."""
    first = min(entries, key=lambda entry: (entry.attempts, bool(entry.alert.briefing)), default=None)
    return [first] if first and first.alert.briefing else [e for e in entries if not e.alert.briefing]


def after_attempt(message: Sequence[Entry], refusal: Refusal | None, wall: datetime) -> list[Entry]:
    """A message that is refused for its content is tried in halves, until the alert at fault is alone."""
    changes: dict[str, Any] = {"error": refusal.reason if refusal else ""}
    if refusal is None:
        changes |= {"progress": "sent", "sent_at": wall}
    elif refusal.is_of_content:
        changes |= (
            {"most_in_message": (len(message) + 1) // 2} if len(message) > 1 else {"progress": "failed"}
        )
    return [replace(entry, attempts=entry.attempts + 1, **changes) for entry in message]
