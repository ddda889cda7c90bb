"""An event's candidate phrases, from its reports' KGRank phrases and its own terms; and the best of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from shimai.analysis import LEADING, Analysis, Keyphrase
from shimai.knowledge.prior import is_guessed
from shimai.suggest.event_terms import Vocabulary, actors_in, commonest, form_of
from shimai.suggest.grammar import is_glued, is_noun_phrase, is_telling
from shimai.suggest.spelling import spell
from shimai.text.chinese.spellings import is_withheld_name
from shimai.text.memo import Memo
from shimai.text.repeats import Said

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

KEYPHRASES = 10
# A keyphrase has at least this share of the best one's score.
LEAST_SCORE = 0.12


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
    offered = [form_of(phrase.text) for phrase in ranked]

    def stands_alone(term: str) -> bool:
        if term in names:
            return weights[term] >= LIGHTEST_NAME and not is_withheld_name(term)
        # One report may rank any verb.
        is_subject = term in phrased if is_noun_phrase(term) else phrased.count(term) > 1 and is_telling(term)
        return is_subject and not is_guessed(term) and not _binding(term, offered, uses)

    spelled = spell(islice(weights, 2 * singles), analyses, openings)
    terms = [Phrase(text, (term,), weights[term]) for term, text in spelled.items()]
    fit = (each for each in terms if form_of(each.text) not in offered and stands_alone(each.parts[0]))
    return [*ranked, *islice(fit, singles)] or terms[:singles]


def _ranked_phrases(
    vocabulary: Vocabulary, analyses: Sequence[Analysis], uses: Mapping[str, int]
) -> list[Phrase]:
    votes: defaultdict[str, float] = defaultdict(float)
    written: defaultdict[str, list[str]] = defaultdict(list)
    leading: set[str] = set()
    for analysis in analyses:
        for rank, phrase in enumerate(analysis.keyphrases):
            votes[form := form_of(phrase.text)] += LEADING_VOTE if rank < LEADING else LATER_VOTE
            written[form].append(phrase.text)
            if rank < LEADING:
                leading.add(form)
    actors = actors_in(analyses)
    tried = commonest(votes, PHRASES_TRIED)
    for text in _headline_pairs(analyses, actors):
        written[form_of(text)] = written[form_of(text)] or [text]
    longer_forms = [form for form in written if len(form) > 2]

    def is_whole(form: str) -> bool:
        return is_noun_phrase(form) or (len(written[form]) > 1 and is_telling(form))

    for form in tried:
        if form not in actors and (longer := _binding(form, longer_forms, uses, is_whole)):
            votes[longer] += votes.pop(form)
            written[longer] += [written[longer][0]] * len(written[form])
            longer_forms = [each for each in longer_forms if each != form]
    openings = vocabulary.openings.simplified.lower()
    each_opening = openings.replace(" ", "").split("\n")
    parts_of, phrases = _part_finder(vocabulary), {}
    for form in commonest(votes, PHRASES_TRIED):
        texts = written[form]
        has_backing = len(texts) > 1 or form in leading or len(texts) >= AGREED_SHARE * len(analyses)
        if (has_backing or form in vocabulary.names) and (parts := parts_of(form)):
            weight = sum(map(vocabulary.weights.__getitem__, parts))
            unranked = max(len([1 for opening in each_opening if form in opening]) - len(texts), 0)
            support = max(votes[form] + OPENING_VOTE * unranked - CHANCE * (len(analyses) > 1), 0)
            phrases[form] = Phrase(max(dict.fromkeys(texts), key=texts.count), parts, weight, support)

    def is_believed(form: str) -> bool:
        ranking = len(written[form])
        is_agreed = ranking >= AGREED_SHARE * len(analyses) and phrases[form].weight >= HEAVY
        return form in vocabulary.names or (
            (((ranking > 1 or form in leading) and is_noun_phrase(form)) or (is_agreed and is_telling(form)))
            and not is_glued(form, openings)
        )

    # Grammar is the slowest test, so it comes last, and stops once there are enough.
    best = filter(is_believed, sorted(phrases, key=lambda form: -phrases[form].merit))
    return [phrases[form] for form in islice(best, PHRASES)]


def _headline_pairs(analyses: Sequence[Analysis], actors: Container[str]) -> list[str]:
    """Two terms that several headlines write as one noun."""
    pairs = Counter(
        [
            (first, second)
            for analysis in analyses
            for first, second in pairwise(analysis.title_terms)
            if first + second in analysis.headline
        ]
    )
    return [
        "".join(pair)
        for pair, count in pairs.items()
        if count > 1
        and all(len(t) > 1 and t not in actors and is_noun_phrase(t) and not is_guessed(t) for t in pair)
    ]


def _binding(
    form: str, others: Sequence[str], uses: Mapping[str, int], is_whole: Callable[[str], bool] = bool
) -> str | None:
    """The commonest longer phrase that holds most of its uses in the openings."""
    if uses[form] <= 1:
        return None
    longer = [
        other
        for other in others
        if form in other and form != other and uses[other] > 1 and uses[other] >= BOUND * uses[form]
    ]
    return max(filter(is_whole, longer), key=uses.__getitem__, default=None)


def _part_finder(vocabulary: Vocabulary) -> Callable[[str], tuple[str, ...]]:
    """Gives the longest of the terms that a form holds."""
    spellings = [(term, term.replace(" ", "")) for term in vocabulary.weights]

    def parts_of(form: str) -> tuple[str, ...]:
        if form.isascii():
            held = [term for term, _ in spellings if f" {term} " in f" {form} " or form_of(term) == form]
        else:
            held = [term for term, letters in spellings if letters in form]
        joined = "\n".join(held)
        return tuple([term for term in held if joined.count(term) == 1])

    return parts_of


def keyphrases_of(
    phrases: Sequence[Phrase], contrast: Sequence[float], analyses: Sequence[Analysis]
) -> list[Keyphrase]:
    """Best first, without those that repeat a better one or are another name for it."""
    elements = [element for analysis in analyses for element in analysis.elements]
    # A piece of a name may have kept it out of a report's own phrases, so an opening that has it votes too.
    opening = [
        form_of(e.name)
        for e in elements
        if e.first_sentence < 2 and e.kind in ("organisation", "name", "code")
    ]
    merits = [max(each.merit, (opening.count(form_of(each.text)) - 1) * each.weight**2) for each in phrases]
    merits = merits if any(merits) else [each.weight for each in phrases]
    scores = [merit * factor for merit, factor in zip(merits, contrast, strict=True)]
    names = {form_of(each.written): each.name for each in elements if each.written}
    chosen: list[Keyphrase] = []
    said, named, best = Said(), set(), max(scores, default=0)
    for score, phrase in sorted(zip(scores, phrases, strict=True), key=lambda pair: -pair[0]):
        if score < LEAST_SCORE * best or len(chosen) == KEYPHRASES:
            break
        name = form_of(names.get(form_of(phrase.text), phrase.text))
        if name not in named and said.take(phrase.text):
            chosen.append(Keyphrase(phrase.text, round(score / best, 3)))
            named.add(name)
    return chosen
