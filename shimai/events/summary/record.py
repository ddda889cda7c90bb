"""All that the members of an event, or of a story, say about it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from shimai.analysis import Analysis
from shimai.events.records import Account, KeyElement, Member
from shimai.events.summary.timeline import condensed, instant, timeline_of, without_stray_dates
from shimai.events.summary.titles import matter_of, title_of
from shimai.hotspots.activity import activity_of
from shimai.suggest.completion import Completion, completions_of
from shimai.suggest.event_terms import Rarity, term_of
from shimai.suggest.sample import Report, Sample, draw
from shimai.suggest.spelling import spell
from shimai.suggest.suggestions import suggest_for_event
from shimai.suggest.trial import Searcher
from shimai.text.normalise import simplify

FEATURES = 15
TOP_OUTLETS = 10

KEY_ELEMENTS = 15
MOST_OF_A_KIND = 5
OTHER_NAMES = 3
# A name in fewer of the reports than this is a detail.
LEAST_SHARE = 0.15


class Summary(NamedTuple):
    account: Account  # without its merged ids
    look_alike_ids: list[str]
    completions: list[Completion]  # an event's


def summarise(
    its_id: str,
    members: Sequence[Member],
    analyses_of: Callable[[list[int]], list[Analysis]],
    rarity: Rarity,
    searcher: Searcher,
    *,
    is_story: bool = False,
) -> Summary:
    """`members` are oldest first. If only reprints are left, the first stands in for their report."""
    members = without_stray_dates(members)
    reports = [member for member in members if member.copy_of is None] or members[:1]
    drawn, lot_limit = draw(reports)
    analyses = analyses_of([member.number for member in drawn])
    first_analysis = analyses[0] if drawn[0] is reports[0] else analyses_of([reports[0].number])[0]
    sample = Sample.of(list(map(Report, drawn, analyses)), len(reports), lot_limit)

    suggestions = suggest_for_event(sample, rarity, searcher)
    weights, names, _, openings = suggestions.vocabulary
    title = (is_story and matter_of(analyses, suggestions.vocabulary)) or title_of(analyses, weights)
    outlets = Counter([member.outlet for member in members if member.outlet])
    headlines = {member.id: analysis.headline for member, analysis in sample.reports}
    dated = [member for member in members if member.is_dated]
    account = Account(
        id=its_id,
        title=title,
        reports=len(reports),
        copies=len(members),
        outlets=len(outlets),
        top_outlets=outlets.most_common(TOP_OUTLETS),
        first_at=instant((dated or members)[0].moment),
        last_at=instant((dated or members)[-1].moment),
        is_dated=bool(dated),
        key_elements=key_elements_of(sample, weights),
        features=list(
            spell(
                islice((term for term in weights if term not in names), FEATURES), analyses, openings
            ).values()
        ),
        keyphrases=suggestions.keyphrases,
        queries=suggestions.queries,
        timeline=timeline_of(Report(reports[0], first_analysis), sample.reports, weights),
        activity=condensed(activity_of(members, headlines)),
    )
    others = [other for other in suggestions.look_alike_ids if other != its_id]
    return Summary(account, others, [] if is_story else completions_of(account))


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
