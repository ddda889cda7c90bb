"""The terms of a bicluster: what its reports have in common and the rest of the stream has not."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from shimai.analysis import LEADING, Analysis
from shimai.knowledge.prior import is_guessed
from shimai.suggest.grammar import is_glued
from shimai.text.memo import Memo
from shimai.text.normalise import Spelling
from shimai.text.repeats import bare_form
from shimai.text.stems import stem

Key = TypeVar("Key")
Rarity = Callable[[Sequence[str]], Sequence[float]]

# Beside 1 for being in a report at all, a term earns this much for where it stands.
IN_HEADLINE = 1.0
IN_LEAD = 0.5
AS_KEYPHRASE = 1.0
# This much of a term's first report doesn't count, so that one report's own words can't rival shared ones.
CHANCE = 0.7
# What is left of the weight of a word that is in no report's leading keyphrases: 举行, 着力.
WEAK = 0.3
# What is left of a person whom no headline names: mostly a spokesperson, rare but not what the news is about.
BYSTANDER = 0.4
TERMS_WEIGHED = 90
TERMS_KEPT = 40

term_of, form_of = Memo(stem, 50_000).__getitem__, Memo(bare_form, 50_000).__getitem__


class Vocabulary(NamedTuple):
    weights: dict[str, float]  # heaviest first; the heaviest has 1
    names: set[str]  # the terms that are named entities
    phrased: str  # the reports' leading keyphrases in their bare forms, one a line
    openings: Spelling  # the reports' headlines and leads, a line for each report


def vocabulary_of(analyses: Sequence[Analysis], rarity: Rarity) -> Vocabulary:
    counts = Counter(chain.from_iterable([analysis.features for analysis in analyses]))
    elements = [element for analysis in analyses for element in analysis.elements]
    named = Counter([term_of(element.name) for element in elements])
    headlines = Counter(chain.from_iterable([analysis.title_terms for analysis in analyses]))
    leads = Counter(chain.from_iterable([analysis.lead_terms for analysis in analyses]))
    forms = [[form_of(phrase.text) for phrase in analysis.keyphrases] for analysis in analyses]
    ranked = Counter(chain.from_iterable(forms))
    shortlist = chain(
        commonest(counts, TERMS_WEIGHED),
        *(commonest(others, TERMS_WEIGHED // 3) for others in (named, headlines, ranked)),
    )
    terms = [term for term in dict.fromkeys(shortlist) if len(term) > 1 and (term in counts or term in named)]
    bystanders = {term_of(each.name) for each in elements if each.kind == "person"}.difference(headlines)
    phrased = "\n".join([form for its in forms for form in its[:LEADING]])
    weights = {}
    for term, rare in zip(terms, rarity(terms), strict=True):
        reports = counts.get(term, 0)
        if term in named:
            reports, worth = max(reports, named[term]), BYSTANDER if term in bystanders else 1
        else:
            worth = 1 if term in phrased else WEAK
        stress = (
            IN_HEADLINE * headlines.get(term, 0)
            + IN_LEAD * leads.get(term, 0)
            + AS_KEYPHRASE * ranked.get(term, 0)
        )
        weights[term] = (reports + stress) * (1 - CHANCE / reports) * worth * rare
    # An English name is counted in full, and its element goes by the surname.
    names = {*named, *[term for term in terms if " " in term and term.rpartition(" ")[2] in named]}
    openings = Spelling(
        "\n".join([f"{analysis.headline} {analysis.lead}".replace("\n", " ") for analysis in analyses])
    )
    order = sorted(weights, key=weights.__getitem__, reverse=True)
    whole = list(
        islice((t for t in order if t in names or not _is_fragment(t, openings.simplified)), TERMS_KEPT)
    )
    return Vocabulary({term: weights[term] / weights[whole[0]] for term in whole}, names, phrased, openings)


def actors_in(analyses: Sequence[Analysis]) -> set[str]:
    """The terms for who and where."""
    kinds = ("person", "place", "organisation")
    return {term_of(element.name) for each in analyses for element in each.elements if element.kind in kinds}


def commonest(counts: Mapping[Key, float], limit: int) -> list[Key]:
    """Like `most_common`, whose heap is slower than a sort for all but very long tables."""
    return sorted(counts, key=counts.__getitem__, reverse=True)[:limit]


def _is_fragment(term: str, openings: str) -> bool:
    """The segmenter guesses unknown words, and may cut 失联者 as 失 and 联者."""
    return is_guessed(term) and is_glued(term, openings)
