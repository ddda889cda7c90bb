"""What has been written about a watch's subject in some days, against as many days before."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta

from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog import Catalog, StoredArticle
from indexer.selection import Selection
from indexer.watch_lookup import terms_of, watched_by
from shimai.china_time import CHINA
from shimai.events.records import Account
from shimai.search.watches import Watch
from shimai.text.repeats import bare_form

DAYS, MOST_DAYS = 30, 366
MOST_ACCOUNTS, MOST_OUTLETS, NAMES_OF_A_KIND = 50, 15, 10
# Names are counted in so many of the latest articles.
ARTICLES_FOR_NAMES = 300


class Share(Struct, frozen=True, kw_only=True):
    """An event or a story, and how many of the chosen articles are in it."""

    id: str
    title: str
    articles: int
    reports: int  # its own, chosen or not
    first_at: datetime
    last_at: datetime
    is_dated: bool


class Counted(Struct, frozen=True):
    name: str
    articles: int


class Day(Struct, frozen=True):
    day: date
    articles: int
    before: int  # on the day that has its place in the period before


class Coverage(Struct, frozen=True, kw_only=True):
    watch: Watch
    since: datetime
    until: datetime
    articles: int
    articles_before: int  # up to the same time of day
    lone_articles: int
    days: list[Day]
    events: list[Share]  # the latest first
    stories: list[Share]
    total_events: int
    total_stories: int
    outlets: list[Counted]
    names: dict[str, list[Counted]]  # by kind; reprints do not count
    latest_at: datetime | None  # of its newest article, however long ago


def period_of(watch: Watch, days: int, until: datetime) -> Selection:
    """Whole days in China, up to that time."""
    first_day = until.astimezone(CHINA).date() - timedelta(days=days - 1)
    return replace(watched_by(watch), since=datetime.combine(first_day, time.min, CHINA), until=until)


def coverage_of(catalog: Catalog, watch: Watch, days: int, until: datetime) -> Coverage:
    latest = catalog.search(watched_by(watch).ending(until), (), 1, newest=True).hits
    period = period_of(watch, days, until)
    tally = catalog.tally(period)
    by_day = daily(catalog, watch, days, until, tally.days)
    recent = catalog.search(period, (), ARTICLES_FOR_NAMES, newest=True).hits
    events = shares(catalog.events_by_id(most(tally.events, MOST_ACCOUNTS)), tally.events)
    stories = shares(catalog.stories_by_id(most(tally.stories, MOST_ACCOUNTS)), tally.stories)
    return Coverage(
        watch=watch,
        since=period.since or until,
        until=until,
        articles=tally.total,
        articles_before=sum(day.before for day in by_day),
        lone_articles=tally.total - sum(tally.events.values()),
        days=by_day,
        events=sorted(events, key=lambda share: share.last_at, reverse=True),
        stories=stories,
        total_events=len(tally.events),
        total_stories=len(tally.stories),
        outlets=counted(tally.outlets, MOST_OUTLETS),
        names=_names_with(watch, [hit.article for hit in recent]),
        latest_at=latest[0].article.moment if latest else None,
    )


def daily(
    catalog: Catalog, watch: Watch, days: int, until: datetime, counts: Mapping[date, int]
) -> list[Day]:
    """The period's `counts`, beside those of the period before."""
    length = timedelta(days=days)
    before = catalog.tally(period_of(watch, days, until - length)).days
    return [Day(day, counts.get(day, 0), before.get(day - length, 0)) for day in last_days(days, until)]


def last_days(days: int, until: datetime) -> list[date]:
    last_day = until.astimezone(CHINA).date()
    return [last_day - timedelta(days=back) for back in reversed(range(days))]


def most(counts: Mapping[str, int], limit: int) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:limit]


def counted(counts: Mapping[str, int], limit: int) -> list[Counted]:
    return [Counted(name, counts[name]) for name in most(counts, limit)]


def shares(accounts: Mapping[str, Account], counts: Mapping[str, int]) -> list[Share]:
    """The largest first."""
    return [
        share_of(accounts[its_id], counts[its_id])
        for its_id in most(counts, len(counts))
        if its_id in accounts
    ]


def share_of(account: Account, articles: int) -> Share:
    fields = ("id", "title", "reports", "first_at", "last_at", "is_dated")
    return Share(articles=articles, **{name: getattr(account, name) for name in fields})


def _names_with(watch: Watch, articles: Iterable[StoredArticle]) -> dict[str, list[Counted]]:
    own = {bare_form(term.text) for term in terms_of(watch)}
    reports = {article.copy_of or article.id: article for article in articles}.values()
    by_kind: dict[str, Counter[str]] = {}
    for report in reports:
        for kind, names in report.names.items():
            by_kind.setdefault(kind, Counter()).update(names)
    least = min(2, len(reports))  # one report's name is an aside
    others = {
        kind: {name: count for name, count in counts.items() if count >= least and bare_form(name) not in own}
        for kind, counts in by_kind.items()
    }
    return {kind: counted(counts, NAMES_OF_A_KIND) for kind, counts in others.items() if counts}
