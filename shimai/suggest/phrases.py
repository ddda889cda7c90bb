"""Candidate phrases from both methods: the members' KGRank phrases, and the bicluster's terms."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from shimai.analysis import LEADING, Analysis
from shimai.knowledge.prior import is_guessed
from shimai.suggest.grammar import is_glued, is_noun_phrase, is_telling
from shimai.suggest.spelling import spell
from shimai.suggest.vocabulary import Vocabulary, actors_in, commonest
from shimai.text.chinese.spellings import is_withheld_name
from shimai.text.memo import Memo
from shimai.text.repeats import bare_form

PHRASES, PHRASES_TRIED = 12, 40
# A report's vote for one of its first phrases, for a later one, and for one that its opening only contains.
LEADING_VOTE, LATER_VOTE, OPENING_VOTE = 1.0, 0.5, 0.4
# This much of a phrase's votes doesn't count, so that one report's own phrases can't rival shared ones.
CHANCE = 0.7
# A phrase that does not read as a noun is believed if this share of reports rank it, and it is so heavy.
AGREED_SHARE, HEAVY = 0.5, 0.55
# A phrase with this share of its uses inside a longer one gives way to it: 森林 to 森林火灾.
BOUND = 0.6
# A name that weighs less is a detail.
LIGHTEST_NAME = 0.1


class Phrase(NamedTuple):
    text: str
    parts: tuple[str, ...]  # the terms that it is made of
    weight: float  # the sum of its parts' weights
    votes: float = 0.0  # of the reports, for it as a keyphrase

    @property
    def merit(self) -> float:
        """Votes alone would favour what the whole stream speaks of."""
        return float(self.votes * min(self.weight, 1) ** 0.5)


def candidate_phrases(vocabulary: Vocabulary, analyses: Sequence[Analysis], singles: int) -> list[Phrase]:
    """The phrases that the reports agree on, and up to that many heavy terms that are names or in phrases."""
    weights, names, phrased, openings = vocabulary
    uses = Memo(openings.simplified.lower().replace(" ", "").count)
    ranked = _ranked_phrases(vocabulary, analyses, uses)
    offered = [bare_form(phrase.text) for phrase in ranked]

    def stands_alone(term: str) -> bool:
        if term in names:
            return weights[term] >= LIGHTEST_NAME and not is_withheld_name(term)
        # One report may rank any verb.
        is_subject = term in phrased if is_noun_phrase(term) else phrased.count(term) > 1 and is_telling(term)
        return is_subject and not is_guessed(term) and not _binding(term, offered, uses)

    spelled = spell(islice(weights, 2 * singles), analyses, openings)
    terms = [Phrase(text, (term,), weights[term]) for term, text in spelled.items()]
    fit = [each for each in terms if bare_form(each.text) not in offered and stands_alone(each.parts[0])]
    return [*ranked, *fit[:singles]] or terms[:singles]


def _ranked_phrases(
    vocabulary: Vocabulary, analyses: Sequence[Analysis], uses: Mapping[str, int]
) -> list[Phrase]:
    votes: defaultdict[str, float] = defaultdict(float)
    written: defaultdict[str, list[str]] = defaultdict(list)
    leading: set[str] = set()
    for analysis in analyses:
        for rank, phrase in enumerate(analysis.keyphrases):
            votes[form := bare_form(phrase.text)] += LEADING_VOTE if rank < LEADING else LATER_VOTE
            written[form].append(phrase.text)
            if rank < LEADING:
                leading.add(form)
    actors = actors_in(analyses)
    tried = commonest(votes, PHRASES_TRIED)
    for text in _headline_pairs(analyses, actors):
        written[bare_form(text)] = written[bare_form(text)] or [text]
    wholes = [
        form
        for form, texts in written.items()
        if len(form) > 2 and (is_noun_phrase(form) or (len(texts) > 1 and is_telling(form)))
    ]
    for form in tried:
        if form not in actors and (longer := _binding(form, wholes, uses)):
            votes[longer] += votes.pop(form)
            written[longer] += [written[longer][0]] * len(written[form])
            wholes = [each for each in wholes if each != form]
    openings = vocabulary.openings.simplified.lower()
    each_opening = openings.replace(" ", "").split("\n")
    phrases = []
    for form in commonest(votes, PHRASES_TRIED):
        texts, parts = written[form], _parts(form, vocabulary)
        weight = sum(vocabulary.weights[part] for part in parts)
        is_agreed = len(texts) >= AGREED_SHARE * len(analyses) and weight >= HEAVY and is_telling(form)
        is_vouched = is_agreed or ((len(texts) > 1 or form in leading) and is_noun_phrase(form))
        is_whole = is_vouched and not is_glued(form, openings)
        if parts and (form in vocabulary.names or is_whole):
            unranked = max(sum([form in opening for opening in each_opening]) - len(texts), 0)
            support = max(votes[form] + OPENING_VOTE * unranked - CHANCE * (len(analyses) > 1), 0)
            phrases.append(Phrase(max(texts, key=texts.count), parts, weight, support))
    return sorted(phrases, key=lambda phrase: -phrase.merit)[:PHRASES]


def _headline_pairs(analyses: Sequence[Analysis], actors: Container[str]) -> list[str]:
    """Two terms that several headlines write as one noun."""
    counts = Counter(
        [
            first + second
            for analysis in analyses
            for first, second in pairwise(analysis.title_terms)
            if first + second in analysis.headline and first not in actors and second not in actors
            if all(
                len(term) > 1 and is_noun_phrase(term) and not is_guessed(term) for term in (first, second)
            )
        ]
    )
    return [text for text, count in counts.items() if count > 1]


def _binding(form: str, others: Sequence[str], uses: Mapping[str, int]) -> str | None:
    """The commonest longer phrase that holds most of its uses in the openings."""
    longer = [other for other in others if form in other and form != other and uses[other] > 1]
    return max(
        (other for other in longer if uses[other] >= BOUND * uses[form]), key=uses.__getitem__, default=None
    )


def _parts(form: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The longest of the terms that it holds."""
    if form.isascii():
        held = [term for term in vocabulary.weights if f" {term} " in f" {form} " or bare_form(term) == form]
    else:
        held = [term for term in vocabulary.weights if term.replace(" ", "") in form]
    return tuple(term for term in held if not any(term in other and term != other for other in held))
