import math
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.sqlite.database import SCHEMA, transaction
from indexer.sqlite.folder_catalog import SqliteCatalog
from tests.indexer.newsroom import rank_by_words, two_earthquakes

TERMS = st.sampled_from(["地震", "7.8级", "歼-20", 'a"b', "and", "x*", "o'neil", "é", "\\"])


def plain_bm25(documents, query):
    mean_length = sum(map(len, documents)) / len(documents)
    scores = {}
    for term in set(query):
        holders = {number: document for number, document in enumerate(documents) if term in document}
        idf = math.log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for number, document in holders.items():
            count = document.count(term)
            saturated = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(document) / mean_length))
            scores[number] = scores.get(number, 0) + idf * saturated
    return scores


@given(st.lists(st.lists(TERMS, max_size=6), min_size=1, max_size=8), st.lists(TERMS, max_size=4))
def test_scores_are_lucene_s_bm25(documents, query):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript("".join(path.read_text("utf-8") for path in sorted(SCHEMA.glob("*.sql"))))
        for number, document in enumerate(documents):
            db.execute(
                "INSERT INTO articles (number, id, given_id, digests, moment, stored_at, outlet) "
                "VALUES (?1, ?1, ?1, '', 0, 0, '')",
                (number,),
            )
            db.execute("INSERT INTO fulltext (rowid, tokens) VALUES (?, ?)", (number, " ".join(document)))
        ranked = rank_by_words(db, query, 10)
    assert dict(ranked) == pytest.approx(plain_bm25(documents, query), rel=1e-5)
    assert ranked == sorted(ranked, key=lambda hit: -hit[1])


def test_a_reader_neither_waits_for_the_owner_nor_sees_half_its_work(room):
    two_earthquakes(room)
    catalog = SqliteCatalog(room.folder)
    with transaction(room.db):
        room.merge("flight", "nepal")
        assert len(catalog.events()) == 3
    assert len(catalog.events()) == 2


def test_a_listing_that_is_dropped_half_way_does_not_hold_readers_in_the_past(room):
    two_earthquakes(room)
    catalog = SqliteCatalog(room.folder)
    listing = catalog.articles()
    next(listing)
    room.add("new", "新的报道")
    assert catalog.status().articles == 9
    listing.close()
    assert catalog.status().articles == 9
