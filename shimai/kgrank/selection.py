"""The top K phrases, none of which says a better one again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shimai.analysis import LEADING
from shimai.kgrank.keyterms import Floats, Ints
from shimai.kgrank.phrases import Phrases, phrase_text
from shimai.knowledge.aliases import Aliases
from shimai.text.chinese.spellings import is_withheld_name
from shimai.text.document import Document
from shimai.text.repeats import Said


class Selected(NamedTuple):
    row: int  # of the scores
    text: str
    score: float
    is_word: bool


def in_order(document: Document, phrases: Phrases, scored: Ints, scores: Floats) -> Iterator[Selected]:
    """The `scored` phrases, best first; of equals, the earlier in the article."""
    texts: set[str] = set()
    for row in np.argsort(-scores, kind="stable").tolist():
        if (score := scores.item(row)) <= 0:
            return
        text = phrase_text(document, phrases, phrase := scored.item(row))
        if text.lower() not in texts:  # one spelling can be segmented in two ways
            texts.add(text.lower())
            yield Selected(row, text, score, phrases.lengths.item(phrase) == 1)


def distinct(
    ordered: Iterator[Selected], phrases: Phrases, scored: Ints, aliases: Aliases
) -> Iterator[Selected]:
    """Past the leading ones, none overlaps another either: 突发森林 and 森林火灾."""
    taken: dict[int, int] = {}  # by token, the count of the phrase that first stands there
    said = Said()
    entities: set[str] = set()
    for phrase in ordered:
        run = scored.item(phrase.row)
        start, count = phrases.starts.item(run), phrases.counts.item(run)
        tokens = range(start, start + phrases.lengths.item(run))
        if len(entities) >= LEADING and max(taken.get(start, 0), taken.get(tokens[-1], 0)) >= count:
            continue
        entity = aliases.entity_of(phrase.text) if phrase.is_word else None
        name = entity.name if entity else phrase.text
        if name not in entities and not is_withheld_name(name) and said.take(phrase.text):
            entities.add(name)
            taken |= dict.fromkeys(tokens, count)
            yield phrase
