"""The articles of an event or a story, a page at a time from the newest."""

from collections.abc import Callable, Iterable
from typing import Annotated

from fastapi import Query
from msgspec import Struct

from indexer.catalog import Catalog, StoredArticle
from shimai.events.records import Event
from shimai_app.web.api.article_routes import Listing, listing

PAGE = 30

Offset = Annotated[int, Query(ge=0, le=2**31, description="Skip so many articles, reprints included.")]
Limit = Annotated[int, Query(ge=1, le=500, description="At most so many articles.")]

# Given how many, and how many to skip, it gives the members oldest first.
Members = Callable[[int, int], Iterable[StoredArticle]]


class FoldedReport(Struct, frozen=True):
    article: Listing
    reprints: list[Listing]


class ArticlePage(Struct, frozen=True):
    total: int
    reports: list[FoldedReport]


class Spread(Struct, frozen=True):
    """One outlet's part in an event."""

    first: Listing  # its first article
    is_reprint: bool  # whether that one is
    articles: int


def spread_of(event: Event, members: Iterable[StoredArticle]) -> list[Spread]:
    """An article with no date, or one dated long before the event, was not the first."""
    by_outlet: dict[str, list[StoredArticle]] = {}
    for article in sorted(
        members, key=lambda a: (not a.published_at or a.moment < event.first_at, a.moment, bool(a.copy_of))
    ):
        by_outlet.setdefault(article.outlet, []).append(article)
    return [
        Spread(listing(its[0]), bool(its[0].copy_of), len(its)) for outlet, its in by_outlet.items() if outlet
    ]


def page_of(catalog: Catalog, members: Members, total: int, offset: int, limit: int) -> ArticlePage:
    end = max(total - offset, 0)
    start = max(end - limit, 0)
    page = list(members(end - start, start)) if end else []
    on_page = {article.id: article for article in page}
    reports: dict[str, FoldedReport] = {}
    for article in reversed(page):
        report_id = article.copy_of or article.id
        if report_id not in reports:
            original = on_page.get(report_id) or catalog.article(report_id) or article
            reports[report_id] = FoldedReport(listing(original), [])
        if article.id != reports[report_id].article.id:
            reports[report_id].reprints.append(listing(article))
    return ArticlePage(total, list(reports.values()))
