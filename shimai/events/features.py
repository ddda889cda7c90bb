"""The paper's feature selection: an article's elements, and the words that share a sentence with one."""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from shimai.analysis import Element
from shimai.text.document import Document

# The title and the two sentences after it say what happened, whether or not they name anyone.
OPENING_SENTENCES = 3
# Past this many words, a long article only adds background.
WORDS_READ = 2000
MOST_OPENING_WORDS = 100
# A body that repeats no more than this share of a title's terms is about something else.
ECHO_SHARE, TERMS_TO_TELL = 0.15, 3
# A body of fewer words is a caption, which need not repeat its title.
CAPTION_WORDS = 40
# A place is often written as part of a word, which is no name for it: 美方, 访华.
SPELT_KINDS = ("person", "organisation", "name", "ordinal")


def story_of(document: Document) -> Document:
    """The part of a document that tells which event it is about.

    With no title, the first sentence stands for one. A body that has nothing to do with the title is
    what a crawler took from around a video or a gallery: a sidebar, a list of other stories.
    """
    starts = document.sentence_starts
    if len(starts) < 2:
        return document
    if starts[1] == 0:
        return replace(document, sentence_starts=starts[1:])
    end = starts[1]
    if len(document.words) - end < CAPTION_WORDS:
        return document
    title = set(filter(None, document.terms[:end]))
    unechoed = title.difference(document.terms[end:])
    if len(title) < TERMS_TO_TELL or len(title) - len(unechoed) > ECHO_SHARE * len(title):
        return document
    body = body_of(document).lower()
    if sum(term in body or term not in unechoed for term in title) > ECHO_SHARE * len(title):
        return document
    return replace(
        document,
        lead="",
        words=document.words[:end],
        terms=document.terms[:end],
        joined="".join(document.words[:end]),
        tokens=document.tokens[:end],
        sentence_starts=starts[:1],
        mentions=[mention for mention in document.mentions if mention.token < end],
    )


def elements_of(document: Document) -> list[Element]:
    """In order of first mention."""
    mentions = [mention for mention in document.mentions if mention.token < WORDS_READ]
    counts = Counter([mention.name for mention in mentions])
    first = {mention.name: mention for mention in reversed(mentions)}
    own = document.own_mentions()
    elements = []
    for name, count in counts.items():
        mention = first[name]
        is_spelt = mention.kind in SPELT_KINDS and own[mention.token] is mention
        word = document.spelling.restored(document.words[mention.token]) if is_spelt else name
        # A longer or a shorter name is not another for it: Telecom Egypt is not Egypt.
        written = "" if name in word or word in name else word
        sentence = bisect_right(document.sentence_starts, mention.token) - 1
        elements.append(Element(name, mention.kind, count, sentence, mention.within, written))
    return elements


def features_of(document: Document) -> dict[str, int]:
    starts = document.sentence_starts
    with_element = {bisect_right(starts, mention.token) - 1 for mention in document.mentions}
    terms: list[str] = []
    for sentence, (start, end) in enumerate(pairwise([*starts, len(document.terms)])):
        if sentence < OPENING_SENTENCES or sentence in with_element:
            terms += document.terms[start : min(end, WORDS_READ)]
    return dict(Counter(filter(None, terms)))


def terms_in(document: Document, first_sentence: int, end_sentence: int) -> list[str]:
    terms = document.terms[_start_of(document, first_sentence) : _start_of(document, end_sentence)]
    return list(dict.fromkeys(filter(None, terms[:MOST_OPENING_WORDS])))


def body_of(document: Document) -> str:
    return document.joined[sum(map(len, document.words[: _start_of(document, 1)])) :]


def _start_of(document: Document, sentence: int) -> int:
    starts = document.sentence_starts
    return starts[sentence] if sentence < len(starts) else len(document.words)
