"""Which id an article gets, and what it means when an id comes again."""

import hashlib
import sqlite3
from typing import NamedTuple

import msgspec

from indexer.sqlite.packing import unpack_article
from shimai.articles import Article, derived_id
from shimai.outlets import is_nameless, is_platform
from shimai.revisions import completed, fills_a_blank, is_from_elsewhere, is_revision

DIGEST_BYTES = 8


class Identity(NamedTuple):
    article: Article  # as it is to be stored, under an id that no other has
    given_id: str
    digests: bytes
    corrects: int | None  # the number of the stored article that this one replaces


class _Stored(NamedTuple):
    number: int
    digests: bytes
    article: Article


def identify(db: sqlite3.Connection, article: Article) -> Identity | None:
    """None when all that it says has been seen under this id."""
    digest, given_id = _version(article), article.id
    seen = _marked(db, _digest(given_id, digest))
    if seen and article.source_is_account and _lacks_its_account(seen.article):
        seen = seen._replace(article=msgspec.structs.replace(seen.article, source=""))
    if seen and is_from_elsewhere(article, seen.article):
        digest = _digest(digest, article.source)
        seen = _marked(db, _digest(given_id, digest))
    elif not seen and (found := _without_its_source(db, article, digest)):
        seen, given_id = found, found.article.id
        if seen.article.url != article.url:
            mended = msgspec.structs.replace(completed(article, seen.article), id=given_id)
            return Identity(mended, given_id, seen.digests + digest, seen.number)
    if seen:
        if _version(seen.article) == _version(article) and fills_a_blank(article, seen.article):
            return Identity(completed(seen.article, article), given_id, seen.digests, seen.number)
        return None
    for mark in _likeness_marks(given_id, article):
        if (old := _marked(db, mark)) and is_revision(article, old.article):
            revised = msgspec.structs.replace(completed(article, old.article), id=old.article.id)
            return Identity(revised, given_id, old.digests + digest, old.number)
    free_id = given_id
    while db.execute("SELECT 1 FROM articles WHERE id = ?", (free_id,)).fetchone():
        free_id += f"~{digest.hex()}"
    return Identity(msgspec.structs.replace(article, id=free_id), given_id, digest, None)


def _lacks_its_account(post: Article) -> bool:
    return not post.source_is_account and (is_nameless(post.source) or is_platform(post.source))


def _without_its_source(db: sqlite3.Connection, article: Article, digest: bytes) -> _Stored | None:
    """The same article, stored with no id of its own before the field of its source was named.

    The field of a post's URL may have been unknown too.
    """
    if not article.source:
        return None
    versions = {article.url: digest}
    if article.source_is_account:
        versions[""] = _digest(article.title, article.content, "")
    for url, version in versions.items():
        found = _marked(db, _digest(derived_id(url, "", article.title, article.content), version))
        if found and found.article.source in ("", article.source) and found.article.url in ("", article.url):
            return found
    return None


def remember(db: sqlite3.Connection, number: int, given_id: str, digests: bytes, article: Article) -> None:
    """Lets `identify` find it in one step, though every crawl file may number its rows from 1."""
    marks = _marks(given_id, digests, article)
    db.executemany("INSERT OR REPLACE INTO identities VALUES (?, ?)", [(mark, number) for mark in marks])


def remember_stored(db: sqlite3.Connection, number: int) -> None:
    remember(db, number, *_version_stored(db, number))


def forget(db: sqlite3.Connection, number: int) -> None:
    """Call it while the article is still there."""
    marks = _marks(*_version_stored(db, number))
    db.executemany("DELETE FROM identities WHERE mark = ? AND number = ?", [(each, number) for each in marks])


def _version_stored(db: sqlite3.Connection, number: int) -> tuple[str, bytes, Article]:
    query = "SELECT given_id, digests, text FROM articles JOIN texts USING (number) WHERE number = ?"
    [(given_id, digests, article)] = db.execute(query, (number,))
    return given_id, digests, unpack_article(article)


def _marks(given_id: str, digests: bytes, article: Article) -> list[bytes]:
    versions = [digests[start : start + DIGEST_BYTES] for start in range(0, len(digests), DIGEST_BYTES)]
    return [*(_digest(given_id, version) for version in versions), *_likeness_marks(given_id, article)]


def _likeness_marks(given_id: str, article: Article) -> list[bytes]:
    """They lead to the latest article that came with this id and this URL, or this title."""
    fields = {"url": article.url, "title": article.title}
    return [_digest(given_id, name, value) for name, value in fields.items() if value]


def _marked(db: sqlite3.Connection, mark: bytes) -> _Stored | None:
    row = db.execute(
        "SELECT number, digests, text FROM identities JOIN articles USING (number) "
        "JOIN texts USING (number) WHERE mark = ?",
        (mark,),
    ).fetchone()
    return _Stored(row[0], row[1], unpack_article(row[2])) if row else None


def _version(article: Article) -> bytes:
    return _digest(article.title, article.content, article.url)


def _digest(*values: str | bytes) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(values), digest_size=DIGEST_BYTES).digest()
