"""Putting analysed articles in the store: ids, corrections, reprints and the stream's clock."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from indexer.sqlite import membership, reprint_index
from indexer.sqlite.article_store import load_analyses, store_article
from indexer.sqlite.identities import identify
from indexer.sqlite.outlet_credits import credit_copies
from indexer.sqlite.state_entries import CLOCK, read_entry, write_entry
from indexer.sqlite.texts import Text, index_texts, load_texts, unindex_texts
from shimai.analysis import AnalysedArticle, Analysis
from shimai.events.clock import Clock
from shimai.outlets import BUNDLED, Outlets

RECENT_DATES = "clock-dates"


@dataclass
class Filed:
    outcomes: Counter[str] = field(default_factory=Counter)  # added, corrected, known and undated
    added: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)  # corrected articles, and their former reprints


def file_articles(
    db: sqlite3.Connection, items: Iterable[AnalysedArticle], outlets: Outlets = BUNDLED
) -> Filed:
    clock = Clock(read_entry(db, CLOCK, float), read_entry(db, RECENT_DATES, tuple[float, ...]) or ())
    filed = Filed()
    unindexed: dict[int, Text] = {}
    replaced: list[Text] = []
    followed: list[str | None] = []
    for item in items:
        identity = identify(db, item.article)
        if identity is None:
            filed.outcomes["known"] += 1
            continue
        filed.outcomes["added" if identity.corrects is None else "corrected"] += 1
        filed.outcomes["undated"] += identity.article.published_at is None
        clock = clock.after(identity.article)
        copies = [] if identity.corrects is None else reprint_index.unfile(db, identity.corrects)
        if identity.corrects is not None and identity.corrects not in unindexed:
            replaced += load_texts(db, [identity.corrects])
        text = store_article(db, item, identity, clock.moment_of(identity.article), outlets)
        unindexed[text.number] = text
        if identity.corrects is None:
            followed.append(reprint_index.file_as_reprint_or_report(db, text.number, item.analysis))
            filed.added.append(text.number)
        else:
            followed += _file_again(db, text.number, item.analysis, copies)
            filed.changed += [text.number, *copies]
    reprint_index.credit_originals(db, followed)
    credit_copies(db, outlets, followed)
    if clock.now is not None:
        write_entry(db, CLOCK, clock.now)
        write_entry(db, RECENT_DATES, clock.recent)
    if replaced:
        unindex_texts(db, replaced)
    index_texts(db, list(unindexed.values()))
    return filed


def _file_again(
    db: sqlite3.Connection, number: int, analysis: Analysis, copies: list[int]
) -> list[str | None]:
    """A corrected report stays a report, so its event is never left empty. Reprints are judged again."""
    membership.mark_changed(db, membership.homes_of(db, [number]).values())
    if number not in copies:
        reprint_index.index_report(db, number, analysis)
    analysed = zip(copies, load_analyses(db, copies), strict=True)
    return [reprint_index.file_as_reprint_or_report(db, *each) for each in analysed]
