import numpy as np
import pytest

from shimai.kgrank.linking import Linker, cosine, unit_vector
from tests.shimai.kgrank.documents import keyterms_of
from tests.shimai.knowledge.graphs import small_graph


@pytest.fixture(scope="module")
def link():
    graph = small_graph(
        anchors=[("jaguar", "Jaguar Cars", 6), ("jaguar", "Panthera onca", 4)],
        abstracts={
            "Jaguar Cars": "A brand of fast car with a loud motor.",
            "Panthera onca": "A cat of the forest that hunts its prey by the river.",
        },
    )

    def link(sentence):
        keyterms = keyterms_of(sentence)
        anchors = Linker(graph, lambda terms: np.ones(len(terms))).link(keyterms.terms, keyterms.counts, [0])
        return [(graph.label(anchor.entity), round(anchor.prior, 1)) for anchor in anchors]

    return link


def test_the_anchor_prior_decides_when_the_article_gives_no_hint(link):
    assert link("jaguar photo") == [("Jaguar Cars", 0.6)]


def test_an_abstract_like_the_article_outweighs_the_prior(link):
    assert link("jaguar prey forest river") == [("Panthera onca", 0.4)]


def test_a_keyterm_that_the_graph_lacks_has_no_anchor(link):
    assert link("okapi forest") == []


def test_similarity_is_the_cosine_of_tf_idf_weights():
    first, second = unit_vector("ab", np.array([3, 4])), unit_vector("bc", np.array([4, 3]))
    assert cosine(first, second) == pytest.approx(16 / 25)
    assert cosine(first, second, without="b") == 0
