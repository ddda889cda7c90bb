"""An owner whose corrections are given as people give them, and a topic of what it publishes."""

from contextlib import closing

from agents.pool import complete
from indexer.correction_checks import find_line, lines_of, listed
from indexer.sqlite import outbox
from indexer.sqlite.database import transaction
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.restore import restore
from shimai.events.corrections import Undo, with_id
from tests.agents.news_stream import Stream


class Analyst(Stream):
    def __init__(self, root):
        super().__init__(root)
        self.catalog = SqliteCatalog(self.folder)
        self.sent = []
        self.topic, self._published = [], 0

    def do(self, correction):
        """Returns its line, once it shows. Nothing is clustered."""
        self.sent.append(with_id(correction))
        self.owner.accept(self.sent[-1:])
        complete(self.owner.describer.describing())
        return find_line(self.catalog, self.sent[-1].id)

    def undo(self, line):
        return self.do(Undo(line.id))

    def log(self, about=None):
        return lines_of(self.catalog, listed(self.catalog, about))

    def layout(self):
        """All that an undo must give back."""
        return (
            self.rows("SELECT id, event_id, story_id, reason FROM articles ORDER BY id"),
            self.rows("SELECT id, name, story_id FROM events WHERE merged_into IS NULL ORDER BY id"),
            self.rows("SELECT id, name, series FROM stories WHERE merged_into IS NULL ORDER BY id"),
        )

    def publish(self):
        """Returns how long the topic then is."""
        checkpoint = None
        while not checkpoint:
            changes, self._published, _, checkpoint = outbox.read_page(
                self.owner.db, self._published, restorable=True
            )
            self.topic += [*(change for _, change in changes), *filter(None, [checkpoint])]
        return len(self.topic)

    def restore(self, records):
        with transaction(self.owner.db):
            restore(self.owner.db, records)
        self.owner.catch_up(afresh=True)

    def close(self):
        with closing(self.catalog):
            self.owner.close()
