"""All that analysis knows beyond the article in hand."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from shimai.folder import DataFolder
from shimai.knowledge.aliases import Aliases
from shimai.knowledge.builtin import builtin_graph
from shimai.knowledge.graph import KnowledgeGraph
from shimai.knowledge.names import known_names
from shimai.knowledge.prior import prior_idf
from shimai.knowledge.snapshots import Snapshot, latest_snapshot, open_snapshot
from shimai.knowledge.vectors import WordVectors, user_vectors
from shimai.text.document import EntityKind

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
        self.prior_idf = prior_idf()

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

    def idf(self, term: str, stream_share: float = 1.0) -> float:
        """The prior, blended with the stream's own IDF, whose part grows towards `stream_share`."""
        if not self.snapshot.document_count:
            return self.prior_idf(term)
        count, documents = self.snapshot.frequency(term)
        trust = stream_share * documents / (documents + PRIOR_DOCUMENTS)
        return trust * math.log((documents + 1) / (count + 0.5)) + (1 - trust) * self.prior_idf(term)


def load_knowledge(folder: DataFolder | None, snapshot: int | None = None) -> Knowledge:
    """The folder's knowledge as of a snapshot: None for the latest, 0 for none."""
    if folder is None:
        return Knowledge(builtin_graph())
    number = latest_snapshot(folder) if snapshot is None else snapshot
    graph = KnowledgeGraph.open(folder.graph) if folder.graph.exists() else builtin_graph()
    return Knowledge(graph, open_snapshot(folder, number) if number else None, user_vectors(folder))
