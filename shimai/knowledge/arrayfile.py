"""Named arrays in one file, which any number of processes map into memory.

The layout is a magic word, the arrays (each aligned), a JSON table of contents, and that table's length.
numpy's npz cannot be mapped: reading word vectors from it costs over 5% of a run (`benchmarks.libraries`).
"""

import math
import mmap
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray

from shimai.errors import ShimaiError

MAGIC = b"SHIMAI\r\n"
ALIGNMENT = 64  # a cache line
LENGTH_BYTES = 8

Arrays = Mapping[str, NDArray[Any]]


class Placement(msgspec.Struct, frozen=True):
    offset: int
    dtype: str
    shape: tuple[int, ...]


class Contents(msgspec.Struct, frozen=True):
    format: str
    arrays: dict[str, Placement]


class ArrayWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.placements: dict[str, Placement] = {}

    def add(self, name: str, array: NDArray[Any]) -> None:
        self.add_chunks(name, array.dtype, [np.ascontiguousarray(array).tobytes()], array.shape[1:])

    def add_chunks(
        self, name: str, dtype: DTypeLike, chunks: Iterable[bytes], row: tuple[int, ...] = ()
    ) -> None:
        """Write an array that need not fit in memory. `row` is its shape after the first axis."""
        self._file.write(bytes(-self._file.tell() % ALIGNMENT))
        offset = self._file.tell()
        self._file.writelines(chunks)
        row_bytes = np.dtype(dtype).itemsize * math.prod(row)
        rows = (self._file.tell() - offset) // max(row_bytes, 1)
        self.placements[name] = Placement(offset, np.dtype(dtype).str, (rows, *row))


@contextmanager
def writing(path: Path, file_format: str) -> Iterator[ArrayWriter]:
    """The file appears at `path` whole or not at all. Those who have the old one mapped keep reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        partial = Path(scratch, path.name)
        with partial.open("wb") as file:
            file.write(MAGIC)
            writer = ArrayWriter(file)
            yield writer
            contents = msgspec.json.encode(Contents(file_format, writer.placements))
            file.write(contents + len(contents).to_bytes(LENGTH_BYTES, "little"))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


def write_arrays(path: Path, file_format: str, arrays: Arrays) -> None:
    with writing(path, file_format) as writer:
        for name, array in arrays.items():
            writer.add(name, array)


def map_arrays(path: Path, file_format: str, remedy: str) -> Arrays:
    """Read-only views of the file's arrays. `remedy` tells the user what to do about a file of no use."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        found_format, arrays = view_arrays(memoryview(mapped))
    except (ValueError, msgspec.DecodeError) as error:
        raise ShimaiError(f"{path} is damaged or cut short. {remedy}") from error
    if found_format != file_format:
        raise ShimaiError(f"{path} is in the format {found_format!r}, not {file_format!r}. {remedy}")
    return arrays


def view_arrays(file: memoryview) -> tuple[str, Arrays]:
    """The format and the arrays of a file that is in memory."""
    length = int.from_bytes(file[-LENGTH_BYTES:], "little")
    contents = msgspec.json.decode(file[-LENGTH_BYTES - length : -LENGTH_BYTES], type=Contents)
    return contents.format, {
        name: np.frombuffer(file, at.dtype, math.prod(at.shape), at.offset).reshape(at.shape)
        for name, at in contents.arrays.items()
    }


def pack_record(record: object) -> NDArray[np.uint8]:
    """A small record, as an array to store beside the large ones."""
    return np.frombuffer(msgspec.msgpack.encode(record), np.uint8)
