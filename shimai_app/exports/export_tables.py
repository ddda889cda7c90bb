"""The rows and columns of exported events and articles."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from indexer.catalog import Catalog, StoredArticle
from indexer.selection import Selection
from shimai.events.records import Account, Query
from shimai.hotspots.board import Filter, Ranked, chosen, rank
from shimai_app.exports.table_cells import Cell, Table

Language = Literal["zh", "en"]

# Each column's key in the wording files, and its width.
EVENT_COLUMNS = {
    "event_id": 12,
    "event_title": 60,
    "state": 10,
    "heat": 9,
    "reports": 12,
    "copies": 20,
    "outlets": 11,
    "first_at": 24,
    "last_at": 24,
    "key_elements": 40,
    "keyphrases": 50,
    "query": 30,
    "precision": 12,
    "top_outlets": 30,
    "story_id": 12,
    "story_title": 40,
    "series": 20,
}
ARTICLE_COLUMNS = {
    "article_id": 22,
    "title": 60,
    "published_at": 24,
    "outlet": 18,
    "url": 40,
    "event_id": 12,
    "event_title": 40,
    "story_id": 12,
    "story_title": 40,
    "copy_of": 14,
    "keyphrases": 40,
    "content": 80,
}
TITLES_REMEMBERED = 10_000

TitleOf = Callable[[str | None], str]


@cache
def wording(language: Language) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))


def table_of_events(catalog: Catalog, now: datetime, language: Language, only: Filter | None = None) -> Table:
    """Every event, or those that the board would show, by their heat at `now`."""
    story_title = _titles(catalog.story)
    ranked = rank(catalog.events(), now) if only is None else chosen(catalog.events(), now, only)
    rows = (_event_row(item, story_title, language) for item in ranked)
    return _table("events", EVENT_COLUMNS, rows, language)


def table_of_articles(catalog: Catalog, only: Selection, language: Language) -> Table:
    event_title, story_title = _titles(catalog.event), _titles(catalog.story)
    rows = (_article_row(each, event_title, story_title) for each in catalog.articles(only=only))
    return _table("articles", ARTICLE_COLUMNS, rows, language)


def _titles(look_up: Callable[[str], Account | None]) -> TitleOf:
    @lru_cache(TITLES_REMEMBERED)
    def title_of(its_id: str | None) -> str:
        account = look_up(its_id) if its_id else None
        return account.title if account else ""

    return title_of


def _table(
    name: str, columns: Mapping[str, int], rows: Iterable[Mapping[str, Cell | list[str]]], language: Language
) -> Table:
    words = wording(language)

    def cells(row: Mapping[str, Cell | list[str]]) -> Sequence[Cell]:
        values = map(row.__getitem__, columns)
        return [words["separator"].join(value) if isinstance(value, list) else value for value in values]

    headings = [words["columns"][column] for column in columns]
    return Table(words["sheets"][name], headings, [*columns.values()], map(cells, rows), words["cut_short"])


def _event_row(item: Ranked, story_title: TitleOf, language: Language) -> dict[str, Cell | list[str]]:
    event = item.event
    query = next(iter(event.queries), Query(""))
    return {
        "event_id": event.id,
        "event_title": event.title,
        "state": wording(language)["states"][item.heat.state],
        "heat": round(item.heat.value, 2),
        "reports": event.reports,
        "copies": event.copies,
        "outlets": event.outlets,
        "first_at": event.first_at if event.is_dated else None,
        "last_at": event.last_at if event.is_dated else None,
        "key_elements": [element.name for element in event.key_elements],
        "keyphrases": [phrase.text for phrase in event.keyphrases],
        "query": query.text,
        "precision": None if query.precision is None else round(query.precision, 2),
        "top_outlets": [outlet for outlet, _ in event.top_outlets],
        "story_id": event.story_id,
        "story_title": story_title(event.story_id),
        "series": event.series.title if event.series else None,
    }


def _article_row(
    article: StoredArticle, event_title: TitleOf, story_title: TitleOf
) -> dict[str, Cell | list[str]]:
    return {
        "article_id": article.id,
        "title": article.title,
        "published_at": article.published_at,
        "outlet": article.outlet,
        "url": article.url,
        "event_id": article.event_id,
        "event_title": event_title(article.event_id),
        "story_id": article.story_id,
        "story_title": story_title(article.story_id),
        "copy_of": article.copy_of,
        "keyphrases": [phrase.text for phrase in article.keyphrases],
        "content": article.content,
    }
