"""Reading articles back as readers see them."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from indexer.catalog import StoredArticle
from indexer.sqlite.packing import unpack_article, unpack_shown
from shimai.analysis import Element
from shimai.hotspots.places import main_places

NAMED_KINDS = ("person", "organisation", "place", "name")


def select_articles(
    db: sqlite3.Connection, clauses: str, parameters: Sequence[object] = ()
) -> Iterator[StoredArticle]:
    """`clauses` is the SQL after FROM: conditions, order and limit on the columns of `articles`."""
    rows = db.execute(
        "SELECT moment, outlet, event_id, story_id, reason, copy_of, "
        "(SELECT text FROM texts WHERE texts.number = chosen.number), "
        "(SELECT analysis FROM analyses WHERE analyses.number = chosen.number) "
        f"FROM (SELECT * FROM articles {clauses}) AS chosen",
        parameters,
    )
    for moment, outlet, event_id, story_id, reason, copy_of, article_blob, analysis_blob in rows:
        article, analysis = unpack_article(article_blob), unpack_shown(analysis_blob)
        yield StoredArticle(
            id=article.id,
            title=article.title,
            headline=analysis.headline,
            content=article.content,
            url=article.url,
            outlet=outlet,
            language=analysis.language,
            published_at=article.published_at,
            moment=datetime.fromtimestamp(moment, UTC),
            event_id=event_id,
            story_id=story_id,
            reason=f"reprint of {copy_of}" if copy_of else reason,
            copy_of=copy_of,
            keyphrases=analysis.keyphrases,
            names=_names(analysis.elements),
            places=main_places([(each, each.count) for each in analysis.elements if each.kind == "place"]),
        )


def _names(elements: list[Element]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for element in elements:
        if element.kind in NAMED_KINDS:
            names.setdefault(element.kind, []).append(element.name)
    return names
