"""The knowledge for ranking a set of texts outside the pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.learning import learn
from shimai.knowledge.loading import Knowledge, load_knowledge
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
    if len(texts) > 1:
        reader = knowledge.reader(dictionary)
        documents = list(reader.read_all(texts[:LEARNED_TEXTS]))
        # The folder's vectors, if it has any, come from a whole stream or a corpus.
        english = sum(document.language == "en" for document in documents)
        vectors = knowledge.vectors is None and english >= FEWEST_FOR_VECTORS
        knowledge = knowledge.with_snapshot(learn(documents, vectors=vectors, earlier=knowledge.snapshot))
    return Prepared(knowledge.reader(dictionary), knowledge)


def existing_folder(path: Path) -> DataFolder:
    if not path.is_dir():
        raise ShimaiError(f"There is no data folder at {path}.")
    return DataFolder(path)
