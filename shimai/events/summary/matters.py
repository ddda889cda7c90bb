"""A story's title: the matter that runs through it, and where. Any one headline tells only a turn."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from shimai.analysis import Analysis
from shimai.suggest.grammar import is_glued, is_noun_phrase
from shimai.suggest.vocabulary import Vocabulary, actors_in, commonest, form_of
from shimai.text.chinese.countries import affixed_country, listed_countries
from shimai.text.chinese.spellings import is_role
from shimai.text.memo import Memo
from shimai.text.normalise import Spelling, normalise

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
    phrases = "\n".join(["", *[form_of(phrase.text) for each in analyses for phrase in each.keyphrases], ""])
    said = [normalise(each.headline).lower() for each in analyses]
    lead_of: Memo[int, str] = Memo(lambda at: normalise(analyses[at].lead).lower())
    least = max(FEWEST_NAMING, LEAST_SHARE * len(analyses))
    places = {element.name for each in analyses for element in each.elements if element.kind == "place"}
    heaviest_place = next((term for term in weights if term in places), "")
    runs = Counter(chain.from_iterable(map(_runs_in, [each.title_terms for each in analyses], said)))
    unfinished = {run[:-1] for run, count in runs.items() if count >= UNFINISHED * runs.get(run[:-1], 0)}

    def is_whole(run: Run, text: str) -> bool:
        """It begins and ends as the reports' keyphrases do."""
        return (
            run not in unfinished
            and (is_noun_phrase(run[-1]) or (run[-1] == what and len(run) > 1))
            and phrases.count(f"\n{run[0]}") >= least
            and phrases.count(f"{run[-1]}\n") >= least
            and not (text.isascii() or is_glued(text, whole))
        )

    titles = {}
    for run in commonest(runs, RUNS_TRIED):
        text = "".join(run)
        if what in text and is_whole(run, text):
            place = "" if any(map(is_actor, run)) else _scene(text, heaviest_place, headlines, least)
            parts = [weights.get(term, 0) for term in (*run, place)]
            has_heaviest = next(iter(weights)) in place + text
            if has_heaviest and sum(parts) >= LEAST_WEIGHT and len(place + text) >= SHORTEST:
                naming = sum([text in headline or text in lead_of[at] for at, headline in enumerate(said)])
                if naming >= least:
                    titles[place, text] = naming**0.25 * sum(part**0.5 for part in parts)
    if not titles:
        return None
    place, text = max(titles, key=titles.__getitem__)
    spelt = re.findall(re.escape(text), headlines.simplified, re.IGNORECASE)
    return headlines.usual(place) + headlines.usual(max(spelt, key=spelt.count, default=text))


def _runs_in(terms: Sequence[str], headline: str) -> list[Run]:
    runs = []
    for start in range(len(terms)):
        run: Run = ()
        text = ""
        for term in terms[start : start + MOST_TERMS]:
            if (text := text + term) not in headline:
                break
            runs.append(run := (*run, term))
    return runs


def _scene(matter: str, place: str, headlines: Spelling, least: float) -> str:
    """The place, if headlines keep putting it just before the matter. Else it could mislead."""
    together = re.findall(rf"{re.escape(place)}\w{{0,5}}{re.escape(matter)}", headlines.simplified)
    return place if len(together) >= least else ""
