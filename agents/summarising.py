"""Working out what is to be said of stored events and stories. It only reads, so any process can do it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain

import numpy as np

from agents.pool import Pool
from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.articles import load_analyses
from indexer.sqlite.database import open_database
from indexer.sqlite.events import load_members
from indexer.sqlite.levels import Level
from indexer.sqlite.postings import load_frequencies
from indexer.sqlite.searcher import SqliteSearcher
from shimai.events.columns import columns_of
from shimai.events.records import Account
from shimai.events.summary.record import Summary, summarise
from shimai.folder import DataFolder
from shimai.knowledge.prior import prior_idf

# Fewer than this do not earn back a process's opening of the folder.
FEWEST_SHARED = 20
# So that the owner can start on the first results, and a process that is busy elsewhere holds up little.
SHARES_EACH = 3


class Summariser:
    """Remembers what it reads, so it serves only while no article is stored."""

    def __init__(self, db: sqlite3.Connection, folder: DataFolder, pool: Pool | None = None) -> None:
        self._db, self._folder, self._pool = db, folder, pool
        self._searcher = SqliteSearcher(db, search_segmenter(folder))
        self._frequencies = load_frequencies(db)[1]
        self._rarities: dict[str, float] = {}

    def __call__(self, level: Level[Account], ids: Sequence[str]) -> Iterator[tuple[str, Summary]]:
        """As they are ready. One whose members were all pruned has none."""
        shares = min(SHARES_EACH * self._pool.processes, len(ids) // FEWEST_SHARED) if self._pool else 0
        if self._pool and min(shares, self._pool.processes) > 1:
            jobs = [
                self._pool.submit(_summarise, self._folder, level, ids[at::shares]) for at in range(shares)
            ]
            return chain.from_iterable(job.result() for job in jobs)
        analyses_of = partial(load_analyses, self._db)
        return (
            (its_id, summarise(its_id, members, analyses_of, self._rarity, self._searcher))
            for its_id in ids
            if (members := load_members(self._db, its_id, level))
        )

    def _rarity(self, terms: Sequence[str]) -> list[float]:
        """The same rarity that clustering uses, in which reprints don't count."""
        if new := [term for term in terms if term not in self._rarities]:
            values = self._frequencies.rarity(columns_of(new), np.array(list(map(prior_idf(), new))))
            self._rarities.update(zip(new, values.tolist(), strict=True))
        return [self._rarities[term] for term in terms]


def _summarise(folder: DataFolder, level: Level[Account], ids: Sequence[str]) -> list[tuple[str, Summary]]:
    with closing(open_database(folder)) as db:
        return list(Summariser(db, folder)(level, ids))
