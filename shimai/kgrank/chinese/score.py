"""A phrase's score: the odds, by the fitted network, that an editor would tag the article with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from math import exp
from pathlib import Path

import msgspec
import numpy as np

from shimai.analysis import LEADING
from shimai.kgrank.chinese.phrase_evidence import NAMES
from shimai.kgrank.keyterms import Floats
from shimai.kgrank.top_phrases import Selected
from shimai.networks import Layers, Matrix, Network

SHIPPED = Path(__file__).with_name("weights.json")

# Not fitted. The labels are all in one habit, and other editors keep closer to the headline's own words.
ECHOED, HEADLINE_WORD = 1.5, 2.5
# Among the leading phrases, the headline's come first, and its single words foremost.
LEAD_FACTOR = 10.0
# With more rows at once, BLAS wakes threads that only spin.
BLOCK = 24

_ECHOED, _SPELT, _TOKENS = map(NAMES.index, ("headline and body", "headline spells it", "form tokens"))


@cache
def shipped_network() -> Network:
    return Network(msgspec.json.decode(SHIPPED.read_bytes(), type=Layers), NAMES)


def odds_of(network: Network, rows: Matrix, starts: Sequence[int] = (0,)) -> Floats:
    """Articles begin at the `starts`. Each is multiplied apart, as BLAS rounds a row by where it stands."""
    prior = ECHOED ** rows[:, _ECHOED] * HEADLINE_WORD ** (rows[:, _SPELT] * (rows[:, _TOKENS] == 1))
    log_odds = np.empty(len(rows))
    for start, end in pairwise([*starts, len(rows)]):
        padded = np.zeros(((end - start) // BLOCK * BLOCK + BLOCK, len(NAMES)), np.float32, order="F")
        padded[: end - start] = rows[start:end]
        log_odds[start:end] = network.log_odds(padded.reshape(-1, BLOCK, len(NAMES))).ravel()[: end - start]
    return np.asarray(np.exp(log_odds) * prior)


def headline_first(ordered: Iterator[Selected], rows: Matrix) -> Iterator[Selected]:
    leading = list(islice(ordered, LEADING))
    for phrase in leading:
        phrase.score *= LEAD_FACTOR ** (rows.item(phrase.row, _SPELT) * (1 + phrase.is_word))
    return chain(sorted(leading, key=lambda phrase: -phrase.score), ordered)


def parts_of(network: Network, rows: Matrix, row: int, score: float) -> dict[str, float]:
    """Factors against the article's mean candidate. What they leave of the score is its `base`."""
    sums: defaultdict[str, float] = defaultdict(float)
    shares = network.slopes(rows[row]) * (rows[row] - rows.mean(axis=0))
    for name, share in zip(NAMES, shares.tolist(), strict=True):
        sums[name.partition(" ")[0]] += share
    parts = {name: exp(total) for name, total in sums.items()}
    parts["headline"] *= score / exp(network.log_odds(rows[row : row + 1]).item())
    return {"base": score / float(np.prod(list(parts.values()))), **parts}
