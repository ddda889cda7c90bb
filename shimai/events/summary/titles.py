"""Titles. An event's is its most telling headline, or part of one; a story's is its matter, and where."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from shimai.analysis import Analysis
from shimai.events.cues import cue
from shimai.hotspots.activity import is_commentary
from shimai.suggest.event_terms import Vocabulary, actors_in, commonest, form_of
from shimai.suggest.grammar import is_glued, is_noun_phrase
from shimai.text.chinese.countries import affixed_country, listed_countries
from shimai.text.chinese.spellings import is_role
from shimai.text.memo import Memo
from shimai.text.normalise import Spelling, normalise

HEADLINES_READ = 8
# A headline of this many terms is neither a fragment nor a paragraph.
EASY_TERMS = 5
# Past this many bytes of UTF-8 (30 Chinese characters), a title loses in proportion.
EASY_BYTES = 90
SHORTEST_CLAUSE = 8
MOST_CHARACTERS = 120
LONGEST_SENTENCE = 50
# What is left of a headline's score when it argues, baits, quotes someone, or gives a toll that will rise.
COMMENTARY, CLICKBAIT, QUOTATION, RUNNING_TOLL = 0.5, 0.6, 0.85, 0.7
# And when it names nobody whom most reports name, names someone whom few do, or is no whole headline.
NOBODY, SIDE_STORY, SHORTENED, SENTENCE = 0.6, 0.6, 0.95, 0.7
# The shares of the other reports that "most" and "few" stand for.
MOST, FEW = 0.5, 0.3

MOST_TERMS, RUNS_TRIED = 5, 60
# A matter is named in so many openings, and in such a share of them.
FEWEST_NAMING, LEAST_SHARE = 3, 0.15
# A title of fewer characters, or whose terms weigh less, is a mere word.
SHORTEST, LEAST_WEIGHT = 4, 1.0
# Words with this share of their uses before one more term are the start of something longer.
UNFINISHED = 0.7

Run = tuple[str, ...]


def headline_weights(analyses: Sequence[Analysis], weights: Mapping[str, float]) -> dict[str, float]:
    """What a term adds to a headline: more when it is telling, and more when other headlines have it too."""
    counts = Counter([term for analysis in analyses for term in analysis.title_terms])
    top = max(max(counts.values(), default=0) - 1, 1)
    return {term: weights.get(term, 0) ** 2 + (count - 1) / top for term, count in counts.items()}


def centrality(terms: Collection[str], weights: Mapping[str, float]) -> float:
    return float(sum([weights.get(term, 0) for term in terms]) / (max(len(terms), EASY_TERMS) + 2) ** 0.7)


def plainness(headline: str) -> float:
    """1 for a headline that simply reports."""
    return (COMMENTARY if is_commentary(headline) else 1) * _wording(headline)


def _wording(text: str) -> float:
    return (
        (CLICKBAIT if cue("clickbait").search(text) else 1)
        * (QUOTATION if cue("quotation").search(text) else 1)
        * (RUNNING_TOLL if cue("running toll").search(text) else 1)
    )


def title_of(analyses: Sequence[Analysis], weights: Mapping[str, float]) -> str:
    of_headlines = headline_weights(analyses, weights)
    weights = {term: weight**2 for term, weight in weights.items()} | of_headlines
    naming = Counter(
        [name for one in analyses for name in {n for e in one.elements for n in (e.name, *e.within)}]
    )
    shares = {name: (count - 1) / max(len(analyses) - 1, 1) for name, count in naming.items()}
    central = sorted(analyses, key=lambda analysis: -centrality(analysis.title_terms, weights))
    best, best_score = "", -1.0
    plain_read = 0
    for analysis in central[: 4 * HEADLINES_READ]:
        # Half of a commentary is still commentary.
        tone = COMMENTARY if is_commentary(analysis.headline) else 1
        for text, terms, wholeness in _readings(analysis):
            score = tone * wholeness * (centrality(terms, weights) + 1e-6)
            score *= min(EASY_BYTES / (len(text.encode()) + 1), 1)
            if (
                score > best_score
                and (score := score * _wording(text) * _cast(text, analysis, shares)) > best_score
            ):
                best, best_score = text, score
        plain_read += tone == 1
        if plain_read == HEADLINES_READ:
            break
    return best


def _cast(text: str, analysis: Analysis, shares: Mapping[str, float]) -> float:
    """1 if it names those whom the whole event is about, and no others."""
    said, is_whole = normalise(text), text in analysis.headline and 2 * len(text) > len(analysis.headline)
    named = [
        shares[each.name]
        for each in analysis.elements
        if each.name in said
        or (each.written and each.written in text)
        or (is_whole and not each.first_sentence)
    ]
    strangers = min(sum(share < FEW for share in named), 2)
    return (1 if max(named, default=0) >= MOST else NOBODY) * SIDE_STORY**strangers


def clipped(headline: str) -> str:
    """At a clause's end, if it has one, and else at a word's."""
    if len(headline) <= MOST_CHARACTERS:
        return headline
    ends = [end.start() for end in cue("clause ends").finditer(headline, SHORTEST_CLAUSE, MOST_CHARACTERS)]
    kept = headline[: MOST_CHARACTERS - 1]
    return headline[: ends[-1]] if ends else f"{kept.rsplit(' ', 1)[0] if kept.isascii() else kept}…"


def _readings(analysis: Analysis) -> Iterator[tuple[str, list[str], float]]:
    """The headline, those of its opening clauses that can stand alone, and a short first sentence."""
    headline = clipped(cue("kickers").sub("", analysis.headline) or analysis.headline or analysis.lead)
    yield headline.rstrip("。，,；; "), analysis.title_terms, 1
    last_end = 0
    for end in cue("clause ends").finditer(headline):
        opening = headline[: end.start()].rstrip("，, ")
        # A short piece between two spaces is more often half a clause than a whole one.
        if len(opening) - last_end >= SHORTEST_CLAUSE and not cue("unfinished").search(opening):
            yield opening, _terms_in(opening, analysis.title_terms), SHORTENED
        last_end = end.end()
    sentence, stop, _ = cue("sentence openings").sub("", analysis.lead).partition("。")
    if (
        stop
        and SHORTEST_CLAUSE <= len(sentence) <= LONGEST_SENTENCE
        and not cue("unfinished").search(sentence)
    ):
        yield sentence, _terms_in(sentence, analysis.lead_terms), SENTENCE


def _terms_in(text: str, terms: list[str]) -> list[str]:
    said = normalise(text).lower()
    return [term for term in terms if term in said]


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
