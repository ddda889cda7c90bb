"""An event's title: the headline, or part of one, that says most of what its headlines say and least else."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from shimai.analysis import Analysis
from shimai.events.cues import cue
from shimai.hotspots.activity import is_commentary
from shimai.text.normalise import normalise

HEADLINES_READ = 8
# A headline of this many terms is neither a fragment nor a paragraph.
EASY_TERMS = 5
# Past this many bytes of UTF-8 (28 Chinese characters), a title loses in proportion.
EASY_BYTES = 84
SHORTEST_CLAUSE = 8
MOST_CHARACTERS = 120
# What is left of a headline's score when it argues, baits, quotes someone, or gives a toll that will rise.
COMMENTARY, CLICKBAIT, QUOTATION, RUNNING_TOLL = 0.5, 0.6, 0.85, 0.7


def headline_weights(analyses: Sequence[Analysis], weights: Mapping[str, float]) -> dict[str, float]:
    """What a term adds to a headline: more when it is telling, and more when other headlines have it too."""
    counts = Counter([term for analysis in analyses for term in analysis.title_terms])
    top = max(max(counts.values(), default=0) - 1, 1)
    return {term: weights.get(term, 0) ** 2 + (count - 1) / top for term, count in counts.items()}


def centrality(terms: Collection[str], weights: Mapping[str, float]) -> float:
    return float(sum([weights[term] for term in terms]) / (max(len(terms), EASY_TERMS) + 2) ** 0.7)


def plainness(headline: str) -> float:
    """1 for a headline that simply reports."""
    return (COMMENTARY if is_commentary(headline) else 1) * _wording(headline)


def _wording(text: str) -> float:
    return (
        (CLICKBAIT if cue("clickbait").search(text) else 1)
        * (QUOTATION if cue("quotation").search(text) else 1)
        * (RUNNING_TOLL if cue("running toll").search(text) else 1)
    )


def title_of(analyses: Sequence[Analysis], weights: Mapping[str, float], taken: Collection[str] = ()) -> str:
    """`taken` titles are avoided if there is any other."""
    weights = headline_weights(analyses, weights)
    central = sorted(analyses, key=lambda analysis: -centrality(analysis.title_terms, weights))
    best, best_score = "", -1.0
    plain_read = 0
    for analysis in central[: 4 * HEADLINES_READ]:
        headline = clipped(cue("kickers").sub("", analysis.headline) or analysis.headline or analysis.lead)
        # Half of a commentary is still commentary.
        tone = COMMENTARY if is_commentary(analysis.headline) else 1
        for text, terms in _readings(headline, analysis.title_terms):
            score = tone * (centrality(terms, weights) + 1e-6) * min(EASY_BYTES / (len(text.encode()) + 1), 1)
            if score > best_score and (score := score * _wording(text) * (text not in taken)) > best_score:
                best, best_score = text, score
        plain_read += tone == 1
        if plain_read == HEADLINES_READ:
            break
    return best


def clipped(headline: str) -> str:
    return headline if len(headline) <= MOST_CHARACTERS else f"{headline[: MOST_CHARACTERS - 1]}…"


def _readings(headline: str, terms: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The headline, and those of its opening clauses that can stand alone, each with its terms."""
    yield headline.rstrip("。，,；; "), terms
    for end in cue("clause ends").finditer(headline, SHORTEST_CLAUSE):
        opening = headline[: end.start()].rstrip("，, ")
        if not cue("unfinished").search(opening):
            kept = normalise(opening).lower()
            yield opening, [term for term in terms if term in kept]
