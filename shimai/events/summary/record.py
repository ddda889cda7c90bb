"""All that the members of an event, or of a story, say about it."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from shimai.analysis import Analysis
from shimai.events.records import Account, Member
from shimai.events.summary.elements import key_elements_of
from shimai.events.summary.matters import matter_of
from shimai.events.summary.timeline import condensed, instant, timeline_of, without_stray_dates
from shimai.events.summary.titles import title_of
from shimai.hotspots.activity import activity_of
from shimai.suggest.sample import Report, Sample, draw
from shimai.suggest.searcher import Searcher
from shimai.suggest.spelling import spell
from shimai.suggest.suggestions import suggest_for_event
from shimai.suggest.vocabulary import Rarity

FEATURES = 15
TOP_OUTLETS = 10


class Summary(NamedTuple):
    account: Account  # without its merged ids
    look_alike_ids: list[str]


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
    return Summary(account, [other for other in suggestions.look_alike_ids if other != its_id])
