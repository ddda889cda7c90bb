"""How soon events reach the board, when a file is replayed in time order.

    python benchmarks/hotspots.py FILE [TERM ...] [--minutes N]

After every N minutes of the stream the articles so far are clustered, described and ranked, so the board
never knows a later article. A term's reports are the independent ones with the term in the headline, and its
event is the one that holds most of them. If records have an `event` label, labelled events are counted too.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from statistics import median

from agents.analyse_agent import analyse_batch
from agents.owner import Owner
from indexer.catalog import Catalog
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.articles import Article, RawRecord
from shimai.events.records import Event
from shimai.folder import DataFolder
from shimai.hotspots.board import board
from shimai.knowledge.learning import SAMPLE_SIZE, learn_snapshot, snapshots_due
from streams.envelopes import unseal
from streams.files import read_records
from streams.parsing import fields_of, to_article

TOP = 20
REPORTS_TO_NOTICE = 3

Dated = tuple[datetime, Article, RawRecord]


def in_time_order(path: Path) -> list[Dated]:
    records = (record for record in read_records([path]) if isinstance(record, RawRecord))
    read = ((to_article(record), record) for record in records)
    dated = [(a.published_at, a, record) for a, record in read if isinstance(a, Article) and a.published_at]
    return sorted(dated, key=lambda item: item[0])


def replay(stream: list[Dated], owner: Owner, minutes: int) -> Iterator[tuple[datetime, list[Article]]]:
    """Stops after each step with its time and its articles."""
    snapshot, unlearned, count = 0, [], 0
    for _, step in groupby(stream, lambda item: item[0].timestamp() // (60 * minutes)):
        times, articles, records = zip(*step, strict=True)
        owner.accept(list(map(unseal, analyse_batch(owner.folder, snapshot, records))))
        owner.settle()
        yield times[-1], list(articles)
        count += len(articles)
        unlearned += [(article.title, article.content) for article in articles]
        if snapshots_due(count) > snapshot:
            snapshot = snapshots_due(count)
            learn_snapshot(owner.folder, snapshot, unlearned[:: 1 + len(unlearned) // SAMPLE_SIZE])
            unlearned = []


class TermWatch:
    def __init__(self, term: str) -> None:
        self.term = term
        self.reports: list[str] = []
        self.third_at: datetime | None = None
        self.ranks: list[tuple[int, datetime, str]] = []

    def observe(self, catalog: Catalog, now: datetime, arrived: list[Article], leads: list[Event]) -> None:
        stored = (catalog.article(article.id) for article in arrived if self.term in article.title)
        self.reports += [article.id for article in stored if article and article.copy_of is None]
        if len(self.reports) < REPORTS_TO_NOTICE:
            return
        self.third_at = self.third_at or now
        if now - self.third_at > timedelta(days=1):
            return
        held = Counter(article.event_id for article in map(catalog.article, self.reports) if article)
        its_event = max(held, key=lambda event_id: held[event_id] if event_id else 0)
        self.ranks += [(n, now, event.title) for n, event in enumerate(leads, 1) if event.id == its_event]

    def __str__(self) -> str:
        if self.third_at is None or not self.ranks:
            return f"{self.term}: on no line of the board ({len(self.reports)} reports)"
        rank, at, title = min(self.ranks)
        hours = (at - self.third_at) / timedelta(hours=1)
        return f"{self.term}: best rank {rank}, {hours:.1f} hours after its third report, as {title}"


class Debuts:
    """How many articles each event had when it first showed in the top lines."""

    def __init__(self, labels: dict[str, str | None]) -> None:
        self.labels = labels
        self.published: Counter[str | None] = Counter()
        self.found: dict[str, int] = {}
        self.labelled: dict[str, int] = {}
        self._checked: Counter[str] = Counter()  # each event's size when its labels were last counted

    def observe(self, catalog: Catalog, arrived: list[Article], leads: list[Event]) -> None:
        self.published.update(self.labels[article.id] for article in arrived)
        for event in leads[:TOP]:
            self.found.setdefault(event.id, event.copies)
            if self._checked[event.id] != event.copies:
                self._checked[event.id] = event.copies
                [(label, count)] = Counter(map(self.labels.get, catalog.article_ids(event.id))).most_common(1)
                if label and 2 * count > event.copies:
                    self.labelled.setdefault(label, self.published[label])

    def __str__(self) -> str:
        text = (
            f"{len(self.found)} events showed, with a median of {median(self.found.values() or [0])} articles"
        )
        if labels := set(self.published) - {None}:
            sizes = [self.labelled.get(label, float("inf")) for label in labels if label]
            text += (
                f"\n{len(self.labelled)} of {len(labels)} labelled events showed, as most of an event's "
                f"articles, when a median of {median(sizes)} of theirs had been published"
            )
        return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("terms", nargs="*")
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()

    stream = in_time_order(arguments.file)
    watches = list(map(TermWatch, arguments.terms))
    debuts = Debuts({article.id: fields_of(record).get("event") for _, article, record in stream})
    with tempfile.TemporaryDirectory() as root, Owner.open(DataFolder(Path(root))) as owner:
        catalog = SqliteCatalog(owner.folder)
        for now, arrived in replay(stream, owner, arguments.minutes):
            leads = [line.events[0].event for line in board(catalog.events(), now)]
            debuts.observe(catalog, arrived, leads)
            for watch in watches:
                watch.observe(catalog, now, arrived, leads)
        catalog.close()
    print(*watches, debuts, sep="\n")


if __name__ == "__main__":
    main()
