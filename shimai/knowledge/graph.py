"""The knowledge graph as KGRank reads it."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from shimai.knowledge.arrayfile import Arrays, map_arrays
from shimai.knowledge.forms import stemmed_form, surface_form
from shimai.knowledge.keys import KeyIndex
from shimai.text.document import EntityKind

GRAPH_FORMAT = "graph 1"

# An entity's kind is stored as its index here.
KINDS: tuple[EntityKind | None, ...] = (None, *get_args(EntityKind))


class GraphSummary(msgspec.Struct, frozen=True):
    sources: tuple[str, ...]
    predicates: dict[str, int]  # N(e) of eq. 5, in order of predicate id


class Candidate(NamedTuple):
    entity: int
    prior: float  # eq. 2


class Edges(NamedTuple):
    """One entity's edges in both directions, in order of neighbour."""

    neighbours: NDArray[np.int32]
    predicates: NDArray[np.int32]
    outgoing: NDArray[np.bool_]  # whether the entity is the triple's subject


class Statement(msgspec.Struct, frozen=True, order=True):
    """A relation that the news states, between two names."""

    subject: str
    predicate: str
    object: str


class StatedFacts(msgspec.Struct, frozen=True):
    """What the stream adds to a graph. It goes by names, so it holds for any graph imported later."""

    names: dict[str, EntityKind] = {}
    aliases: dict[str, str] = {}  # short form to full name
    statements: tuple[Statement, ...] = ()
    stock_sentences: tuple[str, ...] = ()


class KnowledgeGraph:
    """A mapped graph file, with the stream's stated facts laid over it. Entities are numbered from 0."""

    def __init__(self, arrays: Arrays, stated: StatedFacts | None = None) -> None:
        self.arrays = arrays
        self._forms = KeyIndex(arrays["form_keys"])
        self._stored = len(arrays["kinds"])
        summary = msgspec.msgpack.decode(arrays["summary"].data, type=GraphSummary)
        self.sources = summary.sources
        self._stated_entities: list[tuple[str, EntityKind | None]] = []
        self._stated_forms: dict[str, int] = {}
        self._stated_edges: dict[int, list[tuple[int, int, bool]]] = {}
        stated = stated or StatedFacts()
        counts = Counter(summary.predicates)
        counts.update(statement.predicate for statement in stated.statements)
        self.predicate_names = list(counts)
        self.predicate_counts = np.array(list(counts.values()), np.int64)
        self.edge_count = counts.total()
        self.predicate_weights = np.log(self.edge_count / self.predicate_counts)  # eq. 5
        self._lay_over(stated)

    @classmethod
    def open(cls, path: Path) -> "KnowledgeGraph":
        return cls(map_arrays(path, GRAPH_FORMAT, "Run `shimai graph import` again, or delete the file."))

    def with_stated(self, stated: StatedFacts) -> "KnowledgeGraph":
        return KnowledgeGraph(self.arrays, stated)

    def __len__(self) -> int:
        return self._stored + len(self._stated_entities)

    def candidates(self, term: str) -> list[Candidate]:
        """The entities that a word, term or phrase of the text stage may name, likeliest first."""
        form = surface_form(term)
        return self._bearers(form) or ([] if (stems := stemmed_form(form)) == form else self._bearers(stems))

    def label(self, entity: int) -> str:
        if entity >= self._stored:
            return self._stated_entities[entity - self._stored][0]
        return self._text("label", entity)

    def abstract(self, entity: int) -> str:
        return self._text("abstract", entity) if entity < self._stored else ""

    def kind(self, entity: int) -> EntityKind | None:
        if entity >= self._stored:
            return self._stated_entities[entity - self._stored][1]
        return KINDS[int(self.arrays["kinds"][entity])]

    def edges(self, entity: int) -> Edges:
        """Views into the mapped adjacency arrays, unless the stream has added to them."""
        arrays = self.arrays
        span = slice(*arrays["edge_starts"][entity : entity + 2]) if entity < self._stored else slice(0)
        stored = Edges(arrays["neighbours"][span], arrays["predicates"][span], arrays["outgoing"][span])
        if entity not in self._stated_edges:
            return stored
        added = np.array(self._stated_edges[entity], np.int32).T
        places = np.searchsorted(stored.neighbours, added[0])
        return Edges(*(np.insert(column, places, new) for column, new in zip(stored, added, strict=True)))

    def counts(self) -> dict[str, int]:
        return {
            "entities": len(self),
            "edges": self.edge_count,
            "predicates": len(self.predicate_names),
            "surface_forms": len(self._forms) + len(self._stated_forms),
            "abstracts": int(np.count_nonzero(np.diff(self.arrays["abstract_starts"]))),
        }

    def _bearers(self, form: str) -> list[Candidate]:
        if rows := self._forms.rows(form):
            entities, priors = self.arrays["form_entities"], self.arrays["form_priors"]
            return [Candidate(entities.item(row), priors.item(row)) for row in rows]
        return [Candidate(self._stated_forms[form], 1.0)] if form in self._stated_forms else []

    def _text(self, table: str, row: int) -> str:
        starts = self.arrays[f"{table}_starts"]
        return self.arrays[f"{table}_text"][starts[row] : starts[row + 1]].tobytes().decode()

    def _lay_over(self, stated: StatedFacts) -> None:
        def add_forms(name: str, entity: int) -> None:
            for form in (surface_form(name), stemmed_form(name)):
                self._stated_forms.setdefault(form, entity)

        @cache
        def entity_named(name: str) -> int:
            if known := self.candidates(name):
                return known[0].entity
            add_forms(name, len(self))
            self._stated_entities.append((name, stated.names.get(name)))
            return len(self) - 1

        for alias, name in stated.aliases.items():
            if not self.candidates(alias):
                add_forms(alias, entity_named(name))
        for name in stated.names:
            entity_named(name)
        predicate_ids = {name: number for number, name in enumerate(self.predicate_names)}
        for statement in stated.statements:
            subject, target = entity_named(statement.subject), entity_named(statement.object)
            predicate = predicate_ids[statement.predicate]
            if subject != target:
                self._stated_edges.setdefault(subject, []).append((target, predicate, True))
                self._stated_edges.setdefault(target, []).append((subject, predicate, False))
        for edges in self._stated_edges.values():
            edges.sort()
