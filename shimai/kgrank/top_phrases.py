"""The top K phrases, none of which says a better one again."""

from collections.abc import Iterator

from msgspec import Struct

from shimai.analysis import LEADING
from shimai.kgrank.keyterms import Floats
from shimai.kgrank.phrases import Phrases, phrase_text
from shimai.knowledge.aliases import Aliases
from shimai.text.chinese.spellings import is_withheld_name
from shimai.text.document import Document
from shimai.text.repeats import Said


class Selected(Struct, gc=False):
    row: int  # of the scores
    text: str
    score: float
    is_word: bool


def in_order(document: Document, phrases: Phrases, scores: Floats) -> Iterator[Selected]:
    """Best first; of equals, the earlier in the article."""
    texts: set[str] = set()
    values, shown, lengths = scores.data, phrases.shown.data, phrases.lengths.data
    for row in (-scores).argsort(kind="stable").data:
        if (score := values[row]) <= 0:
            return
        text = phrase_text(document, shown[row], length := lengths[row])
        if (lower := text.lower()) not in texts:  # one spelling can be segmented in two ways
            texts.add(lower)
            yield Selected(row, text, score, length == 1)


def distinct(ordered: Iterator[Selected], phrases: Phrases, aliases: Aliases) -> Iterator[Selected]:
    """Past the leading ones, none overlaps another either: 突发森林 and 森林火灾."""
    taken: dict[int, int] = {}  # by token, the count of the phrase that first stands there
    said = Said()
    entities: set[str] = set()
    starts, lengths, counts = phrases.starts.data, phrases.lengths.data, phrases.counts.data
    for phrase in ordered:
        start, count = starts[phrase.row], counts[phrase.row]
        end = start + lengths[phrase.row]
        if len(entities) >= LEADING and (taken.get(start, 0) >= count or taken.get(end - 1, 0) >= count):
            continue
        entity = aliases.entity_of(phrase.text) if phrase.is_word else None
        name = entity.name if entity else phrase.text
        if name not in entities and not is_withheld_name(name) and said.take(phrase.text):
            entities.add(name)
            for token in range(start, end):
                taken[token] = count
            yield phrase
