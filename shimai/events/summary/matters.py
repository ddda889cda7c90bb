"""A story's title: the matter that runs through it, and where. Any one headline tells only a turn."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from shimai.analysis import Analysis
from shimai.suggest.grammar import is_glued, is_noun_phrase
from shimai.suggest.vocabulary import Vocabulary, actors_in, commonest
from shimai.text.chinese.countries import affixed_country, listed_countries
from shimai.text.chinese.spellings import is_role
from shimai.text.normalise import Spelling, normalise
from shimai.text.repeats import bare_form

MOST_TERMS, RUNS_TRIED = 5, 60
# A matter is named in so many openings, and in such a share of them.
FEWEST_NAMING, LEAST_SHARE = 3, 0.15
# A title of fewer characters, or whose terms weigh less, is a mere word.
SHORTEST, LEAST_WEIGHT = 4, 1.0
# Words with this share of their uses before one more term are the start of something longer.
UNFINISHED = 0.7

Run = tuple[str, ...]


def matter_of(analyses: Sequence[Analysis], vocabulary: Vocabulary) -> str | None:
    """Words that its headlines keep writing together. None if there are none that say enough."""
    weights, whole = vocabulary.weights, vocabulary.openings.simplified.lower()
    actors = actors_in(analyses)

    def is_actor(term: str) -> bool:
        return term in actors or is_role(term) or bool(affixed_country(term) or listed_countries(term))

    what = next((term for term in weights if not (is_actor(term) or term[0] == "第")), None)
    if what is None:
        return None
    headlines = Spelling("\n".join([each.headline for each in analyses]))
    phrases = [bare_form(phrase.text) for analysis in analyses for phrase in analysis.keyphrases]
    openings = [normalise(f"{each.headline} {each.lead}").lower() for each in analyses]
    least = max(FEWEST_NAMING, LEAST_SHARE * len(analyses))
    places = {element.name for each in analyses for element in each.elements if element.kind == "place"}
    heaviest_place = next((term for term in weights if term in places), "")
    runs = Counter([run for analysis in analyses for run in _runs_in(analysis)])
    unfinished = {run[:-1] for run, count in runs.items() if count >= UNFINISHED * runs[run[:-1]]}

    def is_whole(run: Run, text: str) -> bool:
        """It begins and ends as the reports' keyphrases do."""
        return (
            run not in unfinished
            and (is_noun_phrase(run[-1]) or (run[-1] == what and len(run) > 1))
            and sum([phrase.startswith(run[0]) for phrase in phrases]) >= least
            and sum([phrase.endswith(run[-1]) for phrase in phrases]) >= least
            and not (text.isascii() or is_glued(text, whole))
        )

    titles = {}
    for run in commonest(runs, RUNS_TRIED):
        text = "".join(run)
        naming = sum([text in opening for opening in openings])
        if what in text and naming >= least and is_whole(run, text):
            place = "" if any(map(is_actor, run)) else _scene(text, heaviest_place, headlines, least)
            parts = [weights.get(term, 0) for term in (*run, place)]
            has_heaviest = next(iter(weights)) in place + text
            if has_heaviest and sum(parts) >= LEAST_WEIGHT and len(place + text) >= SHORTEST:
                titles[place, text] = naming**0.25 * sum(part**0.5 for part in parts)
    if not titles:
        return None
    place, text = max(titles, key=titles.__getitem__)
    spelt = re.findall(re.escape(text), headlines.simplified, re.IGNORECASE)
    return headlines.usual(place) + headlines.usual(max(spelt, key=spelt.count, default=text))


def _runs_in(analysis: Analysis) -> Iterator[Run]:
    terms, headline = analysis.title_terms, normalise(analysis.headline).lower()
    for start in range(len(terms)):
        for end in range(start + 1, min(start + MOST_TERMS, len(terms)) + 1):
            if "".join(terms[start:end]) not in headline:
                break
            yield tuple(terms[start:end])


def _scene(matter: str, place: str, headlines: Spelling, least: float) -> str:
    """The place, if headlines keep putting it just before the matter. Else it could mislead."""
    together = re.findall(rf"{re.escape(place)}\w{{0,5}}{re.escape(matter)}", headlines.simplified)
    return place if len(together) >= least else ""
