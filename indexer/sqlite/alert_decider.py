"""Deciding, on the owner's thread, which bursts and watched terms are news to the channel."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import blake2b
from itertools import chain

from msgspec.structs import replace

from indexer.catalog import StoredArticle
from indexer.querying import instant
from indexer.sqlite import alert_decider as causes
from indexer.sqlite.alert_ledger import note_match, prune, read_ledger, write_ledger
from indexer.sqlite.database import transaction
from indexer.sqlite.event_store import decode_event
from indexer.sqlite.membership import resolve
from indexer.sqlite.outbox import last_sequence
from indexer.sqlite.outbox_decisions import EPOCH
from indexer.sqlite.state_entries import CLOCK, read_entry, write_entry
from indexer.sqlite.stored_articles import select_articles
from indexer.sqlite.watch_store import read_watches
from shimai.alerts.alert_records import Alert, Entry, Kind, Source
from shimai.alerts.pacing import archive_has_had_its_say, bursting
from shimai.events.records import Event
from shimai.hotspots.heat import DORMANT_AFTER_HOURS
from shimai.hotspots.present import LIVE_LAG, present
from shimai.links import web_link
from shimai.search.exact import exact_text
from shimai.search.language import Rule, excerpt
from shimai.search.watches import rules_of

# An article that is older than this, by the stream's "now", is no news.
FRESH = timedelta(days=1)
# An event may burst again after as long as it takes to go dormant; a watched one is brought up daily.
SILENCE = {"burst": timedelta(hours=DORMANT_AFTER_HOURS), "watch": timedelta(days=1)}
# An archive is judged once, at its end: when nothing has been stored for this long.
ARCHIVE_PAUSE = timedelta(seconds=10)
MOST_ANCHORS = 20
# One stray article does not make another event the one that was told.
SHARED_ANCHORS = 2
MOST_TITLE_CHARACTERS = 300

# The epoch and the outbox's sequence number up to which articles have been looked at.
_POSITION = "alert-position"


class Decider:
    def __init__(self, burst_articles: int) -> None:
        self._burst_articles = burst_articles
        self._looked_at: int | None = None

    def decide(self, db: sqlite3.Connection, wall: datetime, *, input_ended: bool = False) -> list[Entry]:
        """Adds new alerts to the ledger, and returns them. Those of one call go out as one message."""
        clock, stored_at = instant(read_entry(db, CLOCK, float)), causes.last_stored_at(db)
        if stored_at is None or self._looked_at == last_sequence(db):
            return []
        clock = clock or stored_at  # no article has a date
        events = {event.id: event for event in causes.events_since(db, clock - FRESH)}
        look = _Look(db, events, present(events.values(), clock, stored_at, wall), wall)
        has_paused = wall - stored_at >= ARCHIVE_PAUSE and causes.is_settled(db)
        if look.is_archive and not (input_ended or has_paused):
            return []

        with transaction(db):
            entries = [*look.bursts(self._burst_articles), *look.watched()]
            if entries:
                if look.is_archive and archive_has_had_its_say(look.ledger, wall):
                    entries = [replace(e, progress="skipped", error="old news") for e in entries]
                prune(db, clock, wall)
                write_ledger(db, entries)
            self._looked_at = last_sequence(db)
        return entries


@dataclass(frozen=True)
class _Look:
    """One look at the store. A story is an event, or a text that is in none."""

    db: sqlite3.Connection
    events: dict[str, Event]
    now: datetime
    wall: datetime

    @property
    def is_archive(self) -> bool:
        return self.wall - self.now > LIVE_LAG

    @cached_property
    def ledger(self) -> list[Entry]:
        return read_ledger(self.db)

    def bursts(self, least_articles: int) -> Iterator[Entry]:
        found = bursting(self.events.values(), self.now, least_articles) if least_articles else []
        told = self._told("burst") if found else {}
        for event, articles in found:
            if event.id in told:
                continue
            if members := causes.members_since(self.db, event.id, self.now - FRESH, MOST_ANCHORS):
                titled = [member for member in members if member.headline == event.title]
                # A running event's title may be weeks old; what set it off again is in its latest report.
                is_apt = event.is_named or titled or event.first_at >= self.now - FRESH
                title = event.title if is_apt else members[0].headline
                entry = self._entry("burst", [*titled, *members], {})
                yield replace(entry, alert=replace(entry.alert, title=_cut(title), articles=articles))

    def watched(self) -> Iterator[Entry]:
        rules: dict[str, list[Rule]] = {}  # by the watch's name
        for watch in read_watches(self.db):
            if watch.alerts:
                rules.setdefault(watch.name, []).extend(rules_of(watch))
        stories: dict[str, list[tuple[StoredArticle, list[str]]]] = defaultdict(list)
        for article in causes.take_changed_articles(self.db, self.now - FRESH) if rules else ():
            text = exact_text(article.title, article.content)
            names = [name for name, its in rules.items() if any(rule.matches(text) for rule in its)]
            if names and (fresh := note_match(self.db, article.id, article.moment, names)):
                stories[article.event_id or article.copy_of or article.id].append((article, fresh))

        told = self._told("watch") if stories else {}
        for story, matches in stories.items():
            untold = {name for _, names in matches for name in names} - told.get(story, set())
            if its_rules := {name: its for name, its in rules.items() if name in untold}:
                articles = [article for article, names in matches if untold.intersection(names)]
                articles.sort(key=lambda a: (bool(a.copy_of), not _in_headline(its_rules, a), a.moment, a.id))
                yield self._entry("watch", articles, its_rules)

    def _told(self, kind: Kind) -> dict[str, set[str]]:
        """The stories that recent alerts were about, wherever those have gone since, and the rules told."""
        told: dict[str, set[str]] = defaultdict(set)
        for entry in self.ledger:
            alert = entry.alert
            if alert.kind != kind or self.now - alert.at >= SILENCE[kind]:
                continue
            least = min(SHARED_ANCHORS, len(entry.anchors))
            stories = [s for s, held in causes.stories_of(self.db, entry.anchors).items() if held >= least]
            if alert.event_id and (successor := resolve(self.db, alert.event_id)):
                stories.append(successor)
            for story in stories:
                told[story].update(alert.rules)
        return told

    def _entry(self, kind: Kind, articles: Sequence[StoredArticle], rules: Mapping[str, list[Rule]]) -> Entry:
        """The first article is the one shown."""
        shown, names = articles[0], list(rules)
        event = self.events.get(shown.event_id or "")
        headline = _cut(shown.headline or shown.title)
        alert = Alert(
            id=blake2b("\n".join([kind, shown.id, *names]).encode(), digest_size=8).hexdigest(),
            kind=kind,
            at=self.now,
            title=headline,
            event_id=shown.event_id,
            articles=len(articles),
            article=Source(shown.id, headline, shown.outlet, shown.published_at, web_link(shown.url)),
            rules=names,
            excerpt=excerpt(chain(*rules.values()), headline, f"{shown.title}\n{shown.content}"),
            query=event.queries[0].text if event and event.queries else "",
            from_archive=self.is_archive,
        )
        anchors = list(dict.fromkeys(article.id for article in articles))[:MOST_ANCHORS]
        return Entry(alert=alert, anchors=anchors, decided_at=self.wall)


def _in_headline(rules: Mapping[str, list[Rule]], article: StoredArticle) -> bool:
    headline = exact_text(article.headline, "")
    return any(rule.matches(headline) for rule in chain(*rules.values()))


def _cut(title: str) -> str:
    return title[:MOST_TITLE_CHARACTERS]


def last_stored_at(db: sqlite3.Connection) -> datetime | None:
    row = db.execute("SELECT stored_at FROM articles ORDER BY number DESC LIMIT 1").fetchone()
    return instant(row[0]) if row else None


def is_settled(db: sqlite3.Connection) -> bool:
    waiting = "SELECT 1 FROM articles WHERE NOT clustered UNION ALL SELECT 1 FROM events WHERE stale LIMIT 1"
    return db.execute(waiting).fetchone() is None


def has_waiting_posts(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM inbox LIMIT 1").fetchone() is not None


def events_since(db: sqlite3.Connection, since: datetime) -> list[Event]:
    rows = db.execute(
        "SELECT record FROM events WHERE last_at >= ? AND record IS NOT NULL", (since.timestamp(),)
    )
    return [decode_event(record) for (record,) in rows]


def members_since(db: sqlite3.Connection, event_id: str, since: datetime, most: int) -> list[StoredArticle]:
    """The latest first, and reports before reprints."""
    clauses = "WHERE event_id = ? AND moment >= ? ORDER BY copy_of IS NOT NULL, moment DESC, id LIMIT ?"
    return list(select_articles(db, clauses, (event_id, since.timestamp(), most)))


def stories_of(db: sqlite3.Connection, article_ids: Sequence[str]) -> Counter[str]:
    """How many of the articles each event now holds. One in no event counts under its original's id."""
    rows = db.execute(
        "SELECT coalesce(event_id, copy_of, id) FROM articles WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(article_ids),),
    )
    return Counter(story for (story,) in rows)


def take_changed_articles(db: sqlite3.Connection, since: datetime) -> Iterator[StoredArticle]:
    """Those added, corrected or moved since the last call, if dated `since` or later; all, in a new epoch.

    It stops before the first that co-clustering has not seen, so that an event's articles come as one.
    """
    epoch = read_entry(db, EPOCH, int) or 0
    read_in, read_to = read_entry(db, _POSITION, tuple[int, int]) or (epoch, 0)
    after = read_to if read_in == epoch else 0
    changed = "FROM changes CROSS JOIN articles ON id = key WHERE +kind = 'article' AND sequence > ?"
    [(held,)] = db.execute(f"SELECT min(sequence) {changed} AND NOT clustered", (after,))
    before = held or last_sequence(db) + 1
    [(last,)] = db.execute(f"SELECT max(sequence) {changed} AND sequence < ?", (after, before))
    if last is None:
        return iter(())
    numbers = db.execute(
        f"SELECT json_group_array(number) {changed} AND sequence <= ? AND moment >= ?",
        (after, last, since.timestamp()),
    ).fetchone()
    write_entry(db, _POSITION, (epoch, last))
    return select_articles(db, "WHERE number IN (SELECT value FROM json_each(?))", numbers)
