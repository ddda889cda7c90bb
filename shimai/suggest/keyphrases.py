"""An event's or a story's keyphrases, from its candidate phrases."""

from collections.abc import Sequence

from shimai.analysis import Analysis, Keyphrase
from shimai.suggest.phrases import Phrase
from shimai.text.repeats import Said, bare_form

KEYPHRASES = 10
# A keyphrase has at least this share of the best one's score.
LEAST_SCORE = 0.12


def keyphrases_of(
    phrases: Sequence[Phrase], contrast: Sequence[float], analyses: Sequence[Analysis]
) -> list[Keyphrase]:
    """Best first, without those that repeat a better one or are another name for it."""
    elements = [element for analysis in analyses for element in analysis.elements]
    # A piece of a name may have kept it out of a report's own phrases, so an opening that has it votes too.
    opening = [
        bare_form(e.name)
        for e in elements
        if e.first_sentence < 2 and e.kind in ("organisation", "name", "code")
    ]
    merits = [max(each.merit, (opening.count(bare_form(each.text)) - 1) * each.weight**2) for each in phrases]
    merits = merits if any(merits) else [each.weight for each in phrases]
    scores = [merit * factor for merit, factor in zip(merits, contrast, strict=True)]
    names = {bare_form(each.written): each.name for each in elements if each.written}
    chosen: list[Keyphrase] = []
    said, named = Said(), set()
    for score, phrase in sorted(zip(scores, phrases, strict=True), key=lambda pair: -pair[0]):
        name = bare_form(names.get(bare_form(phrase.text), phrase.text))
        if score >= LEAST_SCORE * max(scores) and name not in named and said.take(phrase.text):
            chosen.append(Keyphrase(phrase.text, round(score / max(scores), 3)))
            named.add(name)
    return chosen[:KEYPHRASES]
