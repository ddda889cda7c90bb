"""The knowledge for ranking a set of texts outside the pipeline."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.graph import StatedFacts
from shimai.knowledge.learning import learn
from shimai.knowledge.loading import Knowledge, load_knowledge
from shimai.text.document import Document
from shimai.text.reader import TextReader

# Texts that are learned from, and so held in memory. More hardly change frequencies or vectors.
LEARNED_TEXTS = 2_000

# Vectors trained on fewer English texts rank worse than none. In Chinese they change next to nothing.
FEWEST_FOR_VECTORS = 200


class Prepared(NamedTuple):
    reader: TextReader
    knowledge: Knowledge


def prepare(folder: DataFolder | None, texts: Sequence[tuple[str, str]] = ()) -> Prepared:
    """The folder's knowledge, or the built-in graph, plus what the (title, content) texts teach."""
    dictionary = folder.dictionary if folder else None
    knowledge = load_knowledge(folder)
    if len(texts) < 2:
        return Prepared(knowledge.reader(dictionary), knowledge)
    documents = list(knowledge.reader(dictionary).read_all(texts[:LEARNED_TEXTS]))
    # The folder's vectors, if it has any, come from a whole stream or a corpus.
    english = sum(document.language == "en" for document in documents)
    vectors = knowledge.vectors is None and english >= FEWEST_FOR_VECTORS
    learned = knowledge.with_snapshot(learn(documents, vectors=vectors, earlier=knowledge.snapshot))
    reader = learned.reader(dictionary)
    holds = _still_holds(knowledge.snapshot.stated, learned.snapshot.stated)
    reader.known = {text: read for text, read in zip(texts, documents, strict=False) if holds(read)}
    return Prepared(reader, learned)


def _still_holds(before: StatedFacts, after: StatedFacts) -> Callable[[Document], bool]:
    """Whether what was learned is no news to a document: it has each new name just as it was learned."""
    # A stock sentence that is forgotten comes back into texts that now show no sign of it.
    is_added_to = {*before.stock_sentences} <= {*after.stock_sentences}
    names = {name for name, _ in before.names.items() ^ after.names.items()}
    news = [*names, *{*after.stock_sentences}.difference(before.stock_sentences)]
    matcher = AhoCorasick(list(map(_unspaced, news)))
    kinds = {name: after.names[name] for name in names & after.names.keys()}

    def holds(document: Document) -> bool:
        if not is_added_to or document.language != "zh":
            return False
        spelt = matcher.find_matches_as_indexes(_unspaced(document.joined), overlapping=True)
        own = document.own_mentions().items()
        return len(spelt) == sum(kinds.get(document.words[at]) == mention.kind for at, mention in own)

    return holds


def _unspaced(text: str) -> str:
    return text.replace(" ", "")


def existing_folder(path: Path) -> DataFolder:
    if not path.is_dir():
        raise ShimaiError(f"There is no data folder at {path}.")
    return DataFolder(path)
