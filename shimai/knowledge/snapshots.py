"""Immutable, numbered records of what has been learned from the stream."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from shimai.folder import DataFolder
from shimai.knowledge.arrayfile import Arrays, map_arrays, pack_record, write_arrays
from shimai.knowledge.graph import StatedFacts
from shimai.knowledge.keys import KeyIndex, keys_of
from shimai.knowledge.vectors import WordVectors
from shimai.text.document import Language

SNAPSHOT_FORMAT = "snapshot 1"

# Enough that a worker which was told a number still finds its file after the next ones are written.
SNAPSHOTS_KEPT = 4

# Older counts are scaled down to this many documents, so that frequencies follow the news.
REMEMBERED_DOCUMENTS = 10_000

LANGUAGES: tuple[Language, ...] = get_args(Language)


class Snapshot:
    def __init__(self, arrays: Arrays) -> None:
        """`term_counts` has a column of document counts for each language; `documents` has their totals."""
        self.arrays = arrays
        self._terms = KeyIndex(arrays["term_keys"])
        self._documents: list[int] = arrays["documents"].tolist()
        self.document_count = sum(self._documents)
        self.stated = msgspec.msgpack.decode(arrays["stated"].data, type=StatedFacts)
        self.vectors = WordVectors(arrays) if "vectors" in arrays else None

    @classmethod
    def empty(cls) -> "Snapshot":
        return cls(
            {
                "term_keys": np.zeros(0, np.int64),
                "term_counts": np.zeros((0, len(LANGUAGES)), np.int32),
                "documents": np.zeros(len(LANGUAGES), np.int32),
                "stated": pack_record(StatedFacts()),
            }
        )

    def updated(
        self,
        documents: Counter[Language],
        frequencies: Mapping[Language, Counter[str]],
        stated: StatedFacts,
        vectors: WordVectors | None,
    ) -> "Snapshot":
        """The next snapshot. Counts are added to the old ones; facts, and vectors if given, replace them."""
        share = min(1, REMEMBERED_DOCUMENTS / max(self.document_count, 1))
        old_counts = (self.arrays["term_counts"] * share).astype(np.int32)
        remembered = old_counts.any(axis=1)
        old_keys = self.arrays["term_keys"][remembered]
        new_keys = {language: keys_of(terms) for language, terms in frequencies.items()}
        keys = np.unique(np.concatenate([old_keys, *new_keys.values()]))
        counts = np.zeros((len(keys), len(LANGUAGES)), np.int32)
        counts[np.searchsorted(keys, old_keys)] = old_counts[remembered]
        for language, terms in frequencies.items():
            rows = np.searchsorted(keys, new_keys[language])
            counts[rows, LANGUAGES.index(language)] += np.fromiter(terms.values(), np.int32)
        totals = self.arrays["documents"] * share + [documents[language] for language in LANGUAGES]
        arrays = {"term_keys": keys, "term_counts": counts, "documents": totals.astype(np.int32)}
        return Snapshot(
            {**self.arrays, **arrays, "stated": pack_record(stated), **(vectors.arrays if vectors else {})}
        )

    def frequencies(self, terms: Sequence[str], keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """How many documents have each term, and out of how many; as two rows. `keys` are the terms' own.

        Both are for the language that uses it most, so that a minority language's words do not all seem rare.
        """
        english, chinese = (self._documents[LANGUAGES.index(language)] for language in ("en", "zh"))
        both = np.where(np.fromiter(map(str.isascii, terms), np.bool_), english, chinese)
        found, rows = self._terms.find(keys)
        both[found] = (self.arrays["term_counts"][rows].astype(np.int64) << 32 | self._documents).max(axis=1)
        return np.array([both >> 32, both & 0xFFFFFFFF])


def latest_snapshot(folder: DataFolder, before: float = math.inf) -> int:
    """The newest snapshot's number, or 0."""
    return max((number for number in _numbers(folder) if number < before), default=0)


def open_snapshot(folder: DataFolder, number: int) -> Snapshot:
    """Raises FileNotFoundError for one that has been cleaned up or was never written."""
    return Snapshot(
        map_arrays(_path(folder, number), SNAPSHOT_FORMAT, "Delete it; it will be learned again.")
    )


def save_snapshot(folder: DataFolder, number: int, snapshot: Snapshot) -> None:
    write_arrays(_path(folder, number), SNAPSHOT_FORMAT, snapshot.arrays)
    for old in _numbers(folder)[:-SNAPSHOTS_KEPT]:
        _path(folder, old).unlink(missing_ok=True)


def _numbers(folder: DataFolder) -> list[int]:
    return sorted(int(path.stem) for path in folder.snapshots.glob("*.bin") if path.stem.isdecimal())


def _path(folder: DataFolder, number: int) -> Path:
    return folder.snapshots / f"{number:06}.bin"
