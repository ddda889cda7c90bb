"""Cutting the stored articles into search terms again."""

import sqlite3

from indexer.dictionary_digest import DICTIONARY, dictionary_digest
from indexer.sqlite.database import SLICE, transaction
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import all_numbers, mark_changed
from indexer.sqlite.outbox import publish_again
from indexer.sqlite.state_entries import read_entry, write_entry
from indexer.sqlite.texts import WORDS, Text, index_texts, load_texts, store_text, unindex_texts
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
            changed = [
                (old, old._replace(search_text=terms))
                for old in load_texts(db, numbers[start : start + SLICE])
                if (terms := reader.read(old.article.title, old.article.content).search_text)
                != old.search_text
            ]
            with transaction(db):
                _replace_terms(db, [old for old, _ in changed], [new for _, new in changed])
    write_entry(db, DICTIONARY, digest)


def _replace_terms(db: sqlite3.Connection, old: list[Text], new: list[Text]) -> None:
    """New terms must reach a search server too, and suggested queries must be proven again."""
    unindex_texts(db, old, [WORDS])
    index_texts(db, new, [WORDS])
    for text in new:
        store_text(db, text)
        query = "SELECT id, event_id, story_id FROM articles WHERE number = ?"
        [(its_id, event_id, story_id)] = db.execute(query, (text.number,))
        publish_again(db, [("article", its_id)])
        mark_changed(db, [event_id], EVENTS)
        mark_changed(db, [story_id], STORIES)
