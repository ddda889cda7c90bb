"""Candidate phrases from both methods: the members' KGRank phrases, and the bicluster's terms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from shimai.analysis import Analysis, Keyphrase
from shimai.suggest.spelling import spell
from shimai.suggest.vocabulary import Vocabulary, is_glued
from shimai.text.repeats import Said, bare_form

PHRASES, PHRASES_TRIED, KEYPHRASES = 14, 30, 10
# A report's vote for one of its first phrases, for a later one, and for one that its opening only contains.
LEADING, LEADING_VOTE, LATER_VOTE, OPENING_VOTE = 5, 1.0, 0.5, 0.4
# This much of a phrase's votes doesn't count, so that one report's own phrases can't rival shared ones.
CHANCE = 0.7
# A keyphrase has at least this share of the best one's score.
LEAST_SCORE = 0.12
# A term is offered alone if this share of the reports have it as a phrase, or in their headline.
STANDS_ALONE = 0.25


class Phrase(NamedTuple):
    text: str
    parts: tuple[str, ...]  # the terms that it is made of
    weight: float  # the sum of its parts' weights
    votes: float = 0.0  # of the reports, for it as a keyphrase


def candidate_phrases(vocabulary: Vocabulary, analyses: Sequence[Analysis], singles: int) -> list[Phrase]:
    """The phrases that the reports agree on, and up to that many heavy terms that can stand alone."""
    weights, names, openings = vocabulary
    ranked = _ranked_phrases(vocabulary, analyses)
    spelled = spell(islice(weights, 2 * singles), analyses, openings)
    headlined = Counter([term for analysis in analyses for term in analysis.title_terms])
    phrased = Counter([bare_form(phrase.text) for analysis in analyses for phrase in analysis.keyphrases])
    offered = {bare_form(phrase.text) for phrase in ranked}
    in_phrases, least = " ".join(offered), STANDS_ALONE * len(analyses)
    terms = [
        Phrase(text, (term,), weights[term])
        for term, text in spelled.items()
        if bare_form(text) not in offered
        if term in names or phrased[term] >= least or (headlined[term] >= least and term in in_phrases)
    ]
    return [*ranked, *terms[:singles]]


def _ranked_phrases(vocabulary: Vocabulary, analyses: Sequence[Analysis]) -> list[Phrase]:
    votes: defaultdict[str, float] = defaultdict(float)
    written: defaultdict[str, list[str]] = defaultdict(list)
    for analysis in analyses:
        for rank, phrase in enumerate(analysis.keyphrases):
            votes[form := bare_form(phrase.text)] += LEADING_VOTE if rank < LEADING else LATER_VOTE
            written[form].append(phrase.text)
    openings = vocabulary.openings.simplified.lower()
    backwards, lines = openings[::-1], openings.replace(" ", "").split("\n")
    each_opening = list(map(str.__add__, lines[::2], lines[1::2]))
    phrases = []
    for form in sorted(votes, key=lambda form: -votes[form])[:PHRASES_TRIED]:
        texts = written[form]
        text, parts = max(texts, key=texts.count), _parts(form, vocabulary)
        is_name = form in vocabulary.names
        if parts and (is_name or not (is_glued(form, openings) or is_glued(form[::-1], backwards))):
            unranked = max(sum([form in opening for opening in each_opening]) - len(texts), 0)
            support = votes[form] + OPENING_VOTE * unranked - CHANCE * (len(analyses) > 1)
            phrases.append(Phrase(text, parts, sum(vocabulary.weights[part] for part in parts), max(support, 0)))
    return sorted(phrases, key=lambda phrase: -_merit(phrase))[:PHRASES]


def _parts(form: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The longest of the terms that it holds."""
    if form.isascii():
        held = [term for term in vocabulary.weights if f" {term} " in f" {form} " or bare_form(term) == form]
    else:
        held = [term for term in vocabulary.weights if term.replace(" ", "") in form]
    return tuple(term for term in held if not any(term in other and term != other for other in held))


def _merit(phrase: Phrase) -> float:
    """Votes alone would favour what the whole stream speaks of."""
    return float(phrase.votes * min(phrase.weight, 1) ** 0.5)


def keyphrases_of(phrases: Sequence[Phrase], contrast: Sequence[float], analyses: Sequence[Analysis]) -> list[Keyphrase]:
    """Best first, without those that repeat a better one or are another name for it."""
    scores = [_merit(phrase) * factor for phrase, factor in zip(phrases, contrast, strict=True)]
    if not any(scores):
        scores = [phrase.weight * factor for phrase, factor in zip(phrases, contrast, strict=True)]
    names = {bare_form(e.written): e.name for analysis in analyses for e in analysis.elements if e.written}
    chosen: list[Keyphrase] = []
    said, named = Said(), set()
    for score, phrase in sorted(zip(scores, phrases, strict=True), key=lambda pair: -pair[0]):
        name = bare_form(names.get(bare_form(phrase.text), phrase.text))
        if score >= LEAST_SCORE * max(scores) and name not in named and said.take(phrase.text):
            chosen.append(Keyphrase(phrase.text, round(score / max(scores), 3)))
            named.add(name)
    return chosen[:KEYPHRASES]
