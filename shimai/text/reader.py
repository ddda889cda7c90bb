"""Reads an article once, into a Document."""

import gc
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from shimai.text import headlines
from shimai.text.batches import batches
from shimai.text.boilerplate import clean_body
from shimai.text.chinese.learned import LearnedNames
from shimai.text.chinese.tagger import ChineseTagger
from shimai.text.document import Document, EntityKind, Language
from shimai.text.english import clean_english, english_tokens, rejoined
from shimai.text.marks import with_title_line, without_marks
from shimai.text.mentions import mentions_in
from shimai.text.normalise import HAN, Spelling, fold_width, normalise
from shimai.text.passage import Passage, TokenRows, TokenTable
from shimai.text.search_terms import SearchSegmenter
from shimai.text.tokens import LINE_BREAK, SPACE
from shimai.text.user_dictionary import UserWord, read_user_words

# The language is told from so many characters of the title and the body.
LANGUAGE_SAMPLE = 600
# A Chinese character says about as much as this many letters.
LETTERS_PER_CHARACTER = 6
# Bounds a long-running worker's memory.
MAX_TOKENS_KEPT = 150_000

_NOT_HAN = re.compile(f"[^{HAN}]+")
_ENGLISH_WORD = re.compile(r" [A-Za-z]+")
_SENTENCE_END = re.compile('[.\n][.\n"]*')
# Chinese has no spaces between words, so one parts clauses. Beside a number it is only spacing.
_PAUSE = re.compile(f" (?<=[{HAN}”》] )(?=[{HAN}“《])")
_SPACING = re.compile(f" (?<=[0-9] )(?=[{HAN}])| (?<=第 )")
_PAUSE_IN_TITLE = re.compile(f" (?<=[{HAN}”》] )(?=[0-9])")


class _Cleaned(NamedTuple):
    language: Language
    headline: str
    lead: str
    outlet: str
    text: str  # normalised; the first line is the title
    spelling: Spelling
    with_stock: str  # the text before stock sentences were taken out, if any were
    asides: str  # mentions and tags, which only search sees


class _Tools:
    """What takes time to warm up. One thread uses it at a time."""

    def __init__(self, dictionary: Path | None) -> None:
        self.search = SearchSegmenter(dictionary)
        self.lock = Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._table = TokenTable()
        self._chinese: ChineseTagger | None = None

    def tag(
        self, articles: Sequence[_Cleaned], learned: LearnedNames | None, searchable: bool
    ) -> list[tuple[Passage, str]]:
        """Each article's passage and search notes."""
        if len(self._table.tokens) > MAX_TOKENS_KEPT:
            self._start_afresh()
            gc.collect()  # the old tables are in cycles, and the collector seldom gets to old objects
        texts = [one.text for one in articles if one.language == "zh"]
        if texts and not self._chinese:
            self._chinese = ChineseTagger(self.search, self._table)
        chinese = iter(self._chinese.tag(texts, learned, searchable) if self._chinese else ())
        return [
            next(chinese) if one.language == "zh" else self._tag_english(one.text, learned, searchable)
            for one in articles
        ]

    def _tag_english(self, text: str, learned: LearnedNames | None, searchable: bool) -> tuple[Passage, str]:
        tokens = english_tokens(text, learned.names if learned else {}, self.search.segmenter)
        passage = Passage(self._table, array("q", map(self._table.row_of, tokens)))
        return passage, self.search.notes(text) if searchable else ""


@lru_cache(maxsize=2)
def _tools(dictionary: Path | None, _contents: tuple[UserWord, ...]) -> _Tools:
    """Shared between readers, so that a new snapshot's reader starts with a warm vocabulary."""
    return _Tools(dictionary)


class TextReader:
    def __init__(
        self,
        dictionary: Path | None = None,
        names: Mapping[str, EntityKind] | None = None,
        *,
        stock_sentences: Sequence[str] = (),
        searchable: bool = True,
    ) -> None:
        """`names` mend words and kinds, and `stock_sentences` are left out. Neither changes `search_text`.

        That is left empty unless `searchable`.
        """
        self._searchable = searchable
        self._stock = AhoCorasick(stock_sentences, MatchKind.LeftmostLongest) if stock_sentences else None
        user_words = tuple(read_user_words(dictionary))
        self._tools = _tools(dictionary if user_words else None, user_words)
        self._learned = LearnedNames(names) if names else None
        self.known: Mapping[tuple[str, str], Document] = {}  # what `read_all` need not read again

    def read(self, title: str, content: str) -> Document:
        return self._read_batch([(title, content)])[0]

    def read_all(self, texts: Iterable[tuple[str, str]]) -> Iterator[Document]:
        """What `read` gives for each (title, content), only faster."""
        for batch in batches(texts):
            read = iter(self._read_batch([text for text in batch if text not in self.known]))
            yield from [self.known.get(text) or next(read) for text in batch]

    def _read_batch(self, texts: Sequence[tuple[str, str]]) -> list[Document]:
        cleaned = [_clean(title, content, self._stock) for title, content in texts]
        with self._tools.lock:
            tagged = self._tools.tag(cleaned, self._learned, self._searchable)
            return [
                _document(one, passage, self._search_text(one, notes) if self._searchable else "")
                for one, (passage, notes) in zip(cleaned, tagged, strict=True)
            ]

    def _search_text(self, cleaned: _Cleaned, notes: str) -> str:
        terms_of, join = self._tools.search.search_text, self._tools.search.join
        terms = terms_of(cleaned.with_stock) if cleaned.with_stock else join(cleaned.text, notes)
        return f"{terms} {terms_of(cleaned.asides)}".strip() if cleaned.asides else terms


def _clean(title: str, content: str, stock: AhoCorasick | None) -> _Cleaned:
    (title, title_asides), (content, asides) = without_marks(title, is_title=True), without_marks(content)
    headline = headlines.headline_of(title)
    spelling = Spelling("\n".join([fold_width(headline).strip(), *fold_width(content).splitlines()]))
    title, _, body = spelling.simplified.partition("\n")
    language = _language(title, body)
    if headlines.is_error_message(title):
        title = ""
        body = body if len(body) > headlines.MAX_ERROR_PAGE_LENGTH else ""
    elif headlines.is_error_message(body.strip()) or headlines.is_notice(body):
        is_the_sites = headlines.is_site_name(title) or headlines.is_in_words_of_notices(title)
        title, body = "" if is_the_sites else title, ""
    elif not body.strip() and headlines.is_title_of_notice(title):
        title = ""
    with_stock = ""
    if language == "zh":
        body, outlet = clean_body(body, title)
        body = body if title else with_title_line(body)
        text = _without_spaces(f"{_PAUSE_IN_TITLE.sub(',', title)}\n{body}")
        for sentence in stock.find_matches_as_strings(text.partition("\n")[2]) if stock else ():
            with_stock = with_stock or text
            head, _, rest = text.partition("\n")
            text, body = f"{head}\n{rest.replace(sentence, '')}", body.replace(sentence, "").strip()
    else:
        body, outlet = clean_english(body.strip().removeprefix(f"{title}\n"))
        text = f"{rejoined(title)}\n{body}"
    headline = headline or spelling.restored(headlines.first_sentence(body, language))
    lead = spelling.restored(headlines.lead_of(body, language))
    asides = normalise(f"{title_asides} {asides}".strip().replace("[话题]", ""))
    return _Cleaned(language, headline, lead, outlet, text, spelling, with_stock, asides)


def _document(cleaned: _Cleaned, passage: Passage, search_text: str) -> Document:
    tokens = passage.without_white_space()
    words = tokens.column(tokens.table.words)
    return Document(
        language=cleaned.language,
        headline=cleaned.headline,
        lead=cleaned.lead,
        credited_outlet=cleaned.outlet,
        words=words,
        terms=tokens.column(tokens.table.terms),
        joined="".join(words),
        sentence_starts=_sentence_starts(passage.shape),
        mentions=mentions_in(tokens),
        search_text=search_text,
        spelling=cleaned.spelling,
        tokens=TokenRows(tokens.table.tokens, tokens.indices),
    )


def _language(title: str, body: str) -> Language:
    sample = f" {title[:LANGUAGE_SAMPLE]} {body[:LANGUAGE_SAMPLE]}"
    letters = sum(map(len, _ENGLISH_WORD.findall(sample)))
    return "en" if letters and letters > LETTERS_PER_CHARACTER * len(_NOT_HAN.sub("", sample)) else "zh"


def _without_spaces(text: str) -> str:
    return _SPACING.sub("", _PAUSE.sub(",", text)) if " " in text else text


def _sentence_starts(shape: str) -> list[int]:
    """Counted as if white space were gone. The title is one sentence, whatever its punctuation."""
    title, _, body = shape.replace(SPACE, "").partition(LINE_BREAK)
    starts = [0, len(title)] if body else [0]
    offset = len(title)
    for end in _SENTENCE_END.finditer(body):
        offset -= end[0].count(LINE_BREAK)
        if end.end() < len(body) and offset + end.end() > starts[-1]:
            starts.append(offset + end.end())
    return starts
