"""Terms as the reports write them. The index holds a text as it was written, so only that form finds it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from shimai.analysis import Analysis
from shimai.suggest.event_terms import term_of
from shimai.text.normalise import Spelling, simplify

if TYPE_CHECKING:
    from shimai.text.reader import TextReader

REPORTS_READ = 12

_ALPHABETIC = re.compile(r"[A-Za-zÀ-ɏ]")
_WORD = re.compile(r"[A-Za-zÀ-ɏ0-9]+(?:[-.'][A-Za-z0-9]+)*")


def spell(terms: Iterable[str], analyses: Sequence[Analysis], openings: Spelling) -> dict[str, str]:
    """In the order given. A stem that no opening, name or keyphrase spells out is left out."""
    terms = list(terms)
    read = analyses[:: 1 + len(analyses) // REPORTS_READ]
    names = {element.name for analysis in read for element in analysis.elements}
    words = _words_by_stem(read) if _ALPHABETIC.search("".join(terms)) else {}
    spelled = {}
    for term in terms:
        if not _ALPHABETIC.search(term):
            spelled[term] = openings.usual(_usual_form(term, read) if term in names else term)
        elif term in words:
            spelled[term] = words[term]
    return spelled


def _words_by_stem(analyses: Sequence[Analysis]) -> dict[str, str]:
    """Headlines come last, as they often capitalise every word."""
    words: dict[str, str] = {}
    for analysis in analyses:
        whole = [*(e.name for e in analysis.elements), *(phrase.text for phrase in analysis.keyphrases)]
        whole = list(filter(_ALPHABETIC.search, whole))
        for word in (*whole, *_WORD.findall(" ".join([analysis.lead, *whole, analysis.headline]))):
            words.setdefault(term_of(word), word)
    return words


def _usual_form(name: str, analyses: Sequence[Analysis]) -> str:
    """Analysis counts 第十次 as 第10次. If most openings write a name otherwise, one is read again."""
    naming = [a for a in analyses if name in a.title_terms or name in a.lead_terms]
    otherwise = [a for a in naming if name not in _simplified(a.headline, a.lead)]
    if 2 * len(otherwise) <= len(naming):
        return name
    terms, words = _read_again(otherwise[0].headline, otherwise[0].lead)
    return words[terms.index(name)] if name in terms else name


@lru_cache(maxsize=2 * REPORTS_READ)
def _simplified(headline: str, lead: str) -> str:
    return simplify(f"{headline} {lead}")


@lru_cache(maxsize=1000)
def _read_again(headline: str, lead: str) -> tuple[Sequence[str], Sequence[str]]:
    opening = _reader().read(headline, lead)
    return opening.terms, opening.words


@cache
def _reader() -> "TextReader":
    from shimai.text.reader import TextReader  # slow to load, and the owner only writes what jobs return

    return TextReader(searchable=False)
