"""Working out what is to be said of stored events and stories. It only reads, so any process can do it."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.database import open_database
from indexer.sqlite.event_store import load_members
from indexer.sqlite.frequency_store import load_frequencies
from indexer.sqlite.levels import STORIES, Level
from indexer.sqlite.searcher import SqliteSearcher
from shimai.events.columns import columns_of
from shimai.events.records import Account
from shimai.events.summary.record import Summary, summarise
from shimai.folder import DataFolder
from shimai.knowledge.keys import keys_of
from shimai.knowledge.prior import prior_idf


def summarise_stored(folder: DataFolder, level: Level[Account], ids: Sequence[str]) -> dict[str, Summary]:
    """From one committed state of the folder. One that has no members has no summary."""

    def rarity(terms: Sequence[str]) -> list[float]:
        """The same that clustering uses, in which reprints don't count."""
        general = prior_idf().of_keys(keys_of(terms))
        return list(frequencies.rarity(columns_of(terms), general).tolist())

    with closing(open_database(folder)) as db:
        db.execute("BEGIN")
        searcher, (_, frequencies) = SqliteSearcher(db, search_segmenter(folder)), load_frequencies(db)
        return {
            its_id: summarise(
                its_id, members, partial(load_analyses, db), rarity, searcher, is_story=level == STORIES
            )
            for its_id in ids
            if (members := load_members(db, its_id, level))
        }
