"""Telling a reprint from a new report, by a MinHash of the body on which reprints mostly agree."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from shimai.analysis import Analysis
from shimai.events.features import OPENING_SENTENCES

SLOTS = 32
SHINGLE_CHARACTERS = 5
# Under this, unrelated notices of one template look alike.
SHORTEST_BODY = 40
_EMPTY = np.iinfo(np.uint32).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)

# Sites trim a wire story and add footers, so a reprint is seldom exact.
REPRINT_RESEMBLANCE = 0.6
# Eight bands of three slots find nine in ten pairs at 0.65, and nearly all above 0.8.
BANDS, BAND_BYTES = 8, 12

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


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


def bands_of(fingerprint: bytes) -> list[int]:
    """Bodies that share a band are worth comparing."""
    starts = range(0, BANDS * BAND_BYTES, BAND_BYTES) if fingerprint else ()
    return [start << 32 | crc32(fingerprint[start : start + BAND_BYTES]) for start in starts]


def is_reprint(one: Analysis, other: Analysis) -> bool:
    """Notices made from one template resemble each other too, but each has names or figures of its own."""
    return (
        resemblance(one.fingerprint, other.fingerprint) >= REPRINT_RESEMBLANCE
        and not (_has_own_names(one, other) and _has_own_names(other, one))
        and not (_has_own_figures(one, other) and _has_own_figures(other, one))
    )


def _has_own_names(one: Analysis, other: Analysis) -> bool:
    opening = {element.name for element in one.elements if element.first_sentence < OPENING_SENTENCES}
    return not opening <= {element.name for element in other.elements}


def _has_own_figures(one: Analysis, other: Analysis) -> bool:
    return not set(_NUMBER.findall(one.lead)) <= set(_NUMBER.findall(other.lead))
