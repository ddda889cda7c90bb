"""Cutting the stored articles into search terms again."""

import sqlite3

from indexer.dictionary_digest import DICTIONARY, dictionary_digest
from indexer.sqlite.articles import load_article
from indexer.sqlite.database import SLICE, transaction
from indexer.sqlite.entries import read_entry, write_entry
from indexer.sqlite.membership import all_numbers
from shimai.folder import DataFolder


def terms_are_stale(db: sqlite3.Connection, folder: DataFolder) -> bool:
    return dictionary_digest(folder) != (read_entry(db, DICTIONARY, str) or "")


def refresh_search_terms(db: sqlite3.Connection, folder: DataFolder) -> None:
    """Cuts every article with the folder's dictionary. Only the owner may call it."""
    from shimai.text.reader import TextReader

    digest = dictionary_digest(folder)
    if numbers := all_numbers(db):
        if terms_are_stale(db, folder):
            write_entry(db, DICTIONARY, "mixed")  # no dictionary's digest, should this be cut short
        reader = TextReader(folder.dictionary if digest else None)
        for start in range(0, len(numbers), SLICE):
            articles = {number: load_article(db, number) for number in numbers[start : start + SLICE]}
            texts = [(reader.read(a.title, a.content).search_text, number) for number, a in articles.items()]
            with transaction(db):
                db.executemany(
                    "UPDATE texts SET search_text = ?1 WHERE number = ?2 AND search_text != ?1", texts
                )
    write_entry(db, DICTIONARY, digest)
