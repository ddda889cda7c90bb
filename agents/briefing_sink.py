"""Putting each morning's briefing in the ledger, from where the webhook's sink posts it."""

import logging
from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from agents.sinks import Sink
from indexer.briefing.briefing_builder import Period, brief
from indexer.briefing.briefing_records import Briefing
from indexer.querying import instant
from indexer.scope import Scope
from indexer.sqlite.alert_decider import has_waiting_posts, is_settled, last_stored_at
from indexer.sqlite.alert_ledger import is_in_ledger, prune, write_ledger
from indexer.sqlite.database import transaction
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.state_entries import CLOCK, read_entry
from indexer.watch_lookup import known_watch, watches_of
from shimai.alerts.alert_records import Alert, Digest, Entry, Point
from shimai.alerts.alert_settings import AlertSettings
from shimai.china_time import CHINA
from shimai.errors import NotFoundError
from shimai.folder import DataFolder

log = logging.getLogger("shimai.alerts")

# It waits so long for articles that have come to be put in events. A busy stream never has none.
PATIENCE = timedelta(minutes=2)
# A message holds the highlights, so many lone reports, and then other items up to the total.
LONE_POINTS, MOST_POINTS = 3, 10


class BriefingSink(Sink):
    """Its place is the day's entry in the ledger. It only reads until it writes that."""

    name = "the morning briefing"
    poll_seconds = 1

    def __init__(self, folder: DataFolder, settings: AlertSettings, time_of_day: time) -> None:
        super().__init__(folder)
        self._folder, self._settings, self._time_of_day = folder, settings, time_of_day
        self._waiting_since: datetime | None = None

    def step(self, wall: datetime | None = None) -> float | None:
        wall = wall or datetime.now(UTC)
        until = datetime.combine(wall.astimezone(CHINA), self._time_of_day, CHINA)
        its_id = f"briefing-{until.date()}"
        if wall < until or is_in_ledger(self.db, its_id) or last_stored_at(self.db) is None:
            self._waiting_since = None
            return None
        self._waiting_since = self._waiting_since or wall
        is_ready = is_settled(self.db) and not has_waiting_posts(self.db)
        if not is_ready and (left := self._waiting_since + PATIENCE - wall) > timedelta():
            return left.total_seconds()
        entry = self._entry(its_id, Period(until - timedelta(days=1), until), wall)
        with transaction(self.db):
            prune(self.db, instant(read_entry(self.db, CLOCK, float)) or wall, wall)
            write_ledger(self.db, [entry])
        return None

    def _entry(self, its_id: str, period: Period, wall: datetime) -> Entry:
        settings, name = self._settings, self._settings.briefing_watch
        with closing(SqliteCatalog(self._folder)) as catalog:
            try:
                watch = known_watch(watches_of(catalog), name) if name else None
            except NotFoundError as missing:
                error = f"SHIMAI_BRIEFING_WATCH: {missing}"
                log.error("Today's briefing was not sent. %s.", error)
                none = Alert(
                    id=its_id,
                    kind="briefing",
                    at=period.until,
                    title=name,
                    event_id=None,
                    articles=0,
                    article=None,
                )
                return Entry(alert=none, anchors=[], decided_at=wall, progress="failed", error=error)
            scope = Scope(watch=watch, place=settings.briefing_place, text=settings.briefing_text)
            briefing = brief(catalog, period, scope, settings.alert_language)
        return Entry(alert=replace(alert_of(briefing), id=its_id), anchors=[], decided_at=wall)


def alert_of(briefing: Briefing) -> Alert:
    lone = [item for section in briefing.sections if section.id == "lone" for item in section.items]
    featured = [item for item in briefing.items if item.featured]
    first = (*(briefing.highlighted or featured), *lone[:LONE_POINTS], *featured, *briefing.items)
    leads = list({item.id: item.lead for item in first}.values())[:MOST_POINTS]
    digest = Digest(
        since=briefing.since,
        until=briefing.until,
        query=briefing.query,
        heading=list(filter(None, (briefing.period, briefing.scope, briefing.overview))),
        points=[Point(lead.title, lead.source, lead.mention, lead.link) for lead in leads],
        items=len(briefing.items),
    )
    return Alert(
        id=blake2b(msgspec.json.encode(digest), digest_size=8).hexdigest(),
        kind="briefing",
        at=briefing.until,
        title=f"{briefing.title} · {briefing.dates}",
        event_id=None,
        articles=0,
        article=None,
        briefing=digest,
    )
