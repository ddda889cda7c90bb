"""Turns the entries round, from each spelling to its senses."""

from collections import defaultdict
from collections.abc import Iterable

import rjieba
from msgspec import Raw, msgpack
from msgspec.structs import replace

from build_tables.everyday import everyday_tags, split_pairs
from build_tables.merge import DICTIONARY_WEIGHT, LISTED_WEIGHT
from shimai.text.entry import Entry, NameIndex, Sense
from shimai.text.normalise import HAS_HAN
from shimai.text.word_lists import character_set

# A namesake this many times smaller needs its own state or province named; its country is not enough.
OVERSHADOWED = 10

_FUNCTION_CHARACTERS = character_set("chinese", "function characters")


def chinese_index(entries: list[Entry]) -> NameIndex:
    senses = _senses(
        (spelling, entry, Sense(entry.name, entry.kind, entry.within, spelling in entry.doubtful))
        for entry in _likeliest_first(entries)
        for spelling in (entry.name, *entry.aliases)
        if _reads_as_name(spelling, entry)
    )
    split = [
        spelling
        for spelling, found in senses.items()
        if not rjieba.has_word(spelling) and not spelling.isascii()
        # Two stray characters side by side spell some small place too often.
        if len(spelling) > 2 or not found[0].doubtful
    ]
    tags = everyday_tags(senses)
    return NameIndex(_packed(senses), split, tags, split_pairs(tags))


def english_index(entries: list[Entry]) -> NameIndex:
    ranked = [entry for entry in _likeliest_first(entries) if entry.english]
    in_english = {entry.name: entry.english for entry in reversed(ranked)}

    def sense(entry: Entry, spelling: str) -> Sense:
        within = tuple(in_english[place] for place in entry.within if place in in_english)
        return Sense(entry.english, entry.kind, within, spelling in entry.doubtful)

    senses = _senses(
        (spelling, entry, sense(entry, spelling))
        for entry in ranked
        # A dictionary's gloss is too loose to tell the kind of a one-word name. People go by surname.
        if entry.kind != "person" and (entry.weight != DICTIONARY_WEIGHT or " " in entry.english)
        for spelling in (entry.english, *entry.aliases)
        if not HAS_HAN.search(spelling)
    )
    return NameIndex(_packed(senses))


def _reads_as_name(spelling: str, entry: Entry) -> bool:
    if not HAS_HAN.search(spelling):
        return entry.weight == LISTED_WEIGHT and entry.kind == "organisation"
    # 上都 and 日电 are names, but far more often two words.
    two_words = len(spelling) == 2 and not _FUNCTION_CHARACTERS.isdisjoint(spelling)
    return not (two_words and entry.weight <= DICTIONARY_WEIGHT and not rjieba.has_word(spelling))


def _likeliest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.weight)


def _senses(readings: Iterable[tuple[str, Entry, Sense]]) -> dict[str, list[Sense]]:
    senses: defaultdict[str, list[Sense]] = defaultdict(list)
    heaviest: dict[str, float] = {}
    for spelling, entry, sense in readings:
        if entry.weight * OVERSHADOWED >= heaviest.setdefault(spelling, entry.weight):
            senses[spelling].append(sense)
        elif len(sense.within) > 1:
            senses[spelling].append(replace(sense, doubtful=True))
    return senses


def _packed(senses: dict[str, list[Sense]]) -> dict[str, Raw]:
    return {spelling: Raw(msgpack.encode(list(dict.fromkeys(found)))) for spelling, found in senses.items()}
