"""An article's text after its one pass through cleaning, segmenting and tagging."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from shimai.text.normalise import Spelling
    from shimai.text.passage import TokenRows

Language = Literal["zh", "en"]

# "name" is a proper name of unknown kind, "code" an identifier (MH370, 歼-20), "ordinal" 第十一次,
# "figure" a telling quantity (7.8级), and "date" a day that names an incident (7·23).
EntityKind = Literal["person", "place", "organisation", "name", "code", "ordinal", "figure", "date"]


class ManyNames(Mapping[str, EntityKind]):
    """Names too many to go through, but for those of the stream."""

    learned: Mapping[str, EntityKind]


class Mention(Struct, frozen=True):
    """A token that names an entity. One token may have several, its own first: 广州市公安局, then 广州."""

    token: int  # index into the document's words
    name: str  # one form for all spellings: 西昌 for 西昌市
    kind: EntityKind
    within: tuple[str, ...] = ()  # the places around a place, nearest first: ("凉山", "四川", "中国")


class Document(Struct, frozen=True, kw_only=True):
    """`words`, `terms` and `tokens` run in parallel. A name is one token; white space is none."""

    language: Language
    headline: str  # the title without a site's suffix; the first sentence when there is no title
    lead: str  # the body's opening, without dateline or byline
    credited_outlet: str  # the agency in the dateline, or ""
    words: list[str]  # normalised, with letter case and punctuation kept
    terms: list[str]  # the form that a word is counted under; "" for stop words and punctuation
    joined: str  # the words with nothing between
    sentence_starts: list[int]  # sentence 0 is the title, and is empty when there is none
    mentions: list[Mention]
    search_text: str  # the terms of the frozen search segmenter, joined by spaces
    spelling: "Spelling"  # the text before simplifying
    tokens: "TokenRows"  # one for each word

    @property
    def tags(self) -> list[str]:
        """jieba's tag set, for English too."""
        return [token.tag for token in self.tokens]

    def own_mentions(self) -> dict[int, Mention]:
        """By token, without those of the places inside its name."""
        return {mention.token: mention for mention in reversed(self.mentions)}
