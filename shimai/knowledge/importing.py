"""Importing graph dumps into a data folder."""

import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.building import GraphBuilder
from shimai.knowledge.builtin import BUILTIN_SOURCE, add_builtin, join_builtin
from shimai.knowledge.formats.lines import (
    OPENERS,
    READ_ERRORS,
    CutShort,
    LineError,
    open_compressed,
    uncompressed_name,
)
from shimai.knowledge.formats.triples import read_ntriples, read_tsv, read_turtle
from shimai.knowledge.formats.wikidata import read_wikidata
from shimai.knowledge.formats.wikipedia import read_wikipedia

Reader = Callable[[BinaryIO, GraphBuilder], None]

READERS: dict[str, Reader] = {
    "nt": read_ntriples,
    "ttl": read_turtle,
    "json": read_wikidata,
    "jsonl": read_wikidata,
    "ndjson": read_wikidata,
    "tsv": read_tsv,
    "xml": read_wikipedia,
}

# Wikipedia names the parts of a dump like pages-articles1.xml-p1p41242.bz2.
_ENDING = re.compile(r"\.([a-z]+)(?:-p\d+p\d+)?$")


def import_graph(folder: DataFolder, files: Sequence[Path], report: Callable[[str], object]) -> None:
    """Replace the folder's graph with `files` and the built-in entities. On any failure the old one stays."""
    readers = [_reader_for(file) for file in files]
    try:
        with _scratch(folder) as scratch, closing(GraphBuilder(scratch)) as builder:
            add_builtin(builder)
            for file, reader in zip(files, readers, strict=True):
                report(f"Reading {file}")
                _read(file, reader, builder, report)
            join_builtin(builder)
            report("Sorting and writing the graph")
            builder.write(scratch / folder.graph.name, [BUILTIN_SOURCE, *(file.name for file in files)])
            (scratch / folder.graph.name).replace(folder.graph)
    except Timeout as error:
        raise ShimaiError(f"Another graph import is running in {folder.root}.") from error
    except (OSError, sqlite3.OperationalError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from error
        raise ShimaiError(f"Cannot write the graph in {folder.knowledge}: {error}") from error


def _reader_for(file: Path) -> Reader:
    if not file.exists() or file.is_dir():
        raise ShimaiError(f"{file} is not a file.")
    ending = _ENDING.search(uncompressed_name(file))
    if not ending or ending[1] not in READERS:
        raise ShimaiError(
            f"Cannot tell the format of {file}. Its name must end in .{', .'.join(READERS)}, "
            f"and then in {', '.join(OPENERS)} if it is compressed."
        )
    return READERS[ending[1]]


def _read(file: Path, reader: Reader, builder: GraphBuilder, report: Callable[[str], object]) -> None:
    facts_before = builder.facts
    try:
        with open_compressed(file) as stream:
            reader(stream, builder)
    except CutShort as error:
        report(f"{file}, {error}. All before it is imported.")
    except LineError as error:
        raise ShimaiError(f"{file}, {error}") from error
    except (*READ_ERRORS, ShimaiError) as error:
        raise ShimaiError(f"Cannot read {file}: {error}") from error
    if builder.facts == facts_before:
        raise ShimaiError(f"{file} has no relations, and no Chinese or English labels or abstracts.")


@contextmanager
def _scratch(folder: DataFolder) -> Iterator[Path]:
    """One import at a time has this folder, and first clears what a killed one left in it."""
    scratch = folder.knowledge / ".import"
    folder.knowledge.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.knowledge / "import.lock", timeout=0):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch)
