"""A search as analysts see it: hits by event, reprints folded, the event meant, and narrower queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from indexer.catalog import Catalog, Hit, StoredArticle, Suggestion
from indexer.querying import MOST_HITS, query_terms
from shimai.events.records import Event
from shimai.suggest.highlights import Piece, highlight, snippet
from shimai.text.repeats import bare_form

if TYPE_CHECKING:
    from shimai.text.search_terms import SearchSegmenter

# The paper maps a query to the event that has most of its ten best hits. An event of two reports could then
# never win, so here a hit's vote falls steeply with its score.
VOTING_REPORTS, VOTE_POWER = 10, 8
# Hits are read this far past those shown, to find their reprints and the other events that the query meets.
LOOK_AHEAD = 80
# A ranked OR always trails off into other events. One counts if it has a hit this near the best score.
RIVAL_SCORE = 0.6
MOST_NARROWER = 5


class Report(Struct, frozen=True):
    """A hit, standing for every other copy of its text that was found."""

    article: StoredArticle
    score: float
    title: list[Piece]
    snippet: list[Piece]
    reprints: list[StoredArticle]


class EventHits(Struct, frozen=True):
    event: Event | None  # None gathers the articles that are in no event
    reports: list[Report]


class SearchResult(Struct, frozen=True):
    event: Event | None  # the one that the query maps to
    groups: list[EventHits]  # that event first, then by best hit; articles of no event last
    narrower: list[Suggestion]  # one for each event, when the query spans several
    hits: list[Hit]  # the best `limit`, unfolded
    other_names: list[str] = []  # that the events found have for a name in the query


def search_events(
    catalog: Catalog,
    query: str,
    limit: int,
    *,
    event_id: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> SearchResult:
    """Shows at most `limit` reports."""
    depth = limit + LOOK_AHEAD
    while True:
        hits = catalog.search(query, min(depth, MOST_HITS), event_id=event_id, since=since, until=until)
        folded = _fold_reprints(hits)
        if len(hits) < depth or len(folded) >= max(limit, VOTING_REPORTS):
            break
        depth *= 4  # a few texts were reprinted so often that they filled the list

    best = [copies[0] for copies in folded]
    rivals = _event_ids(hit for hit in best if hit.score >= RIVAL_SCORE * best[0].score)[:MOST_NARROWER]
    events = catalog.events_by_id(list({*_event_ids(best[: max(limit, VOTING_REPORTS)]), *rivals}))
    mapped = _event_meant(best[:VOTING_REPORTS], events)

    segmenter = catalog.segmenter()
    terms = frozenset(query_terms(segmenter, query))
    groups: dict[str | None, EventHits] = {}
    for copies in folded[:limit]:
        event = events.get(copies[0].article.event_id or "")
        group = groups.setdefault(event.id if event else None, EventHits(event, []))
        group.reports.append(_report(copies, terms, segmenter))
    ordered = sorted(groups.values(), key=lambda group: (group.event is None, group.event != mapped))
    spanned = [events[known] for known in rivals if known in events]
    narrower = _narrower(spanned, terms, segmenter)
    return SearchResult(
        mapped, ordered, narrower, hits[:limit], _other_names(query, [*spanned, *events.values()])
    )


def _fold_reprints(hits: Iterable[Hit]) -> list[list[Hit]]:
    """The copies of each text, best text first. The original leads them, with the best copy's score."""
    texts: dict[str, list[Hit]] = {}
    for hit in hits:
        copies = texts.setdefault(hit.article.copy_of or hit.article.id, [])
        if copies and hit.article.copy_of is None:
            copies.insert(0, Hit(hit.article, copies[0].score))
        else:
            copies.append(hit)
    return list(texts.values())


def _event_ids(hits: Iterable[Hit]) -> list[str]:
    return list(dict.fromkeys(hit.article.event_id for hit in hits if hit.article.event_id))


def _event_meant(hits: Sequence[Hit], events: Mapping[str, Event]) -> Event | None:
    votes: defaultdict[str, float] = defaultdict(float)
    for hit in hits:
        if (event_id := hit.article.event_id or "") in events:
            votes[event_id] += (hit.score / (hits[0].score or 1)) ** VOTE_POWER
    return events[max(votes, key=votes.__getitem__)] if votes else None


def _other_names(query: str, events: Iterable[Event]) -> list[str]:
    typed = set(map(bare_form, query.split()))
    every = ((element.name, *element.other_names) for event in events for element in event.key_elements)
    known = (names for names in every if not typed.isdisjoint(map(bare_form, names)))
    others = {bare_form(name): name for names in known for name in names if bare_form(name) not in typed}
    return list(others.values())[:MOST_NARROWER]


def _report(copies: Sequence[Hit], terms: frozenset[str], segmenter: "SearchSegmenter") -> Report:
    article = copies[0].article
    return Report(
        article,
        copies[0].score,
        highlight(article.headline, terms, segmenter),
        highlight(snippet(article.content, terms), terms, segmenter),
        [copy.article for copy in copies[1:]],
    )


def _narrower(
    events: Sequence[Event], terms: frozenset[str], segmenter: "SearchSegmenter"
) -> list[Suggestion]:
    """For each event its best query, of those that keep most of what was typed and are not just that."""
    if len({event.id for event in events}) < 2:
        return []
    offered: dict[str, Suggestion] = {}
    for event in events:
        kept = {
            query: len(its_terms & terms)
            for query in event.queries
            if (its_terms := set(segmenter.terms(query.text))) - terms
        }
        if kept:
            query = max(kept, key=kept.__getitem__)
            offered.setdefault(query.text, Suggestion(query.text, event.id, query.precision))
    return list(offered.values())
