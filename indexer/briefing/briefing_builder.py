"""Building a briefing: which matters a period had, in what order, and the lines that tell each."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from math import sqrt
from typing import Any, NamedTuple, get_args
from urllib.parse import urlencode

from msgspec.structs import replace

from indexer.briefing import quoting
from indexer.briefing.briefing_records import (
    Briefing,
    BriefingItem,
    BriefingSection,
    Language,
    Quote,
    Role,
    SectionId,
)
from indexer.briefing.quoting import Report
from indexer.catalog import Catalog
from indexer.past import as_of, end_of_news, now_of
from indexer.scope import LoneReport, Scope, event_filter, lone_reports
from indexer.watch_lookup import terms_of, watched_by, watches_of
from shimai.china_time import CHINA, shown_time
from shimai.errors import RequestError
from shimai.events.records import Event, Member
from shimai.events.summary.titles import clipped
from shimai.hotspots.activity import activity_of
from shimai.hotspots.board import chosen
from shimai.hotspots.heat import DAY_HOURS, USUAL_DAYS, USUAL_FLOOR, hours_since_epoch
from shimai.links import web_link

# What someone busy will read. The rest is counted.
MOST_HIGHLIGHTS, MOST_FEATURED, MOST_MATTERS = 5, 10, 30
MOST_LONE, MOST_SERIES, MOST_MENTIONS = 20, 5, 10
# An accident, a penalty or a resignation is listed even if others outweigh it, up to so many more.
MOST_GRAVE = 10
# Lines under a matter that is told in full, and under any other.
MOST_DEVELOPMENTS, MOST_RELATED, RELATED_IN_BRIEF = 3, 4, 2
# So many of the largest events are read and weighed, and so many lone reports of each kind.
EVENTS_READ, LONE_READ = 300, 500
# News is judged against, and background taken from, this many of the latest earlier articles.
EARLIER_READ = 100
# Past this, being unusual adds no more: every new event is.
MOST_BURST = 4
# A story's lesser events count for little, or a loose theme would outweigh one large happening.
RELATED_SHARE = 0.25
# So many of an event's best reports stand for it when it is compared with another.
COMPARED = 5
WEEK_DAYS = 7
INSTANT = timedelta(microseconds=1)


class Period(NamedTuple):
    """Both ends are included."""

    since: datetime
    until: datetime


class _Told(NamedTuple):
    """An event in the period."""

    event: Event
    articles: list[Report]
    best: list[Report]
    value: float


_Matter = list[_Told]  # an event and others of its story, the weightiest first


class _LoneMatter(NamedTuple):
    lead: Report
    found: LoneReport
    related: list[Report]  # other lone reports of its story


def period_of(catalog: Catalog, since: datetime | None, until: datetime | None) -> Period:
    """It ends with the news at the latest. Unless told, it is the day of "now"."""
    now = end_of_news(catalog)
    if not (since or until):
        now = min(now, datetime.combine(now_of(catalog).astimezone(CHINA), time.max, CHINA))
    end = min(until or now, now)
    start = since or datetime.combine(end.astimezone(CHINA), time.min, CHINA)
    if start > end:
        limit = "the stream's latest time" if end == now else "its end"
        raise RequestError(
            f"the period starts at {shown_time(start)}, after {limit}, {shown_time(end)}", "empty_period"
        )
    return Period(start, end)


def brief(catalog: Catalog, period: Period, scope: Scope, language: Language) -> Briefing:
    return _Builder(as_of(catalog, period.until), period, scope, language).briefing()


class _Builder:
    def __init__(self, catalog: Catalog, period: Period, scope: Scope, language: Language) -> None:
        self.catalog, self.period, self.scope, self.language = catalog, period, scope, language
        self.words = _wording()[language]
        self.within = replace(watched_by(scope.watch), since=period.since, until=period.until)
        self.terms = terms_of(scope.watch) if scope.watch else []
        self.names = {account.id: account.title for account in catalog.named()}

    def briefing(self) -> Briefing:
        catalog, (since, until), words = self.catalog, self.period, self.words
        counts = catalog.tally(self.within).events
        in_scope = chosen(catalog.events(since), until, event_filter(catalog, self.scope, since))
        events = [each.event for each in in_scope if each.event.id in counts]
        events.sort(key=lambda event: (-counts[event.id], event.id))
        items: dict[SectionId, list[BriefingItem]] = {name: [] for name in get_args(SectionId)}
        matters, series, mentions = self._listed(events)
        leading = [self._item(matter, place < MOST_FEATURED) for place, matter in enumerate(matters)]
        for matter, item in zip(matters, leading, strict=True):
            items[self._section_of(matter[0].event)].append(item)
        items["routine"] = [self._item(matter, featured=False) for matter in series]
        listed = {told.event.id for matter in (*matters, *series, *mentions) for told in matter}
        more = Counter(self._section_of(event) for event in events if event.id not in listed)
        notes = {name: words["more_events"].format(count=count) for name, count in more.items()}

        lone = self._lone_matters()
        named = [matter for matter in lone if matter.lead.aboutness > quoting.IN_PASSING]
        passing = [matter for matter in lone if matter.lead.aboutness == quoting.IN_PASSING]
        items["lone"] = list(map(self._lone_item, named[:MOST_LONE]))
        items["mentions"] = [self._item(matter, featured=False) for matter in mentions[:MOST_MENTIONS]]
        items["mentions"] += map(self._lone_item, passing[: MOST_MENTIONS - len(items["mentions"])])
        found: dict[SectionId, int] = {"lone": len(named), "mentions": len(mentions) + len(passing)}
        for name, count in found.items():
            if count > len(items[name]):
                notes[name] = words["more"].format(count=count - len(items[name]))

        overview = words["overview"].format(
            events=len(events),
            new=sum(event.first_at >= since for event in events),
            articles=sum(counts[event.id] for event in events),
        )
        return Briefing(
            language=self.language,
            since=since.astimezone(CHINA),
            until=until.astimezone(CHINA),
            query=self._query(),
            title=words["title"],
            dates=self._dates(),
            period=words["period"].format(since=shown_time(since), until=shown_time(until)),
            scope=words["scope"].format(parts=words["separator"].join(self._scope()) or words["everything"]),
            overview=overview if events else "" if lone else words["empty"],
            week_title=words["week"],
            highlights_title=words["highlights"],
            highlights=[item.id for item in leading[:MOST_HIGHLIGHTS]] if len(leading) > 1 else [],
            sections=[
                BriefingSection(id=name, title=words[name], items=its, note=notes.get(name, ""))
                for name, its in items.items()
                if its
            ],
            method=words["method"],
        )

    def _section_of(self, event: Event) -> SectionId:
        return "routine" if event.series else "new" if event.first_at >= self.period.since else "running"

    def _listed(self, events: Sequence[Event]) -> tuple[list[_Matter], list[_Matter], list[_Matter]]:
        """News, routine series, and events that only mention a watched subject."""
        news: list[_Matter] = []
        series: list[_Matter] = []
        mentions: list[_Matter] = []
        for matter in self._matters(events):
            event, _, (lead, *others), _ = matter[0]
            if lead.aboutness == quoting.IN_PASSING:
                mentions.append(matter)
            elif event.series:
                series.append(matter)
            elif others or lead.is_news or self.terms or event.is_named:  # one essay is no development
                news.append(matter)
        grave = [matter for matter in news[MOST_MATTERS:] if matter[0].best[0].gravity > 1]
        return news[:MOST_MATTERS] + grave[:MOST_GRAVE], series[:MOST_SERIES], mentions

    def _matters(self, events: Sequence[Event]) -> list[_Matter]:
        """The weightiest first."""
        matters: list[_Matter] = []
        for told in sorted(
            filter(None, map(self._weigh, events[:EVENTS_READ])), key=lambda told: -told.value
        ):
            if matter := next((each for each in matters if self._holds(each, told)), None):
                matter.append(told)
            else:
                matters.append([told])
        return sorted(matters, key=lambda m: -m[0].value - RELATED_SHARE * sum(told.value for told in m[1:]))

    def _holds(self, matter: _Matter, told: _Told) -> bool:
        """An event that shares nothing with the rest of its story is not hidden under it."""
        event = told.event
        if event.story_id is None or event.story_id != matter[0].event.story_id:
            return False
        held = (*matter[0].best, *(other.best[0] for other in matter[1:]))
        is_certain = event.series is not None or event.story_id in self.names
        return is_certain or any(quoting.kinship(told.best[0], each) >= quoting.KIN for each in held)

    def _weigh(self, event: Event) -> _Told | None:
        """What the period added to its heat, the more if that was unusual. Heat would favour the evening."""
        found = list(self.catalog.articles(event.id, only=self.within))
        reports = [Report(article, self.terms) for article in found]
        if not reports:  # they have moved since they were counted
            return None
        members = [Member(n, a.id, a.moment.timestamp(), a.outlet, a.copy_of) for n, a in enumerate(found)]
        weight = sum(hour.weight for hour in activity_of(members, {a.id: a.headline for a in found}))
        first, last = map(hours_since_epoch, self.period)
        usual_hours = range(int(first) - USUAL_DAYS * DAY_HOURS, int(first))
        earlier = [hour for hour in event.activity if hour.hour in usual_hours]
        hours_before = max(first - earlier[0].hour, DAY_HOURS) if earlier else DAY_HOURS
        usual = sum(hour.weight for hour in earlier) * (last - first) / hours_before
        burst = min(max(weight / (usual + USUAL_FLOOR), 1), MOST_BURST)
        aboutness = sum(report.aboutness for report in reports) / len(reports)
        plainness = sum(report.plainness for report in reports) / len(reports)
        best = quoting.best_first(reports, [], event.title)[:COMPARED]
        return _Told(event, reports, best, weight * sqrt(burst) * aboutness * plainness * best[0].gravity)

    def _item(self, matter: _Matter, featured: bool) -> BriefingItem:
        (event, articles, *_), *others = matter
        its_id, is_running = event.id, self._section_of(event) == "running"
        earlier = self._earlier(event_id=event.id) if is_running else []
        lead, *rest = quoting.best_first(articles, earlier, event.title)
        added = quoting.developments(lead, rest, earlier, MOST_DEVELOPMENTS) if featured else []
        before = quoting.background(lead, earlier)
        if event.story_id and not (before or event.series):
            before = quoting.background(lead, self._earlier(story_id=event.story_id))
        related: list[Report] = []
        for other in others:
            report = other.best[0]
            is_new = report.is_news and not quoting.repeats(report, [lead, *added, *related])
            if (is_new or other.event.is_named) and len(related) < (
                MOST_RELATED if featured else RELATED_IN_BRIEF
            ):
                related.append(report)

        facts = list(self._counts(articles))
        if is_running and event.is_dated:
            facts.append(self.words["began"].format(date=shown_time(event.first_at, "%Y-%m-%d")))
        if unlisted := len(others) - len(related):
            facts.append(self.words["story_events"].format(count=unlisted))
        quoted = self._quote(its_id, lead, "lead")
        return BriefingItem(
            id=its_id,
            story_id=event.story_id,
            featured=featured,
            lead=replace(quoted, name=quoted.name or event.series.title) if event.series else quoted,
            excerpt=lead.opening if featured and lead.aboutness > quoting.IN_PASSING else lead.mention,
            facts=facts,
            lines=self._lines(its_id, before, added, related),
            week=self._week(event) if featured and is_running else [],
        )

    def _lone_matters(self) -> list[_LoneMatter]:
        """The gravest first."""
        found = lone_reports(self.catalog, self.scope, self.period.since, LONE_READ)
        terms = {watch.name: terms_of(watch) for watch in watches_of(self.catalog)}
        weighed = []
        for lone in found:
            watched = self.terms or [term for name in lone.watches for term in terms.get(name, ())]
            report = Report(lone.article, watched if self.scope.watch or not lone.concern else ())
            # A few articles of an archive may be dated after its "now".
            if lone.article.moment <= self.period.until and (lone.watches or report.is_news):
                value = report.aboutness * report.plainness * report.gravity * (1 + bool(lone.watches))
                weighed.append((value, report, lone))

        matters: list[_LoneMatter] = []
        of_story: dict[str, list[_LoneMatter]] = {}
        for _, report, lone in sorted(weighed, key=lambda each: -each[0]):
            near = of_story.setdefault(lone.article.story_id, []) if lone.article.story_id else []
            roomy = (matter for matter in near if len(matter.related) < MOST_RELATED)
            if kin := next(
                (each for each in roomy if quoting.kinship(each.lead, report) >= quoting.KIN), None
            ):
                kin.related.append(report)
            else:
                matters.append(_LoneMatter(report, lone, []))
                near.append(matters[-1])
        return matters

    def _lone_item(self, matter: _LoneMatter) -> BriefingItem:
        lead, lone, related = matter
        its_id, story_id = _id_of(lead.article.id), lead.article.story_id
        before = quoting.background(lead, self._earlier(story_id=story_id)) if story_id else None
        watches = [] if self.scope.watch else [self.words["watch"].format(name=name) for name in lone.watches]
        return BriefingItem(
            id=its_id,
            story_id=story_id,
            featured=False,
            lead=self._quote(its_id, lead, "lead"),
            excerpt=lead.mention,
            facts=[*([self.words[lone.concern]] if lone.concern else []), *watches],
            lines=self._lines(its_id, before, [], related),
        )

    def _earlier(self, event_id: str | None = None, story_id: str | None = None) -> list[Report]:
        """The latest reports before the period, oldest first."""
        only = replace(
            self.within, since=None, until=self.period.since - INSTANT, event_id=event_id, story_id=story_id
        )
        hits = self.catalog.search(only, (), EARLIER_READ, newest=True).hits
        return [Report(hit.article, self.terms) for hit in reversed(hits) if hit.article.copy_of is None]

    def _lines(
        self, item_id: str, before: Report | None, added: Sequence[Report], related: Sequence[Report]
    ) -> list[Quote]:
        lines = [self._quote(item_id, before, "before")] if before else []
        lines += (self._quote(item_id, report, "development") for report in added)
        in_order = sorted(related, key=lambda report: report.article.moment)
        return lines + [self._quote(item_id, report, "related") for report in in_order]

    def _quote(self, item_id: str, report: Report, role: Role) -> Quote:
        article, words = report.article, self.words
        names = (self.names.get(its_id or "") for its_id in (article.story_id, article.event_id))
        date = shown_time(article.published_at) if article.published_at else words["undated"]
        return Quote(
            id=item_id if role == "lead" else _id_of(item_id, article.id),
            role=role,
            label="" if role == "lead" else words[role],
            name=" · ".join(dict.fromkeys(name for name in names if name and name != article.headline)),
            headline=clipped(article.headline),
            source=f"{article.outlet or words['no_outlet']} {date}",
            mention=report.mention,
            link=web_link(article.url),
            article_id=article.id,
            event_id=article.event_id,
            published_at=article.published_at and article.published_at.astimezone(CHINA),
        )

    def _counts(self, articles: Sequence[Report]) -> Iterator[str]:
        reports = sum(each.article.copy_of is None for each in articles)
        outlets = len({each.article.outlet for each in articles if each.article.outlet})
        for noun, count in ("report", reports), ("reprint", len(articles) - reports), ("outlet", outlets):
            if count:
                yield self.words[noun if count == 1 else f"{noun}s"].format(count=count)

    def _week(self, event: Event) -> list[int]:
        last = self.period.until.astimezone(CHINA).date()
        days = self.catalog.tally(replace(self.within, since=None, event_id=event.id)).days
        return [days.get(last - timedelta(days=back), 0) for back in reversed(range(WEEK_DAYS))]

    def _dates(self) -> str:
        first, last = (at.astimezone(CHINA).date() for at in self.period)
        first_day, last_day = (self.words["day"].format(day=day) for day in (first, last))
        if first == last:
            return str(
                self.words["one_day"].format(day=last_day, weekday=self.words["weekdays"][last.weekday()])
            )
        return str(self.words["span"].format(first=first_day, last=last_day))

    def _scope(self) -> list[str]:
        scope = self.scope
        muted = {story.title: None for story in self.catalog.stories_by_id(scope.muted).values()}
        parts = [("watch", scope.watch and scope.watch.name), ("place", scope.place), ("text", scope.text)]
        parts += (("muted", title) for title in muted)
        return [self.words[kind].format(name=name) for kind, name in parts if name]

    def _query(self) -> str:
        scope, watch = self.scope, self.scope.watch
        query: dict[str, str | Sequence[str]] = {
            name: at.astimezone(CHINA).replace(tzinfo=None).isoformat().removesuffix(":00")
            for name, at in self.period._asdict().items()
        }
        if watch:
            query |= {"watch": watch.id} if watch.id else {"name": watch.name, "alias": watch.aliases}
        query |= {"place": scope.place, "text": scope.text, "mute": scope.muted}
        return urlencode({name: value for name, value in query.items() if value}, doseq=True, safe=":")


def _id_of(*parts: str) -> str:
    """An article's own id may be a whole URL."""
    return "a" + blake2b("\n".join(parts).encode(), digest_size=5).hexdigest()


@cache
def _wording() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
