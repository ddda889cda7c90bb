"""The stored texts, and the two full-text indexes of them.

The indexes keep no copy of a text, so they must be told its tokens again when it goes.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indexer.sqlite.packing import pack_text, unpack_article, unpack_text
from shimai.articles import Article

INDEXES = WORDS, EXACT = "fulltext", "exact"
TEXTS_AT_ONCE = 1000


class Text(NamedTuple):
    number: int
    article: Article
    search_text: str


def store_text(db: sqlite3.Connection, text: Text) -> None:
    """Before the transaction ends, give it to `index_texts`."""
    packed = pack_text(text.article, text.search_text)
    db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", (text.number, packed))


def load_article(db: sqlite3.Connection, number: int) -> Article:
    return unpack_article(db.execute("SELECT text FROM texts WHERE number = ?", (number,)).fetchone()[0])


def load_texts(db: sqlite3.Connection, numbers: Iterable[int]) -> list[Text]:
    query = "SELECT number, text FROM texts WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number"
    rows = db.execute(query, (json.dumps(list(numbers)),))
    return [Text(number, *unpack_text(packed)) for number, packed in rows]


def index_texts(db: sqlite3.Connection, texts: Sequence[Text], indexes: Iterable[str] = INDEXES) -> None:
    """Many at once are cheaper: an index writes a segment whenever most other statements come between."""
    for index in indexes:
        db.executemany(f"INSERT INTO {index} (rowid, tokens) VALUES (?, ?)", _tokens(index, texts))


def unindex_texts(db: sqlite3.Connection, texts: Sequence[Text], indexes: Iterable[str] = INDEXES) -> None:
    for index in indexes:
        query = f"INSERT INTO {index} ({index}, rowid, tokens) VALUES ('delete', ?, ?)"
        db.executemany(query, _tokens(index, texts))


def index_afresh(db: sqlite3.Connection) -> None:
    for index in INDEXES:
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
    numbers = [number for (number,) in db.execute("SELECT number FROM texts ORDER BY number")]
    for start in range(0, len(numbers), TEXTS_AT_ONCE):
        index_texts(db, load_texts(db, numbers[start : start + TEXTS_AT_ONCE]))


def _tokens(index: str, texts: Sequence[Text]) -> list[tuple[int, str]]:
    """In order of number, as a step back would end the index's segment."""
    from shimai.search.exact import exact_text  # loads OpenCC, which most readers do not need

    return sorted(
        (number, search_text if index == WORDS else exact_text(article.title, article.content))
        for number, article, search_text in texts
    )
