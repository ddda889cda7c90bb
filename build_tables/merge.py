"""Joins the sources into one list of entries."""

import re
from collections import defaultdict

import rjieba
from msgspec.structs import replace

from build_tables import places
from build_tables.cedict import ENGLISH_NAME, Cedict, ProperName, read_cedict
from shimai.text.document import EntityKind
from shimai.text.entry import Entry
from shimai.text.normalise import HAN
from shimai.text.word_lists import sections

# A name in a dictionary is about as well known as a county; one on our own list, as a large city.
DICTIONARY_WEIGHT = 2e5
LISTED_WEIGHT = 1e7

_KIND_OF_TAG: dict[str, EntityKind] = {
    "ns": "place",
    "nt": "organisation",
    "nz": "name",
    "nr": "name",
    "nrt": "name",
}
_LISTED_KINDS: tuple[EntityKind, ...] = ("place", "person", "organisation", "name")
_ITS_CAPITAL = re.compile(r"capital (?!of|city of).*")
_HAN_WORD = re.compile(f"[{HAN}]{{2,}}")


class _Entries:
    def __init__(self) -> None:
        self.all: list[Entry] = []
        self._by_spelling: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, entry: Entry) -> None:
        for spelling in (entry.name, *entry.aliases):
            self._by_spelling[spelling].append(len(self.all))
        self.all.append(entry)

    def likeliest(self, spelling: str) -> int | None:
        return max(
            self._by_spelling.get(spelling, ()), key=lambda index: self.all[index].weight, default=None
        )

    def extend(self, index: int, spellings: list[str], gloss: str = "", english: str = "") -> None:
        entry = self.all[index]
        new = [s for s in dict.fromkeys(spellings) if s and s != entry.name and s not in entry.aliases]
        for spelling in new:
            self._by_spelling[spelling].append(index)
        self.all[index] = replace(
            entry,
            aliases=(*entry.aliases, *new),
            gloss=entry.gloss or gloss,
            english=entry.english or english,
        )

    def path_to(self, spellings: list[str]) -> tuple[str, ...]:
        """The first of these that is a sizeable place, and the places around it."""
        for spelling in spellings:
            index = self.likeliest(spelling)
            if index is not None and (entry := self.all[index]).kind == "place" and entry.weight > 1e6:
                return (entry.name, *entry.within)
        return ()


def build_entries() -> list[Entry]:
    cedict = read_cedict()
    nations, states = places.countries(), places.us_states(cedict)
    entries = _Entries()
    for source in (nations.values(), states.values(), places.chinese_divisions(cedict)):
        for entry in source:
            entries.add(entry)
    for entry in places.world_cities(cedict, nations, states):
        entries.add(entry)
    _add_listed(entries)
    names = list(cedict.proper.values())
    # Known places first, so that their English names can place the rest; abbreviations last.
    for name in sorted(names, key=lambda n: (bool(n.short_for), entries.likeliest(n.spelling) is None)):
        _add_from_dictionary(entries, name, cedict)
    return entries.all


def _add_listed(entries: _Entries) -> None:
    for kind in _LISTED_KINDS:
        for item in ";".join(sections("names")[kind]).split(";"):
            spellings, _, around = item.strip().partition("@")
            name, *aliases = spellings.split("=")
            index = entries.likeliest(name)
            if (
                index is None
                or around
                or entries.all[index].weight <= places.COUNTY_WEIGHT
                or kind != "place"
            ):
                english = next((alias for alias in aliases if alias.isascii()), "")
                entries.add(
                    Entry(name, kind, tuple(aliases), entries.path_to([around]), LISTED_WEIGHT, "", english)
                )
            else:
                entries.extend(index, aliases)


def _add_from_dictionary(entries: _Entries, name: ProperName, cedict: Cedict) -> None:
    index = entries.likeliest(name.spelling)
    if index is not None:
        entry = entries.all[index]
        if name.kind in (entry.kind, None) or entry.weight > places.WELL_KNOWN_CITY:
            english = "" if entry.english or entry.name in entry.doubtful else name.english
            entries.extend(index, [english], name.gloss, english)
            return
    if name.spelling in cedict.ordinary:
        return
    same = entries.likeliest(name.short_for) if name.short_for else None
    if same is None and name.english == name.gloss:
        same = entries.likeliest(name.english)
        if same is not None and entries.all[same].weight < places.PREFECTURE_WEIGHT:
            same = None
    if same is None and name.kind == "place" and name.spelling[-1] in "县市区镇乡":
        same = entries.likeliest(name.spelling[:-1])
    if same is not None:
        entries.extend(same, [name.spelling])
    elif kind := name.kind or _kind_from_tag(name.spelling):
        entries.add(_new_entry(entries, name, kind))


def _kind_from_tag(spelling: str) -> EntityKind | None:
    if rjieba.has_word(spelling):
        return _KIND_OF_TAG.get(rjieba.tag(spelling)[0][1])
    return "name" if len(spelling) > 2 else None


def _new_entry(entries: _Entries, name: ProperName, kind: EntityKind) -> Entry:
    within: tuple[str, ...] = ()
    if kind == "place":
        rest = name.gloss.partition(";")[0].partition(name.english or " ")[2]
        rest = _ITS_CAPITAL.sub("", rest)
        within = entries.path_to(_HAN_WORD.findall(rest) + ENGLISH_NAME.findall(rest))
        within = tuple(place for place in within if place != name.spelling)
    surname = name.spelling.rpartition("·")[2]
    canonical = surname if kind == "person" and len(surname) > 1 else name.spelling
    aliases = tuple(alias for alias in (name.spelling, name.english) if alias and alias != canonical)
    return Entry(canonical, kind, aliases, within, DICTIONARY_WEIGHT, name.gloss, name.english)
