"""Putting analysed articles in the store: ids, corrections, reprints and the stream's clock."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from indexer.sqlite import membership, reprints
from indexer.sqlite.articles import Text, load_analyses, store_article, store_texts
from indexer.sqlite.entries import CLOCK, read_entry, write_entry
from indexer.sqlite.identities import Identity, identify
from shimai.analysis import AnalysedArticle
from shimai.events.clock import Clock

Outcome = Literal["added", "corrected", "known", "refused", "undated"]

RECENT_DATES = "clock-dates"


@dataclass
class Filed:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    added: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)  # corrected articles, and their former reprints


def file_articles(db: sqlite3.Connection, items: Iterable[AnalysedArticle]) -> Filed:
    clock = Clock(read_entry(db, CLOCK, float), read_entry(db, RECENT_DATES, tuple[float, ...]) or ())
    filed = Filed()
    texts: dict[int, Text] = {}
    for item in items:
        identity = identify(db, item.article)
        if identity is None:
            filed.outcomes["known"] += 1
            continue
        filed.outcomes["added" if identity.corrects is None else "corrected"] += 1
        filed.outcomes["undated"] += item.article.published_at is None
        clock = clock.after(item.article)
        if identity.corrects is None:
            text = store_article(db, item, identity, clock.moment_of(item.article))
            reprints.file_as_reprint_or_report(db, text.number, item.analysis)
            filed.added.append(text.number)
        else:
            copies = reprints.unfile(db, identity.corrects)
            text = _replace(db, item, identity, clock.moment_of(item.article), copies)
            filed.changed += [text.number, *copies]
        texts[text.number] = text
    store_texts(db, sorted(texts.values()))
    if clock.now is not None:
        write_entry(db, CLOCK, clock.now)
        write_entry(db, RECENT_DATES, clock.recent)
    return filed


def _replace(
    db: sqlite3.Connection, item: AnalysedArticle, identity: Identity, moment: float, copies: list[int]
) -> Text:
    """A corrected report stays a report, so its event is never left empty. Reprints are judged again."""
    text = store_article(db, item, identity, moment)
    membership.mark_changed(db, membership.homes_of(db, [text.number]).values())
    if text.number not in copies:
        reprints.index_report(db, text.number, item.analysis)
    for copy, analysis in zip(copies, load_analyses(db, copies), strict=True):
        reprints.file_as_reprint_or_report(db, copy, analysis)
    return text
