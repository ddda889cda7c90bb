import numpy as np
import pytest

from shimai.evaluation.keyphrases import baselines
from shimai.evaluation.keyphrases.baselines import Candidates
from shimai.text.reader import TextReader
from tests.shimai.kgrank.documents import tagged
from tests.shimai.knowledge.graphs import small_graph

GAP = "./x " * 10


def article(*sentences):
    return Candidates.of(tagged(*sentences))


def test_tf_idf_sums_over_a_whole_chain():
    one = article("oil spill", "oil", "reef")
    scores = baselines.tf_idf(
        one, lambda terms: [{"oil": 1.0, "spill": 3.0, "reef": 4.0}[term] for term in terms]
    )
    assert one.best(scores, 9) == ["oil spill", "reef", "oil"]  # 5, 4 and 2


def test_ptf_pos_divides_frequency_by_first_position():
    one = article("reef", "oil", "oil", "oil", "crew")
    assert baselines.ptf_pos(one) == pytest.approx([1, 3 / 2, 1 / 5])


def test_single_rank_favours_the_word_with_most_neighbours():
    one = article(*(f"{word} and/x hub {GAP}" for word in ("north", "south", "east")))
    assert one.best(baselines.expand_rank(one), 1) == ["hub"]


def test_expand_rank_borrows_co_occurrences_from_like_articles_only():
    articles = [article("reef and/x oil"), article(*(f"oil {word} {GAP}" for word in "abc")), article("vote")]
    nearest = baselines.nearest_articles(articles)
    assert [[other.keyterms.terms[0] for other, _ in near] for near in nearest] == [["oil"], ["reef"], []]
    one = articles[0]
    assert one.best(baselines.expand_rank(one), 1) == ["reef"]
    assert one.best(baselines.expand_rank(one, nearest[0]), 1) == ["oil"]


def test_clustering_keeps_the_phrases_of_one_exemplar_for_each_topic():
    pairs = ["smoke fire", "ash fire", "ballot vote", "poll vote"]
    one = article(*(pair.replace(" ", " and/x ") + " " + GAP for pair in pairs))
    assert one.best(baselines.exemplar_scores(one, baselines.co_occurrence_relatedness), 9) == [
        "fire",
        "vote",
    ]


def test_terms_are_related_by_the_abstracts_that_they_share():
    graph = small_graph(abstracts={"Blaze": "The fire and the smoke.", "Election": "The vote."})
    relatedness = baselines.abstract_relatedness(graph, TextReader())
    related = relatedness(article("fire smoke vote okapi").keyterms, np.arange(4))
    assert related[0] == pytest.approx([1, 1, 0, 0])


def test_a_graph_with_no_abstracts_gives_no_relatedness():
    assert baselines.abstract_relatedness(small_graph([("a", "near", "b")]), TextReader()) is None
