"""Reading a dump: unpacked as its name says, in lines of bounded length, with faults at their line."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from shimai.text.normalise import without_invisibles

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# What reading a missing, damaged or cut file raises.
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)

LONGEST_LINE = 32 << 20  # bytes; Wikidata's largest entities are a few megabytes


def open_compressed(file: Path) -> BinaryIO:
    return cast(BinaryIO, OPENERS.get(file.suffix.lower(), open)(file, "rb"))


def uncompressed_name(file: Path) -> str:
    return (file.stem if file.suffix.lower() in OPENERS else file.name).lower()


class LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {without_invisibles(cause)}")


class CutShort(LineError):
    """The file ends in the middle of a record, and all before it is good."""


def numbered_lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), b""), 1):
        if len(line) > LONGEST_LINE:
            raise LineError(
                number, f"it is longer than {LONGEST_LINE >> 20} MiB; each record needs its own line"
            )
        yield number, line
