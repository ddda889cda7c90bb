"""The ledger of alerts. It lies in `entries`, so it is committed and replicated with the other decisions."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from indexer.sqlite.state_entries import delete_entry, read_entries, read_entry, write_entry
from shimai.alerts.alert_records import Entry

_ALERT = "alert:"
_MATCHED = "alert-matched:"
# Both are well past the time in which the same cause could raise an alert again.
KEEP_ALERTS = timedelta(days=7)
KEEP_MATCHES = timedelta(days=2)


class Matched(Struct, frozen=True):
    """The rules that an article has been weighed for, whether or not it raised an alert."""

    moment: datetime
    rules: list[str]


def read_ledger(db: sqlite3.Connection) -> list[Entry]:
    """Oldest first; of those decided together, bursts, then terms in a headline, and the largest first."""
    entries = read_entries(db, _ALERT, Entry).values()
    return sorted(
        entries, key=lambda e: (e.decided_at, e.alert.kind, bool(e.alert.excerpt), -e.alert.articles)
    )


def is_in_ledger(db: sqlite3.Connection, alert_id: str) -> bool:
    return read_entry(db, _ALERT + alert_id, Entry) is not None


def write_ledger(db: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    for entry in entries:
        write_entry(db, _ALERT + entry.alert.id, entry)


def note_match(db: sqlite3.Connection, article_id: str, moment: datetime, rules: list[str]) -> list[str]:
    """Returns those of the rules that the article had not matched before."""
    known = read_entry(db, _MATCHED + article_id, Matched) or Matched(moment, [])
    fresh = [rule for rule in rules if rule not in known.rules]
    write_entry(db, _MATCHED + article_id, Matched(moment, known.rules + fresh))
    return fresh


def prune(db: sqlite3.Connection, clock: datetime, wall: datetime) -> None:
    """`clock` is the stream's, which never goes back; "now" can."""
    for key, entry in read_entries(db, _ALERT, Entry).items():
        if clock - entry.alert.at > KEEP_ALERTS and wall - entry.decided_at > KEEP_ALERTS:
            delete_entry(db, key)
    for key, matched in read_entries(db, _MATCHED, Matched).items():
        if clock - matched.moment > KEEP_MATCHES:
            delete_entry(db, key)
