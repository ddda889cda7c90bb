from contextlib import closing

import msgspec
import pytest

from indexer.sqlite.article_store import load_analyses, store_analysis
from indexer.sqlite.event_store import write_record
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.texts import load_texts, store_text
from shimai.analysis import Element, Keyphrase
from shimai.events.records import Story
from tests.indexer.newsroom import Newsroom


class Archive(Newsroom):
    def add(self, article_id, *arguments, phrases=(), names=(), fields=None, **options):
        """`fields` replaces any of the stored article's."""
        super().add(article_id, *arguments, **options)
        [(number,)] = self.db.execute("SELECT number FROM articles WHERE id = ?", (article_id,))
        [text] = load_texts(self.db, [number])
        article = msgspec.structs.replace(text.article, **fields or {})
        [analysis] = load_analyses(self.db, [number])
        analysis = msgspec.structs.replace(
            analysis,
            keyphrases=[Keyphrase(text, 1) for text in phrases],
            elements=[Element(name, "place", 1, 0) for name in names],
        )
        store_text(self.db, text._replace(article=article))
        store_analysis(self.db, number, analysis)

    def give_name(self, account, name):
        table = "stories" if isinstance(account, Story) else "events"
        self.db.execute(f"UPDATE {table} SET name = ? WHERE id = ?", (name, account.id))
        write_record(self.db, msgspec.structs.replace(account, title=name, is_named=True))


@pytest.fixture
def room(tmp_path):
    room = Archive(tmp_path / "data")
    with closing(room.db):
        yield room


@pytest.fixture
def catalog(room):
    with closing(SqliteCatalog(room.folder)) as catalog:
        yield catalog
