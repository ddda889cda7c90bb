import tempfile
from contextlib import closing
from pathlib import Path

from shimai.knowledge.building import GraphBuilder
from shimai.knowledge.graph import KnowledgeGraph


def small_graph(triples=(), anchors=(), abstracts=None):
    """A graph from (subject, predicate, object) and (text, entity, links); with neither, an empty one."""
    with tempfile.TemporaryDirectory() as scratch, closing(GraphBuilder(Path(scratch))) as builder:
        for triple in triples:
            builder.relate(*triple)
        for text, entity, count in anchors:
            builder.anchor(entity, text, count)
        for entity, text in (abstracts or {}).items():
            builder.describe(entity, text)
        builder.write(Path(scratch, "graph.bin"))
        return KnowledgeGraph.open(Path(scratch, "graph.bin"))
