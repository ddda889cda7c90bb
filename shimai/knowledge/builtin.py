"""The graph that needs no download: the gazetteer's places and names."""

import re
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from shimai.knowledge.arrayfile import view_arrays
from shimai.knowledge.graph import KnowledgeGraph
from shimai.tables import read_table
from shimai.text.gazetteer import Entry, gazetteer_entries

if TYPE_CHECKING:
    from shimai.knowledge.building import GraphBuilder

BUILTIN_SOURCE = "built-in"

# A spelling's weight among namesakes is the square root of the population in these units.
TOWN_POPULATION = 200_000

# A name is an entity's own when it outweighs its namesakes this far.
OWNERS_SHARE = 0.9
# Short and English names (东方, Mobile) too often title an unrelated page, unless their bearer is major.
SHORTEST_JOINED_NAME = 3
MAJOR_POPULATION = 2_000_000

_PROPER_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+)*")


@cache
def builtin_graph() -> KnowledgeGraph:
    _, arrays = view_arrays(read_table("graph"))
    return KnowledgeGraph(arrays)


def add_builtin(builder: "GraphBuilder") -> None:
    entries = gazetteer_entries()
    places = {
        (entry.name, *entry.within): _iri(n) for n, entry in enumerate(entries) if entry.kind == "place"
    }
    countries = {
        spelled: _iri(number)
        for number, entry in enumerate(entries)
        if entry.kind == "place" and not entry.within
        for spelled in _spellings(entry)
    }
    for number, entry in enumerate(entries):
        iri = _iri(number)
        builder.label_known_entity(iri, entry.name)
        builder.classify(iri, entry.kind)
        builder.describe(iri, entry.gloss, rank=9)
        for spelled in _spellings(entry):
            builder.alias(iri, spelled, (max(entry.weight, 1) / TOWN_POPULATION) ** 0.5)
        # A county is joined to its province too, but not to its country, which would tie all places together.
        for depth in range(max(len(entry.within) - 1, 1)):
            if around := places.get(entry.within[depth:]):
                builder.relate(iri, "in region" if depth else "located in", around)
        if not entry.within:
            for name in _PROPER_NAME.findall(entry.gloss):
                if name in countries:
                    builder.relate(iri, "associated with", countries[name])


def join_builtin(builder: "GraphBuilder") -> None:
    """Merge each built-in entity with the imported pages that bear a name which is clearly its own."""
    entries = gazetteer_entries()
    totals: defaultdict[str, float] = defaultdict(float)
    for entry in entries:
        for spelled in _spellings(entry):
            totals[spelled] += entry.weight
    for number, entry in enumerate(entries):
        own = [spelled for spelled in _spellings(entry) if entry.weight >= OWNERS_SHARE * totals[spelled]]
        builder.join(_iri(number), [spelled for spelled in own if _is_safe_title(spelled, entry)])


def _is_safe_title(spelled: str, entry: Entry) -> bool:
    major = entry.weight >= MAJOR_POPULATION
    if spelled.isascii():
        return major and spelled == entry.english
    return major or len(spelled) >= SHORTEST_JOINED_NAME


def _spellings(entry: Entry) -> list[str]:
    return [name for name in dict.fromkeys((entry.name, *entry.aliases)) if name not in entry.doubtful]


def _iri(number: int) -> str:
    return f"urn:shimai:{number:06}"
