"""What has been added to a file, or to the files of a folder, since they were last read.

JSON Lines are read on from an offset. Other formats are read from the start, past what was taken before.

A half-written record waits, and after five minutes without a write the file's end is read as it is. A file
that is written anew is read from its start. Links, hidden files and the data folder are not read.
"""

import asyncio
import io
import json
import os
import re
import stat
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from agents.following.positions import PollError, Position, Taken, mark_of, remembering
from agents.sources import BATCH_BYTES, BATCH_RECORDS, in_batches
from shimai.articles import RawRecord, Reject
from streams.decoding import BLOCK_BYTES, ByteSource, encoding_of
from streams.fields import FieldMap
from streams.files import ReadOptions, files_under
from streams.formats import EMPTY, StreamReader
from streams.limits import MAX_RECORD_CHARS
from streams.values import storable

# A writer's buffer may hold back the rest of a line for minutes. After this long, a file counts as whole.
QUIET_SECONDS = 300
# So much of a file's start, and of what lies before the offset, tells it from one that took its place.
_MARKED_BYTES = 1024
# In place of a file's name: a position whose stamp says when the following began.
_BEGINNING = "/"
_PACKED = r"(?:\.(?:gz|xz|bz2))?"
_ROTATED = [
    re.compile(rf"(.+?)[._-](?:\d[\d._T-]*|old|bak)(){_PACKED}"),
    re.compile(rf"(.+?)(?:\.\d+|[._-]\d{{4}}-?\d\d-?\d\d[\d._T-]*)(\.[a-z]+){_PACKED}"),
]
_JSON_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{[^\n]*\}[ \t\r,]*(?:\n|\Z)")
_NO_TABLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[\[{<]|BZh9|%PDF|[^\0]*+\0")
# A quote at the start of a cell opens it, and a line break within it ends no row.
_WHOLE_ROWS = re.compile(rb'(?:(?:(?<![^\n,\t;|])"(?:[^"]++|"")*+"|[^"\n]++|(?<=[^\n,\t;|])")*+\n)*+')

Record = RawRecord | Reject


class FollowedPath:
    def __init__(self, path: Path, options: ReadOptions, data_folder: Path) -> None:
        self._path, self._options, self._data_folder = path, options, data_folder.resolve()
        self.seconds_spent = 0.0  # on the last poll

    async def poll(self, positions: Mapping[str, Position]) -> AsyncIterator[Taken]:
        self.seconds_spent, changes = 0, self._changes(dict(positions))
        while True:
            started = time.monotonic()
            try:
                taken = await asyncio.to_thread(next, changes, None)
            finally:
                self.seconds_spent += time.monotonic() - started
            if not taken:
                return
            yield taken

    def _changes(self, before: dict[str, Position]) -> Iterator[Taken]:
        """A file that cannot be read is named once the others have been."""
        if not (beginning := before.pop(_BEGINNING, None)):
            began = self._path.stat().st_mtime_ns if os.path.isfile(self._path) else time.time_ns()  # noqa: PTH113
            beginning = Position(stamp=(0, began))
            yield Taken([], _BEGINNING, beginning)
        is_folder, files = self._files(since=beginning.stamp[1])
        by_inode, errors = {each.inode: each for each in before.values()}, []
        for part, (path, found) in files.items():
            position, name = before.get(part), storable(str(path if is_folder else self._path))
            if not stat.S_ISREG(found.st_mode):
                errors.append(PollError("unreadable", f"{name} is a link, a pipe or a closed folder"))
                continue
            if not position or _has_news(position, found):
                # It may be an earlier file under a new name, or a copy of one that was then emptied.
                earlier = [
                    by_inode.get(found.st_ino),
                    position,
                    *map(before.get, _names_before_rotation(part)),
                ]
                try:
                    for records, position in self._read(path, found, name, list(filter(None, earlier))):
                        yield Taken(records, part, position)
                except OSError as error:
                    errors.append(file_error(name, error))
            if position and position.trouble:
                errors.append(PollError("unreadable", f"{name}: {position.trouble}"))
        for part in before.keys() - files.keys():
            yield Taken([], part, None)
        if not is_folder and self._path.name not in files:
            errors.append(file_error(str(self._path), FileNotFoundError()))
        if errors:
            raise errors[0]

    def _files(self, since: int) -> tuple[bool, dict[str, tuple[Path, os.stat_result]]]:
        """Whether it is a folder; and its files or, of a file, those rotated `since`. The oldest is first."""
        try:
            root = self._path if (is_folder := self._path.is_dir()) else self._path.parent
            if is_folder:
                paths = files_under(root, lambda folder: folder.resolve() != self._data_folder)
            else:
                names = (each for each in os.listdir(root) if each.startswith(self._path.stem))  # noqa: PTH208
                paths = [root / each for each in names if self._path.name in _names_before_rotation(each)]
        except OSError as error:
            raise file_error(str(self._path), error) from None
        files = []
        for path in paths if is_folder else [*paths, self._path]:
            try:
                # Whoever can write to a folder must not be able to have a file outside it read.
                found = path.stat(follow_symlinks=path == self._path)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise file_error(str(path), error) from None
            if is_folder or path == self._path or found.st_mtime_ns >= since:
                part = os.fsencode(path.relative_to(root)).decode(errors="backslashreplace")
                files.append((part, (path, found)))
        return is_folder, dict(sorted(files, key=lambda each: each[1][1].st_mtime_ns))

    def _read(
        self, path: Path, found: os.stat_result, name: str, earlier: Sequence[Position]
    ) -> Iterator[tuple[Sequence[Record], Position]]:
        with path.open("rb") as file:
            if not os.path.samestat(os.fstat(file.fileno()), found):
                return  # it was replaced just now
            reading = _Reading(file, found, name, self._options)
            yield from reading.lines(earlier) if reading.first_line else reading.records(earlier)


class _Reading:
    """One open file. Both ways to read it yield batches, each with the position behind it."""

    def __init__(
        self, file: io.BufferedReader, found: os.stat_result, name: str, options: ReadOptions
    ) -> None:
        self._file, self._name, self._options = file, name, options
        self._inode, self._stamp = found.st_ino, (found.st_size, found.st_mtime_ns)
        self._is_quiet = _is_quiet(found)
        self._start = file.read(BLOCK_BYTES)
        self._is_unfinished, self._trouble = False, ""
        line = _JSON_LINE.match(self._start)
        self.first_line = line[0] if line and line.end() < BLOCK_BYTES else b""

    def lines(self, earlier: Sequence[Position]) -> Iterator[tuple[Sequence[Record], Position]]:
        held = (each for each in earlier if each.offset and each.mark == self._mark(each.offset))
        at = max(held, key=lambda each: each.offset, default=Position())
        at = Position(inode=self._inode, offset=at.offset, count=at.count, mark=at.mark)
        encoding = self._options.encoding or encoding_of(self._start[: self._start.rfind(b"\n") + 1 or None])
        read = partial(self._reader(encoding).read_lines, self.first_line)
        while True:
            self._file.seek(at.offset)
            lines, rest = self._next_lines(encoding)
            if not lines:
                break
            offset, count = at.offset + len(lines), at.count + lines.count(b"\n")
            moved = Position(inode=self._inode, offset=offset, count=count, mark=self._mark(offset))
            yield list(read(lines, at.count + 1)), moved
            at = moved
        # The offset stays before a broken last line, so it is read whole if it is ever finished.
        refused = list(read(rest, at.count + 1)) if self._is_quiet else []
        yield refused, replace(at, stamp=self._stamp, is_unfinished=bool(rest) and not self._is_quiet)

    def _next_lines(self, encoding: str) -> tuple[bytes, bytes]:
        """A batch of whole lines, and the half-written one if it comes next."""
        lines = bytearray()
        for line in islice(iter(partial(self._file.readline, MAX_RECORD_CHARS), b""), BATCH_RECORDS):
            if not (line.endswith(b"\n") or len(line) == MAX_RECORD_CHARS or _is_object(line, encoding)):
                return bytes(lines), line
            lines += line
            if len(lines) >= BATCH_BYTES:
                break
        return bytes(lines), b""

    def _mark(self, offset: int) -> str:
        size = min(offset, _MARKED_BYTES)
        self._file.seek(0)
        head = self._file.read(size)
        self._file.seek(offset - size)
        return mark_of(head, self._file.read(size))

    def records(self, earlier: Sequence[Position]) -> Iterator[tuple[Sequence[Record], Position]]:
        old = next((each for each in earlier if each.seen), Position())
        at, records, mark = replace(old, inode=self._inode, stamp=(-1, 0)), self._finished_records(), ""
        for record in islice(records, old.count):
            mark = mark_of(mark.encode(), _mark(record).encode())
        if mark != old.mark:  # it was rewritten
            at, records, mark = replace(at, count=0, mark=""), self._finished_records(), ""
        seen = set(old.seen.split())
        for batch in in_batches(records):
            marks = list(map(_mark, batch))
            for each in marks:
                mark = mark_of(mark.encode(), each.encode())
            at = replace(at, count=at.count + len(batch), mark=mark, seen=remembering(at.seen, marks))
            yield [record for record, each in zip(batch, marks, strict=True) if each not in seen], at
        yield [], replace(at, stamp=self._stamp, is_unfinished=self._is_unfinished, trouble=self._trouble)

    def _finished_records(self) -> Iterator[Record]:
        """Until the file is quiet, it leaves out what may only be half-written."""
        is_table, size = not _NO_TABLE.match(self._start), self._stamp[0]
        if self._is_quiet:
            end = size
        elif is_table:
            end = self._end_of_rows()
        else:
            end = size if self._unpacks_whole() else 0
        self._is_unfinished, self._trouble = end < size, ""
        held: deque[Record] = deque()  # the rejects behind the last record that could be read
        for record in self._reader(self._options.encoding).read(self._up_to(end)):
            if isinstance(record, Reject) and record.source == self._name:
                if record.reason == EMPTY:
                    continue
                self._trouble = record.reason
            held.append(record)
            while held and (isinstance(record, RawRecord) or len(held) > BATCH_RECORDS):
                yield held.popleft()
        if self._is_quiet or (is_table and not self._trouble):
            yield from held
        elif held:
            self._is_unfinished = True

    def _unpacks_whole(self) -> bool:
        source = ByteSource(self._up_to(self._stamp[0]))
        deque(source.blocks(), maxlen=0)
        return not source.damage

    def _up_to(self, end: int) -> io.BufferedIOBase:
        return io.BufferedReader(_Part(self._file, end))

    def _end_of_rows(self) -> int:
        end, rest = 0, b""
        part = self._up_to(self._stamp[0])
        while block := part.read(max(BLOCK_BYTES, len(rest))):
            rest += block
            rows = _WHOLE_ROWS.match(rest)
            size = rows.end() if rows and len(rest) < MAX_RECORD_CHARS else len(rest)
            end, rest = end + size, rest[size:]
        return end

    def _reader(self, encoding: str | None) -> StreamReader:
        return StreamReader(self._name, FieldMap(self._options.fields), encoding)


class _Part(io.RawIOBase):
    """A file's first bytes, however it grows meanwhile."""

    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, size
        file.seek(0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= size
        return size


def file_error(name: str, error: OSError) -> PollError:
    if isinstance(error, FileNotFoundError):
        return PollError("missing", f"{name} does not exist")
    message = f"{name} cannot be read: {error.strerror}"
    return PollError("denied" if isinstance(error, PermissionError) else "unreadable", message)


def _names_before_rotation(name: str) -> Iterable[str]:
    return ["".join(match.groups()) for pattern in _ROTATED if (match := pattern.fullmatch(name))]


def _has_news(position: Position, found: os.stat_result) -> bool:
    is_same = (position.inode, *position.stamp) == (found.st_ino, found.st_size, found.st_mtime_ns)
    return not is_same or (position.is_unfinished and _is_quiet(found))


def _is_quiet(found: os.stat_result) -> bool:
    return time.time() - found.st_mtime > QUIET_SECONDS


def _is_object(line: bytes, encoding: str) -> bool:
    try:
        return isinstance(json.loads(line.decode(encoding, "replace").lstrip("\ufeff"), strict=False), dict)
    except (ValueError, RecursionError):
        return False


def _mark(record: Record) -> str:
    return mark_of(record.payload, record.reason.encode() if isinstance(record, Reject) else b"")
