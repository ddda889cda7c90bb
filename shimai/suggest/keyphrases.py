"""An event's or a story's keyphrases, from its candidate phrases."""

from collections.abc import Sequence

from shimai.analysis import Analysis, Keyphrase
from shimai.suggest.phrases import Phrase
from shimai.suggest.vocabulary import form_of
from shimai.text.repeats import Said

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
