"""All that analysis knows beyond the article in hand."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from shimai.folder import DataFolder
from shimai.knowledge.aliases import Aliases
from shimai.knowledge.builtin import builtin_graph
from shimai.knowledge.graph import KINDS, KnowledgeGraph
from shimai.knowledge.keys import KeyIndex, keys_of
from shimai.knowledge.prior import prior_idf
from shimai.knowledge.snapshots import Snapshot, latest_snapshot, open_snapshot
from shimai.knowledge.vectors import WordVectors, user_vectors
from shimai.text.document import EntityKind, ManyNames

if TYPE_CHECKING:
    from shimai.text.reader import TextReader

# The stream's own IDF counts for as much as the prior once it has this many documents.
PRIOR_DOCUMENTS = 200


class Knowledge:
    def __init__(
        self, graph: KnowledgeGraph, snapshot: Snapshot | None = None, vectors: WordVectors | None = None
    ) -> None:
        """`vectors` are used in place of the snapshot's."""
        self.snapshot = snapshot or Snapshot.empty()
        self.graph = graph.with_stated(self.snapshot.stated)
        self.vectors = vectors or self.snapshot.vectors
        self._user_vectors = vectors
        self.names: Mapping[str, EntityKind] = known_names(self.snapshot.stated.names, graph)

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.graph, self.snapshot.stated)

    def reader(self, dictionary: Path | None, *, searchable: bool = False) -> "TextReader":
        from shimai.text.reader import TextReader  # slow to load, and looking at a graph does without it

        stock = self.snapshot.stated.stock_sentences
        return TextReader(dictionary, self.names, stock_sentences=stock, searchable=searchable)

    def with_snapshot(self, snapshot: Snapshot) -> "Knowledge":
        """The same graph and user's vectors, with other learning."""
        return Knowledge(self.graph, snapshot, self._user_vectors)

    def idf(self, terms: Sequence[str], stream_share: float = 1.0) -> NDArray[np.float64]:
        """The prior, blended with the stream's own IDF, whose part grows towards `stream_share`."""
        keys = keys_of(terms)
        counts, documents = self.snapshot.frequencies(terms, keys)
        trust = stream_share * documents / (documents + PRIOR_DOCUMENTS)
        own = np.log((documents + 1) / (counts + 0.5))
        return np.asarray(trust * own + (1 - trust) * prior_idf().of_keys(keys))


def load_knowledge(folder: DataFolder | None, snapshot: int | None = None) -> Knowledge:
    """The folder's knowledge as of a snapshot: None for the latest, 0 for none."""
    if folder is None:
        return Knowledge(builtin_graph())
    number = latest_snapshot(folder) if snapshot is None else snapshot
    graph = KnowledgeGraph.open(folder.graph) if folder.graph.exists() else builtin_graph()
    return Knowledge(graph, open_snapshot(folder, number) if number else None, user_vectors(folder))


def known_names(learned: Mapping[str, EntityKind], graph: KnowledgeGraph) -> Mapping[str, EntityKind]:
    return Names(learned, graph) if len(graph.arrays["name_keys"]) else learned


class Names(ManyNames):
    """Learned names, and imported labels of known kind. The labels stay in the mapped file."""

    def __init__(self, learned: Mapping[str, EntityKind], graph: KnowledgeGraph) -> None:
        self._arrays = graph.arrays
        self._imported = KeyIndex(graph.arrays["name_keys"])
        self.learned = {name: kind for name, kind in learned.items() if self._imported.row(name) < 0}

    def __getitem__(self, name: str) -> EntityKind:
        row = self._imported.row(name)
        kind = KINDS[int(self._arrays["name_kinds"][row])] if row >= 0 else None
        return kind or self.learned[name]

    def __iter__(self) -> Iterator[str]:
        yield from self.learned
        yield from self._arrays["name_lines"].tobytes().decode().split("\n")[:-1]

    def __len__(self) -> int:
        return len(self.learned) + len(self._imported)
