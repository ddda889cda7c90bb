"""An event's key elements: who, where, and the identifiers that set it apart."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from shimai.events.records import KeyElement
from shimai.suggest.sample import Sample
from shimai.suggest.vocabulary import term_of
from shimai.text.normalise import simplify

KEY_ELEMENTS = 15
MOST_OF_A_KIND = 5
OTHER_NAMES = 3
# A name in fewer of the reports than this is a detail.
LEAST_SHARE = 0.15


def key_elements_of(sample: Sample, weights: Mapping[str, float]) -> list[KeyElement]:
    """Most telling first. Where reports disagree on a name's kind or surroundings, most of them decide."""
    elements = [element for report in sample.reports for element in report.analysis.elements]
    counts = Counter([element.name for element in elements])
    least = max(LEAST_SHARE * len(sample.reports), min(2, len(sample.reports)))
    named = {name: count for name, count in counts.items() if count >= least}
    readings = Counter([(e.name, e.kind, e.within) for e in elements if e.name in named])
    found: dict[str, KeyElement] = {}
    for (name, kind, within), _ in readings.most_common():
        if name not in found:
            found[name] = KeyElement(name, kind, sample.scaled(named[name]), within)
    chosen: list[KeyElement] = []
    kinds: Counter[str] = Counter()
    for element in sorted(found.values(), key=lambda e: (-weights.get(term_of(e.name), 0), -e.reports)):
        kinds[element.kind] += 1
        if kinds[element.kind] <= MOST_OF_A_KIND:
            chosen.append(element)
    written = Counter([(e.name, e.written) for e in elements if e.written and e.name in named])
    return [_as_written(element, written, named[element.name]) for element in chosen[:KEY_ELEMENTS]]


def _as_written(element: KeyElement, written: Counter[tuple[str, str]], reports: int) -> KeyElement:
    """In the characters that most reports use, and with its other names."""
    name, others = element.name, []
    for (its_name, form), count in written.most_common():
        if its_name == element.name and simplify(form) != element.name:
            others.append(form)
        elif its_name == element.name and 2 * count > reports:
            name = form
    return replace(element, name=name, other_names=tuple(others[:OTHER_NAMES]))
