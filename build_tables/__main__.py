"""python -m build_tables: writes shimai/tables anew. The same inputs give the same bytes."""

import sys
from collections.abc import Iterator
from importlib.metadata import distributions

from cramjam import zstd
from msgspec import msgpack

from build_tables.inputs import BUILT_FROM, inputs_digest, pinned_versions
from shimai.tables import table_path

# Only building is slower at a high level.
COMPRESSION_LEVEL = 19


def tables() -> Iterator[tuple[str, bytes]]:
    """In this order: the Chinese names read the written tags, and the graph the written gazetteer."""
    from build_tables.graph import graph_file
    from build_tables.index import chinese_index, english_index
    from build_tables.merge import build_entries
    from build_tables.words import english_tags, pinyin_table, prior_table

    yield "tags-en", msgpack.encode(english_tags())
    yield "gazetteer", msgpack.encode(entries := build_entries())
    yield "names-zh", msgpack.encode(chinese_index(entries))
    yield "names-en", msgpack.encode(english_index(entries))
    yield "graph", graph_file()
    yield "idf", prior_table()
    yield "pinyin", msgpack.encode(pinyin_table())


def main() -> None:
    installed = {package.name.lower(): package.version for package in distributions()}
    if lacking := [f"{name} {pin}" for name, pin in pinned_versions().items() if installed.get(name) != pin]:
        sys.exit(f"This needs {', '.join(lacking)}: pip install -c constraints.txt -e '.[tables]'")
    for name, table in tables():
        size = table_path(name).write_bytes(zstd.compress(table, level=COMPRESSION_LEVEL))
        print(f"{table_path(name)}: {size:,} bytes")
    BUILT_FROM.write_text(f"{inputs_digest()}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
