"""Watches, and the coverage of a saved watch or of any name."""

from datetime import datetime
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Path, Query
from msgspec import Struct
from msgspec.structs import asdict, replace

from indexer.past import end_of_news
from indexer.results import marked, read_reports
from indexer.understanding import understand
from indexer.watch_lookup import changeable_watch, known_watch, terms_of, watched_by, watches_of
from shimai.errors import RequestError
from shimai.search.language import write_rules
from shimai.search.watches import LONGEST_NAME, RemoveWatch, SaveWatch, Watch, checked
from shimai_app.coverage import DAYS, MOST_DAYS, Coverage, coverage_of, daily, last_days, period_of
from shimai_app.web.api.article_routes import Body
from shimai_app.web.api.members import Offset
from shimai_app.web.api.routing import Backend, Seen, Until, Uses, json_content, route, soon, storing
from shimai_app.web.api.search_routes import LAST_MARK, FoundReport, Reports, found_report, next_offset

router = APIRouter()

WEEK_DAYS = 7
# A time keeps microseconds, and the store's are finer.
LAST_DIGIT = 1e-6

WatchId = Annotated[str, Path(description="The watch's id or name.")]
Days = Annotated[int, Query(ge=1, le=MOST_DAYS, description="So many days in China, ending with `until`.")]


def _watch(
    backend: Uses,
    watch: Annotated[str | None, Query(description="Only what this watch matches: its id or name.")] = None,
    name: Annotated[str | None, Query(description="Or any name, as a watch that is not saved.")] = None,
    alias: Annotated[list[str] | None, Query(description="Another name for `name`; may be repeated.")] = None,
) -> Watch | None:
    if watch is not None:
        return known_watch(watches_of(backend.catalog), watch)
    return None if name is None else replace(checked(Watch(name=name, aliases=tuple(alias or ())), []), id="")


Watched = Annotated[Watch | None, Depends(_watch)]


class Draft(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str = ""  # of the watch to change
    name: str = ""
    rules: str = ""
    query: str = ""  # a search, in place of the rules and, if need be, of the name
    aliases: tuple[str, ...] = ()
    alerts: bool = True


class Saved(Struct, frozen=True):
    watch: Watch
    applied: bool


class WatchLine(Struct, frozen=True, kw_only=True):
    watch: Watch
    days: list[int]  # articles on each of the last fourteen days
    articles: int  # in the last seven
    articles_before: int
    new: int | None  # stored since the reader's mark, if she has one


class WatchList(Struct, frozen=True):
    total: int
    watches: list[WatchLine]


class CoverageView(Coverage, frozen=True, kw_only=True):
    mark: float  # give it as `seen` next time


class Articles(Struct, frozen=True):
    total: int
    reports: list[FoundReport]
    next_offset: int | None


@route(router, "GET", "/watches")
def get_watches(
    backend: Seen,
    seen: Annotated[
        list[str] | None,
        Query(description="ID:MARK of a watch that the reader has looked at; may be repeated."),
    ] = None,
    offset: Annotated[int, Query(ge=0, description="Skip so many watches.")] = 0,
    limit: Annotated[int, Query(ge=1, le=200, description="At most so many watches.")] = 50,
) -> WatchList:
    """The watches, each with its articles in the last seven days and the seven before."""
    try:
        marks = {
            its_id: min(max(0, float(mark)), LAST_MARK)
            for its_id, _, mark in (each.partition(":") for each in seen or ())
        }
    except ValueError:
        raise RequestError("seen: give a watch's id, a colon and the mark of its coverage") from None
    catalog, now, watches = backend.catalog, end_of_news(backend.catalog), watches_of(backend.catalog)

    def line(watch: Watch) -> WatchLine:
        fortnight = catalog.tally(period_of(watch, 2 * WEEK_DAYS, now)).days
        week = daily(catalog, watch, WEEK_DAYS, now, fortnight)
        unseen = [replace(watched_by(watch), stored_after=marks[watch.id])] if watch.id in marks else []
        return WatchLine(
            watch=watch,
            days=[fortnight.get(day, 0) for day in last_days(2 * WEEK_DAYS, now)],
            articles=sum(day.articles for day in week),
            articles_before=sum(day.before for day in week),
            new=next(iter(catalog.count(unseen)), None),
        )

    return WatchList(len(watches), list(map(line, watches[offset : offset + limit])))


@route(router, "POST", "/watches", status=202, body=json_content(Draft))
def post_watch(backend: Uses, body: Body) -> Saved:
    """Saves a new watch, or with `id` replaces one. Sending the same new watch twice saves it once.

    `applied` is false if it is still queued after five seconds.
    """
    try:
        draft = msgspec.json.decode(body, type=Draft)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RequestError(f"not a watch: {error}") from error
    if draft.query and draft.rules:
        raise RequestError("give `rules` or `query`, not both")
    watches = watches_of(backend.catalog)
    watch = Watch(
        id=draft.id and changeable_watch(watches, draft.id).id,
        name=draft.name or draft.query[:LONGEST_NAME],
        rules=write_rules(understand(backend.catalog, draft.query).as_rules())
        if draft.query
        else draft.rules,
        aliases=draft.aliases,
        alerts=draft.alerts,
    )
    watch = checked(watch, watches)
    with storing():
        backend.inbox.correct(SaveWatch(watch))
    return Saved(watch, soon(lambda: watch in watches_of(backend.catalog)))


@route(router, "DELETE", "/watches/{watch_id:path}", status=202)
def delete_watch(backend: Uses, watch_id: WatchId) -> Saved:
    """Removes a watch, and answers with what it was."""
    watch = changeable_watch(watches_of(backend.catalog), watch_id)
    with storing():
        backend.inbox.correct(RemoveWatch(watch.id))
    return Saved(watch, soon(lambda: watch not in watches_of(backend.catalog)))


@route(router, "GET", "/coverage")
def get_coverage(backend: Seen, watch: Watched, days: Days = DAYS, until: Until = None) -> CoverageView:
    """Articles a day against the period before, with their events, stories, outlets and names."""
    stored_at = backend.catalog.status().last_stored_at
    coverage = coverage_of(backend.catalog, _given(watch), days, _end(backend, until))
    return CoverageView(**asdict(coverage), mark=stored_at.timestamp() + LAST_DIGIT if stored_at else 0)


@route(router, "GET", "/coverage/articles")
def get_coverage_articles(
    backend: Seen,
    watch: Watched,
    days: Days = DAYS,
    until: Until = None,
    lone: Annotated[bool, Query(description="Only those that are in no event.")] = False,
    seen: Annotated[
        float | None,
        Query(ge=0, le=LAST_MARK, description="In place of the period: what was stored after this mark."),
    ] = None,
    mark: Annotated[
        float | None, Query(ge=0, le=LAST_MARK, description="Nothing that was stored after this mark.")
    ] = None,
    offset: Offset = 0,
    limit: Reports = 20,
) -> Articles:
    """The articles that a watch matches, newest first, with reprints folded."""
    watch = _given(watch)
    period = period_of(watch, days, _end(backend, until)) if seen is None else watched_by(watch)
    only = replace(period, lone=lone, stored_after=seen, stored_until=mark)
    page = read_reports(backend.catalog, only, (), limit, offset, newest=True)
    reports = list(map(found_report, marked(backend.catalog, page.hits, terms_of(watch))))
    return Articles(page.total, reports, next_offset(offset, len(page.hits), page.total))


def _given(watch: Watch | None) -> Watch:
    if watch is None:
        raise RequestError("give `watch`, or a `name`")
    return watch


def _end(backend: Backend, until: datetime | None) -> datetime:
    now = end_of_news(backend.catalog)
    return min(until or now, now)
