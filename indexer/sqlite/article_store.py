"""Storing and loading articles and their analyses."""

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import cast

import msgspec

from indexer.sqlite.identities import Identity, forget, remember
from indexer.sqlite.packing import pack_analysis, unpack_analysis
from indexer.sqlite.texts import Text, load_article, store_text
from shimai.analysis import AnalysedArticle, Analysis
from shimai.events.clock import believable_date
from shimai.outlets import BUNDLED, Outlets

encode = msgspec.msgpack.Encoder().encode


def store_article(
    db: sqlite3.Connection,
    item: AnalysedArticle,
    identity: Identity,
    moment: float,
    outlets: Outlets = BUNDLED,
) -> Text:
    """Adds the article, or replaces the one that it corrects. Indexing its text is left to the caller."""
    article, number = identity.article, identity.corrects
    undated_at = None if believable_date(article) else article.arrived_at.timestamp()
    row = identity.digests, moment, undated_at, outlets.of(article, item.analysis.outlet)
    if number is None:
        # A failure undoes the whole transaction. With OR FAIL, SQLite copies no pages to undo one statement.
        added = db.execute(
            "INSERT OR FAIL INTO articles (digests, moment, undated_at, outlet, id, given_id, stored_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*row, article.id, identity.given_id, time.time()),
        )
        number = cast(int, added.lastrowid)
    else:
        forget(db, number)
        db.execute("DELETE FROM cells WHERE number = ?", (number,))
        db.execute(
            "UPDATE articles SET digests = ?1, moment = ?2, undated_at = ?3, "
            "outlet = iif(?4 = '', outlet, ?4), clustered = 0 WHERE number = ?5",
            (*row, number),
        )
    store_analysis(db, number, item.analysis)
    store_text(db, text := Text(number, article, item.search_text))
    remember(db, number, identity.given_id, identity.digests, article)
    return text


def store_analysis(db: sqlite3.Connection, number: int, analysis: Analysis) -> None:
    db.execute("INSERT OR REPLACE INTO analyses VALUES (?, ?)", (number, pack_analysis(analysis)))


def sample_texts(db: sqlite3.Connection, after: int, most: int) -> list[tuple[str, str]]:
    """Titles and bodies, spread evenly over the reports stored after that number."""
    query = "SELECT number FROM articles WHERE number > ? AND follows IS NULL ORDER BY number"
    numbers = [number for (number,) in db.execute(query, (after,))]
    size = min(most, len(numbers))
    articles = (load_article(db, numbers[step * len(numbers) // size]) for step in range(size))
    return [(article.title, article.content) for article in articles]


def load_analyses(db: sqlite3.Connection, numbers: Sequence[int]) -> list[Analysis]:
    """In the order asked."""
    rows = db.execute(
        "SELECT analysis FROM json_each(?) AS asked JOIN analyses ON number = asked.value ORDER BY asked.key",
        (json.dumps(list(numbers)),),
    )
    return [unpack_analysis(blob) for (blob,) in rows]
