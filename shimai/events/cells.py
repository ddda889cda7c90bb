"""A report's raw cells: all of its row that does not depend on the stream."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, chain, count, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from shimai.analysis import Analysis, Element
from shimai.events.columns import PART_WIDTH, Part, columns_of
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

# A term in the title or the lead counts as this many more mentions.
TITLE_BOOST, LEAD_BOOST = 3, 1
# An entity's weight, by where it is first named; repeats add to it, up to a point.
IN_TITLE, IN_LEAD, IN_BODY = 1.0, 0.6, 0.2
MOST_MENTIONS = 9
ACTOR_KINDS = ("person", "organisation")
MARK_KINDS = ("ordinal", "code", "date")

_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile("[A-Za-z]+")
_HAN_PAIR = re.compile("(?=([一-鿿]{2}))")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_DATE = re.compile(r"(?<!\d)\d{1,4}[年月日时分]")
_DAY = re.compile(r"(?<!\d)0?(\d\d?日)")


def cells_of(analyses: Sequence[Analysis]) -> list[bytes]:
    """Of each."""
    words, signs = zip(*map(_parts_of, analyses), strict=True) if analyses else ((), ())
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    terms = np.fromiter(map(numbers.__getitem__, chain(*_values(words))), np.intp)
    weighed = _empty_cells(words)
    weights = np.fromiter(chain(*[part.values() for part in _values(words)]), np.float64)
    weighed["weight"] = np.where(weighed["column"] == Part.FEATURES, 1 + np.log(weights), weights)
    weighed["column"] += columns_of(numbers)[terms]
    weighed["general_idf"] = prior_idf().of_keys(keys_of(numbers))[terms]
    plain = _empty_cells(signs)
    plain["column"] += columns_of(chain(*_values(signs)))
    plain["weight"], plain["general_idf"] = 1, UNKNOWN_IDF
    return list(map(bytes.__add__, _by_report(weighed, words), _by_report(plain, signs)))


def _parts_of(analysis: Analysis) -> tuple[Words, Signs]:
    """A round-up has none: it tells of many matters, so it belongs to none, and must not bridge them."""
    headline, elements = normalise(analysis.headline), analysis.elements
    if cue("many matters").search(headline):
        return {}, {}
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
        Part.GRAMS: _grams(headline, analysis.title_terms),
        Part.OPENING_GRAMS: _grams(start, terms),
        Part.NUMBERS: _FIGURE.findall(_DATE.sub(" ", start)),
        Part.DATES: _DAY.findall(start),
        Part.NAMED: [name for element in elements for name in (element.name, *element.within)],
        Part.MARKS: marks.values(),
        Part.SORTS: marks,
    }
    return words, {part: dict.fromkeys(each) for part, each in signs.items()}


def _values(reports: Sequence[Mapping[Part, T]]) -> list[T]:
    return [part for parts in reports for part in parts.values()]


def _empty_cells(reports: Sequence[Mapping[Part, Collection[str]]]) -> NDArray[np.void]:
    """Each at the first column of its part."""
    parts = np.fromiter(chain(*reports), np.int32).repeat(list(map(len, _values(reports))))
    cells = np.empty(len(parts), CELL)
    cells["column"] = parts * PART_WIDTH
    return cells


def _by_report(cells: NDArray[np.void], reports: Sequence[Mapping[Part, Collection[str]]]) -> list[bytes]:
    data, sizes = cells.tobytes(), (sum(map(len, parts.values())) * CELL.itemsize for parts in reports)
    return [data[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def _grams(text: str, terms: list[str]) -> list[str]:
    """Words in letters need no second segmentation, and stand for themselves."""
    return _HAN_PAIR.findall(text) + list(filter(str.isascii, terms))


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
