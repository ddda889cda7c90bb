"""Linking an entity's other names to it, by the graph and what the stream has added."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind
from msgspec.structs import replace

from shimai.knowledge.builtin import BUILTIN_SOURCE
from shimai.knowledge.graph import KnowledgeGraph, StatedFacts
from shimai.knowledge.short_forms import HEADS
from shimai.text.document import Document, EntityKind, Mention
from shimai.text.gazetteer import gazetteer
from shimai.text.memo import Memo
from shimai.text.normalise import HAS_HAN, normalise

# A spelling is an entity's own when it means that one this often.
SURE_PRIOR = 0.9
LONGEST_PLACE = 8


class Entity(NamedTuple):
    name: str
    kind: EntityKind
    place: str = ""  # an article must name it too, since 金管局 is another body elsewhere


class Aliases:
    def __init__(self, graph: KnowledgeGraph, stated: StatedFacts) -> None:
        self._graph, self._stated = graph, stated
        # Not 规上 for 规模以上, which names no one.
        self._full_of = {
            short: full
            for short, full in stated.aliases.items()
            if full in stated.names or full[-1] in f"{HEADS}军"
        }
        self._full_names = sorted(filter(HAS_HAN.search, set(self._full_of.values())))
        self._is_imported = graph.sources != (BUILTIN_SOURCE,)
        self._matcher = AhoCorasick(self._full_names, matchkind=MatchKind.LeftmostLongest)
        self.entity_of = Memo(self._look_up).__getitem__

    def linked(self, document: Document) -> Document:
        """With one name in all the mentions of an entity."""
        words = document.words
        shorts = self._full_of.keys() & words
        spelt_out = list(self._spelt_out(document)) if self._full_names else []
        if not (shorts or spelt_out or self._is_imported):
            return document
        own = document.own_mentions()
        places = {place for each in document.mentions for place in (each.name, *each.within)}
        tokens = [*own, *(at for at, word in enumerate(words) if word in shorts)] if shorts else own
        found = {
            token: Mention(token, entity.name, entity.kind)
            for token in tokens
            if (entity := self.entity_of(words[token])) and (not entity.place or entity.place in places)
        }
        found |= {mention.token: mention for mention in spelt_out if words[mention.token] == mention.name}
        # 以军 still mentions its country.
        kept = [
            m for m in document.mentions if m.token not in found or m is not own[m.token] or m.kind == "place"
        ]
        added = [mention for mention in spelt_out if mention.token not in found]
        return replace(document, mentions=sorted([*found.values(), *kept, *added], key=lambda m: m.token))

    def _spelt_out(self, document: Document) -> Iterator[Mention]:
        """At the first token of each full name."""
        if matches := self._matcher.find_matches_as_indexes(document.joined):
            ends = list(accumulate(map(len, document.words)))
            for index, start, _ in matches:
                name = self._full_names[index]
                yield Mention(bisect_right(ends, start), name, self._kind_of(name))

    def _kind_of(self, name: str) -> EntityKind:
        return self._stated.names.get(name) or ("name" if name.endswith(("会", "赛")) else "organisation")

    def _look_up(self, word: str) -> Entity | None:
        """None unless the word is another name for something. The gazetteer has linked its own."""
        if not word.isascii() and word in gazetteer("zh"):
            return None
        if full := self._full_of.get(word):
            return Entity(full, self._kind_of(full), "" if word[0] == full[0] else _opening_place(full))
        for entity, prior in self._graph.candidates(word)[:1] if self._is_imported else ():
            kind, label = self._graph.kind(entity), normalise(self._graph.label(entity))
            is_other_name = label != word and label.isascii() == word.isascii()
            if kind in ("person", "organisation") and prior >= SURE_PRIOR and is_other_name:
                return Entity(label, kind)
        return None


def _opening_place(name: str) -> str:
    for size in range(min(len(name), LONGEST_PLACE), 1, -1):
        for sense in gazetteer("zh").senses(name[:size])[:1]:
            if sense.kind == "place":
                return sense.name
    return ""
