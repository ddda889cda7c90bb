"""The paper's topic-model baseline: queries from LDA's topics. It is told the number of events."""

import random
from collections.abc import Sequence

from gensim.corpora import Dictionary
from gensim.models import LdaModel

from shimai.evaluation.corpus import WORDS_RANKED, Text, groups_with_queries
from shimai.evaluation.groups import Group

PASSES = 10
# Chunks smaller than gensim's give a corpus of a few thousand texts enough updates to settle.
CHUNK = 500
# Words in more than this share of the texts would head every topic.
MOST_SHARE = 0.5


def lda_groups(texts: Sequence[Text], topics: int) -> list[Group]:
    """Each text goes to its likeliest topic."""
    vocabulary = Dictionary(text.words for text in texts)
    vocabulary.filter_extremes(no_below=2, no_above=MOST_SHARE)
    if not vocabulary:
        return []
    bags = [vocabulary.doc2bow(text.words) for text in texts]
    # Online learning forgets its early chunks, and news comes in order of time.
    shuffled = random.Random(0).sample(bags, len(bags))
    model = LdaModel(
        shuffled, topics, vocabulary, chunksize=CHUNK, passes=PASSES, eval_every=0, random_state=0
    )
    labels = model.inference(bags)[0].argmax(axis=1).tolist()
    best = {topic: [word for word, _ in model.show_topic(topic, WORDS_RANKED)] for topic in range(topics)}
    return groups_with_queries(texts, labels, best)
