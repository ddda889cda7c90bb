"""A MinHash of an article's body: two reprints agree on most of its slots."""

from collections.abc import Sequence

import numpy as np

SLOTS = 32
SHINGLE_CHARACTERS = 5
# Under this, unrelated notices of one template look alike.
SHORTEST_BODY = 40
_EMPTY = np.iinfo(np.uint32).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(bodies: Sequence[str]) -> list[bytes]:
    """One-permutation hashing: each shingle falls in one slot, which keeps its least hash."""
    padded = "".join([*bodies, " " * (SHINGLE_CHARACTERS - 1)])
    characters = np.frombuffer(padded.encode("utf-32-le"), "<u4").astype(np.uint64)
    sizes = np.array(list(map(len, bodies)), np.intp)
    hashes = np.zeros(sizes.sum(), np.uint64)
    for offset in range(SHINGLE_CHARACTERS):
        hashes ^= characters[offset : offset + len(hashes)]
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    values = (hashes >> np.uint64(32)).astype(np.uint32)
    unfinished = (sizes.cumsum()[:, None] - np.arange(1, SHINGLE_CHARACTERS))[sizes >= SHORTEST_BODY]
    values[unfinished] = _EMPTY
    slots = np.full(len(bodies) * SLOTS, _EMPTY, "<u4")
    firsts = np.arange(0, len(slots), SLOTS).repeat(sizes)
    np.minimum.at(slots, firsts + (hashes & np.uint64(SLOTS - 1)).astype(np.intp), values)
    rows = zip(slots.reshape(-1, SLOTS), sizes.tolist(), strict=True)
    return [row.tobytes() if size >= SHORTEST_BODY else b"" for row, size in rows]


def resemblance(one: bytes, other: bytes) -> float:
    """An estimate of the share of shingles that two bodies have in common."""
    ours, theirs = np.frombuffer(one, "<u4"), np.frombuffer(other, "<u4")
    filled = (ours != _EMPTY) | (theirs != _EMPTY)
    return float((ours == theirs)[filled].mean())
