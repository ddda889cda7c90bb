"""Learning a snapshot from articles, and when to."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from shimai.folder import DataFolder
from shimai.knowledge.loading import load_knowledge
from shimai.knowledge.snapshots import Snapshot, latest_snapshot, save_snapshot
from shimai.knowledge.statements import FactGatherer
from shimai.knowledge.vectors import WordVectors, vectors_path
from shimai.text.document import Document, Language

# Reading the sample is half the cost of a snapshot.
SAMPLE_SIZE = 600

# Snapshots fall due at 1,000, 4,000 and 16,000 articles, and then after every 16,000 more.
FIRST_SNAPSHOT_AT = 1_000
GROWTH = 4
LONGEST_INTERVAL = 16_000

# Importing gensim costs more than a run of a thousand articles should pay.
FIRST_SNAPSHOT_WITH_VECTORS = 2

# The cap on training, and on one long article's part in it.
TRAINING_TERMS = 150_000
TRAINING_TERMS_EACH = 400

DIMENSIONS = 32
MIN_COUNT = 3

# The sample is small: at gensim's usual rate of 0.025 its vectors hardly leave their random start.
LEARNING_RATE = 0.1
WINDOW = 15  # wide, because keyterms are clustered by topic and not by grammar
EPOCHS = 4


def snapshots_due(article_count: int) -> int:
    """How many snapshots should exist once this many articles are stored."""
    due, threshold = 0, FIRST_SNAPSHOT_AT
    while threshold <= article_count:
        due += 1
        threshold += min(threshold * (GROWTH - 1), LONGEST_INTERVAL)
    return due


def due_at(snapshot: int) -> int:
    """The article count at which it fell due."""
    return bisect_left(range(LONGEST_INTERVAL * snapshot), snapshot, key=snapshots_due)


def learn(
    documents: Iterable[Document], *, vectors: bool = True, earlier: Snapshot | None = None
) -> Snapshot:
    """Document frequencies, stated facts and, if asked for, word vectors, on top of an `earlier` snapshot."""
    earlier = earlier or Snapshot.empty()
    totals: Counter[Language] = Counter()
    frequencies: defaultdict[Language, Counter[str]] = defaultdict(Counter)
    gatherer = FactGatherer()
    texts: list[list[str]] = []
    room = TRAINING_TERMS if vectors else 0
    for document in documents:
        terms = list(filter(None, document.terms))
        totals[document.language] += 1
        frequencies[document.language].update(set(terms))
        gatherer.read(document)
        if room > 0:
            texts.append(terms[:TRAINING_TERMS_EACH])
            room -= len(texts[-1])
    return earlier.updated(totals, frequencies, gatherer.facts(earlier.stated), train_vectors(texts))


def learn_snapshot(folder: DataFolder, number: int, texts: Sequence[tuple[str, str]]) -> None:
    """Write snapshot `number` from the one before it and a sample of the (title, content) stored since."""
    knowledge = load_knowledge(folder, latest_snapshot(folder, before=number))
    reader = knowledge.reader(folder.dictionary)
    vectors = number >= FIRST_SNAPSHOT_WITH_VECTORS and not vectors_path(folder).exists()
    save_snapshot(folder, number, learn(reader.read_all(texts), vectors=vectors, earlier=knowledge.snapshot))


def train_vectors(texts: Sequence[list[str]]) -> WordVectors | None:
    """Seeded and on one thread, so the same texts give the same vectors. None if no term recurs."""
    if max(Counter(chain.from_iterable(texts)).values(), default=0) < MIN_COUNT:
        return None
    from gensim.models import Word2Vec

    vectors = Word2Vec(
        texts,
        vector_size=DIMENSIONS,
        min_count=MIN_COUNT,
        alpha=LEARNING_RATE,
        window=WINDOW,
        epochs=EPOCHS,
        workers=1,
        seed=1,
    ).wv
    # Without their common direction, unrelated terms have a cosine near 0.
    return WordVectors.of(vectors.index_to_key, vectors.vectors - vectors.vectors.mean(axis=0))
