"""Sentences that an outlet stamps on articles about anything: an advertisement, a slogan, a notice."""

from collections import Counter, defaultdict
from itertools import pairwise

from shimai.text.document import Document

# They stand among so many sentences at either end of the body, and have at least so many tokens.
AT_EACH_END, FEWEST_TOKENS = 2, 6
FEWEST_HEADLINES = 4


class StockSentences:
    def __init__(self) -> None:
        self._headlines: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        self._on_topic: set[str] = set()

    def read(self, document: Document) -> None:
        (_, title_end), *body = pairwise([*document.sentence_starts, len(document.words)])
        headline = frozenset(filter(None, document.terms[:title_end]))
        for start, end in {*body[:AT_EACH_END], *body[-AT_EACH_END:]} if document.language == "zh" else ():
            if headline and end - start >= FEWEST_TOKENS:
                sentence = "".join(document.words[start:end])
                self._headlines[sentence].add(headline)
                if len(headline.intersection(document.terms[start:end])) > 1:
                    self._on_topic.add(sentence)

    def agreed(self) -> list[str]:
        """Reports of one matter share their background too, but then their headlines share a term."""
        return sorted(
            sentence
            for sentence, headlines in self._headlines.items()
            if len(headlines) >= FEWEST_HEADLINES and sentence not in self._on_topic
            if 2 * max(Counter([term for headline in headlines for term in headline]).values())
            <= len(headlines)
        )
