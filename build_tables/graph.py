"""The built-in graph's file, from the gazetteer that is in shimai/tables."""

import tempfile
from contextlib import closing
from pathlib import Path

from shimai.knowledge.building import GraphBuilder
from shimai.knowledge.builtin import BUILTIN_SOURCE, add_builtin


def graph_file() -> bytes:
    with tempfile.TemporaryDirectory() as scratch, closing(GraphBuilder(Path(scratch))) as builder:
        add_builtin(builder)
        builder.write(path := Path(scratch, "graph"), [BUILTIN_SOURCE])
        return path.read_bytes()
