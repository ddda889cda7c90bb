"""A report's raw cells: all of its row that does not depend on the stream."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from shimai.analysis import Analysis, Element
from shimai.events.columns import PART_WIDTH, Indices, Part, columns_of, pair_columns
from shimai.events.cues import cue
from shimai.events.features import OPENING_SENTENCES
from shimai.knowledge.keys import keys_of
from shimai.knowledge.prior import UNKNOWN_IDF, prior_idf
from shimai.text.normalise import normalise
from shimai.text.repeats import bare_form

CELL = np.dtype([("column", "<i4"), ("weight", "<f2"), ("general_idf", "<f2")])

T = TypeVar("T")
Words = dict[Part, Mapping[str, float]]
# These weigh 1, and the general language has nothing to say of them.
Signs = dict[Part, Collection[str]]
# Each pair of Chinese characters in them is a sign.
Texts = dict[Part, str]

# A term in the title or the lead counts as this many more mentions.
TITLE_BOOST, LEAD_BOOST = 3, 1
# An entity's weight, by where it is first named; repeats add to it, up to a point.
IN_TITLE, IN_LEAD, IN_BODY = 1.0, 0.6, 0.2
MOST_MENTIONS = 9
ACTOR_KINDS = ("person", "organisation")
MARK_KINDS = ("ordinal", "code", "date")

_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile("[A-Za-z]+")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_DATE = re.compile(r"(?<!\d)\d{1,4}[年月日时分]")
_DAY = re.compile(r"(?<!\d)0?(\d\d?日)")


def cells_of(analyses: Sequence[Analysis]) -> list[bytes]:
    """Of each."""
    if not analyses:
        return []
    words, signs, texts = zip(*map(_parts_of, analyses), strict=True)
    return list(map(b"".join, zip(_word_cells(words), _sign_cells(signs), _pair_cells(texts), strict=True)))


def _word_cells(reports: Sequence[Words]) -> list[bytes]:
    values, numbers = _values(reports), defaultdict[str, int](count().__next__)
    terms = np.fromiter(map(numbers.__getitem__, chain(*values)), np.intp)
    weights = np.fromiter(chain(*[part.values() for part in values]), np.float64)
    owners, parts = _places_of(reports, list(map(len, values)))
    weights = np.where(parts == Part.FEATURES, 1 + np.log(weights), weights)
    idfs = prior_idf().of_keys(keys_of(numbers))[terms]
    return _by_report(len(reports), owners, parts, columns_of(numbers)[terms], weights, idfs)


def _sign_cells(reports: Sequence[Signs]) -> list[bytes]:
    values = _values(reports)
    owners, parts = _places_of(reports, list(map(len, values)))
    return _by_report(len(reports), owners, parts, columns_of(chain(*values)))


def _pair_cells(reports: Sequence[Texts]) -> list[bytes]:
    texts = _values(reports)
    sources, columns = pair_columns(texts)
    owners, parts = _places_of(reports, np.bincount(sources, minlength=len(texts)))
    return _by_report(len(reports), owners, parts, columns)


def _parts_of(analysis: Analysis) -> tuple[Words, Signs, Texts]:
    """A round-up has none: it tells of many matters, so it belongs to none, and must not bridge them."""
    headline, elements = normalise(analysis.headline), analysis.elements
    if cue("many matters").search(headline):
        return {}, {}, {}
    opening = [element for element in elements if element.first_sentence < OPENING_SENTENCES]
    places, around = _places(opening)
    marks = _marks(opening)
    terms = [*analysis.title_terms, *analysis.lead_terms]
    start = f"{headline} {normalise(analysis.lead)}"
    # Two reports seldom cut a phrase alike, so the headline's words that the body repeats count as phrases.
    echoed = [term for term in analysis.title_terms if analysis.features.get(term, 0) > 1]
    words: Words = {
        Part.FEATURES: _feature_counts(analysis),
        Part.ELEMENTS: {element.name: _centrality(element) for element in elements},
        Part.TITLE: dict.fromkeys(analysis.title_terms, 1),
        Part.OPENING: dict.fromkeys(terms, 1),
        Part.ACTORS: {
            element.name: _centrality(element) for element in opening if element.kind in ACTOR_KINDS
        },
        Part.PHRASES: dict.fromkeys([*echoed, *(bare_form(each.text) for each in analysis.keyphrases)], 1),
        Part.HEADLINED: {element.name: 1 for element in opening if element.first_sentence == 0},
        Part.PLACES: places,
        Part.AROUND: around,
    }
    signs: dict[Part, Iterable[str]] = {
        # Words in letters need no second segmentation, and stand for themselves.
        Part.GRAMS: filter(str.isascii, analysis.title_terms),
        Part.OPENING_GRAMS: filter(str.isascii, terms),
        Part.NUMBERS: _FIGURE.findall(_DATE.sub(" ", start)),
        Part.DATES: _DAY.findall(start),
        Part.NAMED: [name for element in elements for name in (element.name, *element.within)],
        Part.MARKS: marks.values(),
        Part.SORTS: marks,
    }
    texts = {Part.GRAMS: headline, Part.OPENING_GRAMS: start}
    return words, {part: dict.fromkeys(each) for part, each in signs.items()}, texts


def _values(reports: Sequence[Mapping[Part, T]]) -> list[T]:
    return [part for parts in reports for part in parts.values()]


def _places_of(reports: Sequence[Mapping[Part, object]], sizes: ArrayLike) -> tuple[Indices, Indices]:
    """Each cell's report and part, from how many cells each part has."""
    owners = np.arange(len(reports)).repeat(list(map(len, reports)))
    counts = np.asarray(sizes, np.intp)
    return owners.repeat(counts), np.fromiter(chain(*reports), np.intp).repeat(counts)


def _by_report(
    reports: int,
    owners: Indices,
    parts: Indices,
    columns: Indices,
    weights: ArrayLike = 1,
    idfs: ArrayLike = UNKNOWN_IDF,
) -> list[bytes]:
    cells = np.empty(len(parts), CELL)
    cells["column"], cells["weight"], cells["general_idf"] = parts * PART_WIDTH + columns, weights, idfs
    data, bounds = cells.tobytes(), owners.searchsorted(np.arange(reports + 1)) * CELL.itemsize
    return [data[start:end] for start, end in pairwise(bounds.tolist())]


def _feature_counts(analysis: Analysis) -> dict[str, float]:
    counts: dict[str, float] = dict(analysis.features)
    for terms, boost in (analysis.title_terms, TITLE_BOOST), (analysis.lead_terms, LEAD_BOOST):
        for term in terms:
            counts[term] = counts.get(term, 0) + boost
    return counts


def _centrality(element: Element) -> float:
    sentence = element.first_sentence
    position = IN_TITLE if sentence == 0 else IN_LEAD if sentence < OPENING_SENTENCES else IN_BODY
    return position * math.sqrt(min(element.count, MOST_MENTIONS))


def _places(opening: list[Element]) -> tuple[dict[str, float], dict[str, float]]:
    """四川西昌 happened in 西昌, and 四川 is only around it."""
    enclosing = {name for element in opening for name in element.within}
    places = [e for e in opening if e.kind == "place" and e.name not in enclosing]
    total = sum(map(_centrality, places))
    shares = {place.name: _centrality(place) / total for place in places}
    around: dict[str, float] = defaultdict(float)
    for place in places:
        for name in place.within:
            around[name] += shares[place.name]
    return shares, around


def _marks(opening: list[Element]) -> dict[str, str]:
    """The first mark of each pattern."""
    marks = [element.name for element in reversed(opening) if element.kind in MARK_KINDS]
    return {_DIGITS.sub("#", _LETTERS.sub("A", mark)): mark for mark in marks if _DIGITS.search(mark)}
