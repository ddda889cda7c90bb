"""A story's title: the matter that runs through it, and where. Any one headline tells only a turn."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from shimai.analysis import Analysis
from shimai.suggest.grammar import is_glued, is_noun_phrase
from shimai.suggest.vocabulary import WHO_AND_WHERE, Vocabulary, commonest, term_of
from shimai.text.chinese.countries import affixed_country, listed_countries
from shimai.text.chinese.spellings import is_role
from shimai.text.normalise import Spelling, normalise
from shimai.text.repeats import bare_form

MOST_TERMS, RUNS_TRIED = 5, 60
# A matter is named in so many openings, and in such a share of them.
FEWEST_NAMING, LEAST_SHARE = 2, 0.15
# A title of fewer characters, or whose terms weigh less, is a mere word.
SHORTEST, LEAST_WEIGHT = 4, 1.0
# It happens in a place that this share of the openings name.
PLACE_SHARE = 0.5

Run = tuple[str, ...]


def matter_of(analyses: Sequence[Analysis], vocabulary: Vocabulary) -> str | None:
    """Words that its headlines keep writing together. None if there are none that say enough."""
    weights, whole = vocabulary.weights, vocabulary.openings.simplified.lower()
    actors = {term_of(e.name) for each in analyses for e in each.elements if e.kind in WHO_AND_WHERE}
    phrases = [bare_form(phrase.text) for analysis in analyses for phrase in analysis.keyphrases]
    openings = [normalise(f"{each.headline} {each.lead}").lower() for each in analyses]
    least = max(FEWEST_NAMING, LEAST_SHARE * len(analyses))
    who = next((term for term in weights if term in actors), "")
    # A person put before a matter could make it untrue.
    place = who if _is_the_scene(who, analyses) else ""

    def is_actor(term: str) -> bool:
        return term in actors or is_role(term) or bool(affixed_country(term) or listed_countries(term))

    what = next((term for term in weights if not (is_actor(term) or term[0] == "第")), "")

    def is_whole(run: Run, text: str) -> bool:
        """It begins and ends as the reports' keyphrases do."""
        return (
            sum([phrase.startswith(run[0]) for phrase in phrases]) >= least
            and sum([phrase.endswith(run[-1]) for phrase in phrases]) >= least
            and not is_glued(text, whole)
        )

    titles = {}
    for run in commonest(Counter([run for analysis in analyses for run in _runs_in(analysis)]), RUNS_TRIED):
        text = "".join(run)
        naming = sum([text in opening for opening in openings])
        is_finished = run[-1] == what or is_noun_phrase(run[-1])
        if what in text and naming >= least and is_finished and not text.isascii() and is_whole(run, text):
            whose = "" if not place or any(map(is_actor, run)) or place in text else place
            parts = [weights.get(term, 0) for term in (*run, term_of(whose))]
            has_heaviest = next(iter(weights)) in whose + text
            if has_heaviest and sum(parts) >= LEAST_WEIGHT and len(whose + text) >= SHORTEST:
                titles[whose, text] = naming**0.25 * sum(part**0.5 for part in parts)
    if not (what and titles):
        return None
    whose, text = max(titles, key=titles.__getitem__)
    written = Spelling(" ".join([each.headline for each in analyses]))
    spelt = [
        written.written[found.start() : found.end()]
        for found in re.finditer(re.escape(text), written.simplified, re.I)
    ]
    return vocabulary.openings.usual(whose) + max(spelt, key=spelt.count, default=text)


def _runs_in(analysis: Analysis) -> Iterator[Run]:
    terms, headline = analysis.title_terms, normalise(analysis.headline).lower()
    for start in range(len(terms)):
        for end in range(start + 1, min(start + MOST_TERMS, len(terms)) + 1):
            if "".join(terms[start:end]) not in headline:
                break
            yield tuple(terms[start:end])


def _is_the_scene(name: str, analyses: Sequence[Analysis]) -> bool:
    naming = [e for each in analyses for e in each.elements if e.name == name and e.first_sentence < 2]
    return sum(element.kind == "place" for element in naming) >= PLACE_SHARE * len(analyses)
