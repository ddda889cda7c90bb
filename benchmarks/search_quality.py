"""Whether a search answers what was asked. It needs no labels.

python -m benchmarks.search_quality DATA_FOLDER...
"""

import random
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from indexer import results
from indexer.catalog import Catalog, T
from indexer.results import search_events
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.folder import DataFolder
from shimai.search.language import MOST_QUERY_CHARACTERS
from shimai.text.normalise import normalise

SAMPLES = 200
PAGE, ALL = 20, 10_000

Trial = tuple[str, bool]  # a measure, and whether one case met it


def main(folders: list[str]) -> None:
    outcomes: dict[str, list[bool]] = {}
    for folder in folders:
        with closing(SqliteCatalog(DataFolder(Path(folder)))) as catalog:
            for trials in _names, _queries, _lone_headlines:
                for measure, is_met in trials(catalog):
                    outcomes.setdefault(measure, []).append(is_met)
    for measure, met in sorted(outcomes.items()):
        print(f"| {measure} | {sum(met):,} of {len(met):,} |")


def _names(catalog: Catalog) -> Iterator[Trial]:
    """The truth is a plain scan for the name's characters."""
    texts = {a.id: normalise(f"{a.title}\n{a.content}").lower() for a in catalog.articles()}
    names = sorted({each.name for event in catalog.events() for each in event.key_elements})
    for name in _sample([name for name in names if " " not in name]):
        folded = normalise(name).lower()
        having = {article_id for article_id, text in texts.items() if folded in text}
        if not having:
            continue
        answer = search_events(catalog, name, ALL)
        found = {hit.article.id for hit in answer.hits}
        yield from (("hits for a name that have it", each in having) for each in found)
        yield from (("articles with a name that are found", each in found) for each in having)
        for narrower in answer.narrower:
            fewer = {hit.article.id for hit in search_events(catalog, narrower.text, ALL).hits}
            yield (
                "narrower queries that keep the name and narrow",
                name in narrower.text and set() < fewer < found,
            )


def _queries(catalog: Catalog) -> Iterator[Trial]:
    def opened_by(text: str) -> str | None:
        event = search_events(catalog, text, PAGE).event
        return event.id if event else None

    events = catalog.events()
    # An event's own query is looked up, which would make the measure true by itself.
    with patch.object(results, "_event_asked_for", return_value=None):
        mapped = [opened_by(event.queries[0].text) == event.id for event in events]
    yield from (("first queries that map to their own event by scores alone", each) for each in mapped)
    for text in {query.text for event in events for query in event.queries}:
        for offered in catalog.complete(text, PAGE):
            if offered.text == text:
                yield "picked completions that open their event", opened_by(text) == offered.event_id


def _lone_headlines(catalog: Catalog) -> Iterator[Trial]:
    lone = [article for article in catalog.articles() if not article.event_id and not article.copy_of]
    for article in _sample(lone):
        groups = search_events(catalog, article.headline[:MOST_QUERY_CHARACTERS], PAGE).groups
        is_first = bool(groups) and groups[0].reports[0].article.headline == article.headline
        yield "lone articles that come first for their headline", is_first


def _sample(cases: list[T]) -> list[T]:
    return random.Random(0).sample(cases, min(SAMPLES, len(cases)))


if __name__ == "__main__":
    main(sys.argv[1:])
