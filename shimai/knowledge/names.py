"""The names that the text stage is told of, beyond its own gazetteer."""

from collections.abc import Iterator, Mapping

from shimai.knowledge.graph import KINDS, KnowledgeGraph
from shimai.knowledge.keys import KeyIndex
from shimai.text.document import EntityKind, ManyNames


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
