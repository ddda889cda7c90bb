"""What a reader has narrowed the news to. The board, its downloads and a briefing all go by it."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog import Catalog, StoredArticle
from indexer.past import today_of
from indexer.selection import AllOf, AnyOf, Condition, Has, matching
from indexer.watch_lookup import watched_by, watches_of
from shimai.hotspots.board import Filter, has_words, is_at
from shimai.hotspots.concerns import Concern, title_cues
from shimai.search.exact import exact_text
from shimai.search.watches import MOST_TERMS, Watch, rules_of


class Scope(Struct, frozen=True, kw_only=True):
    place: str = ""
    text: str = ""
    watch: Watch | None = None
    muted: tuple[str, ...] = ()  # the ids of routine stories


class LoneReport(Struct, frozen=True):
    article: StoredArticle
    concern: Concern | None
    watches: list[str]  # the names of those that it matches


def event_filter(
    catalog: Catalog, scope: Scope, since: datetime | None = None, *, dormant: bool = False
) -> Filter:
    """A watch keeps the events that have an article which it matches."""
    return Filter(
        since=since,
        dormant=dormant,
        place=scope.place,
        text=scope.text,
        story_names={each.id: each.title for each in catalog.named()} if scope.text else {},
        muted_series=_muted(catalog, scope),
        event_ids=frozenset(catalog.tally(watched_by(scope.watch)).events) if scope.watch else None,
    )


def lone_reports(catalog: Catalog, scope: Scope, since: datetime | None, most: int) -> list[LoneReport]:
    """The reports in no event that matter, newest first. Under a watch, all that it matches do.

    Of each concern, and of the watched, the latest `most` are looked through.
    """
    period = replace(watched_by(scope.watch), since=since, lone=True)
    watches = [scope.watch] if scope.watch else watches_of(catalog)

    def newest(condition: Condition | None) -> list[StoredArticle]:
        return [hit.article for hit in catalog.search(period.meeting(condition), (), most, newest=True).hits]

    found: dict[str, tuple[StoredArticle, Concern | None]] = {}
    for concern, (rules, unless) in title_cues().items():
        cued = AllOf((matching(rules, in_title=True),), tuple(Has(term, in_title=True) for term in unless))
        found = {article.id: (article, concern) for article in newest(cued)} | found
    for condition in _in_portions(watches):
        found = {article.id: (article, None) for article in newest(condition)} | found

    reports: dict[str, LoneReport] = {}
    muted = _muted(catalog, scope)
    for article, its in sorted(found.values(), key=lambda each: (bool(each[0].copy_of), each[0].moment)):
        wording = " ".join([article.headline, *(phrase.text for phrase in article.keyphrases)])
        if (
            article.story_id not in muted
            and is_at(scope.place, article.places)
            and has_words(scope.text, wording)
        ):
            reports.setdefault(
                article.copy_of or article.id, LoneReport(article, its, _matched(watches, article))
            )
    return sorted(
        reports.values(), key=lambda report: (report.article.moment, report.article.id), reverse=True
    )


def _muted(catalog: Catalog, scope: Scope) -> frozenset[str]:
    successors = today_of(catalog).stories_by_id(scope.muted).values()
    return frozenset([*scope.muted, *(story.id for story in successors)])


def _in_portions(watches: list[Watch]) -> Iterator[Condition]:
    """Each is small enough for a search server."""
    portion: list[Condition] = []
    terms = 0
    for rule in (rule for watch in watches for rule in rules_of(watch)):
        size = len(rule.required) + len(rule.excluded)
        if portion and terms + size > MOST_TERMS:
            yield AnyOf(tuple(portion))
            portion, terms = [], 0
        portion.append(matching([rule]))
        terms += size
    if portion:
        yield AnyOf(tuple(portion))


def _matched(watches: list[Watch], article: StoredArticle) -> list[str]:
    text = exact_text(article.title, article.content) if watches else ""
    return [watch.name for watch in watches if any(rule.matches(text) for rule in rules_of(watch))]
