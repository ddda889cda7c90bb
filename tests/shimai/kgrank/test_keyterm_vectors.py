import numpy as np
import pytest

from shimai.kgrank.keyterm_vectors import TermVectors
from shimai.knowledge.vectors import WordVectors
from tests.shimai.kgrank.documents import keyterms_of

HALF = 0.5**0.5
VECTORS = WordVectors.of(["red", "cross"], np.array([[1, 0], [0, 1]], np.float32))


def test_a_name_of_several_words_is_the_mean_of_its_words():
    assert TermVectors(VECTORS).of_term("Red Crosses") == pytest.approx([HALF, HALF])


def test_a_keyterm_with_no_vector_takes_those_of_its_sentences():
    keyterms = keyterms_of("red", "cross roads")
    vectors, are_word_vectors = TermVectors(VECTORS).of_keyterms(keyterms, np.arange(3))
    assert are_word_vectors
    assert vectors.tolist() == [[1, 0], [0, 1], [0, 1]]


def test_shared_sentences_stand_in_before_any_vectors_exist():
    keyterms = keyterms_of("fire and/x smoke", "vote")
    vectors, are_word_vectors = TermVectors(None).of_keyterms(keyterms, np.arange(3))
    assert not are_word_vectors
    assert vectors.ravel() == pytest.approx([HALF, HALF, 0, HALF, HALF, 0, 0, 0, 1])
