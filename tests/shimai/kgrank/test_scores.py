import math

import numpy as np
import pytest

from shimai.kgrank.keyterms import select_keyterms
from shimai.kgrank.phrases import candidate_phrases, phrase_texts
from shimai.kgrank.scoring import english_score, paper_score
from tests.shimai.kgrank.documents import tagged


def analysed(document):
    keyterms = select_keyterms(document, adjectives=True, verbs=True)
    phrases = candidate_phrases(document, keyterms, split_at_people=True)
    return keyterms, phrases, phrase_texts(document, phrases)


def default_parts(document, ranks=None, idf=None, topic=None):
    keyterms, phrases, texts = analysed(document)
    ones = np.ones(len(keyterms.terms))
    by_keyterm = (np.array(ranks or ones), np.array(idf or ones), np.array(topic or ones * 0))
    parts = english_score(keyterms, phrases, *by_keyterm)
    return {text: {name: values[at] for name, values in parts.items()} for at, text in enumerate(texts)}


def test_the_papers_score_is_frequency_over_position_times_summed_rank_for_whole_chains():
    keyterms, phrases, texts = analysed(tagged("the/x oil spill hit/x Alaska/ns", "an/x oil spill"))
    scores = math.prod(paper_score(keyterms, phrases, np.array([0.5, 0.3, 0.2])).values())
    expected = {"oil": 0, "spill": 0, "oil spill": 2 / 2 * 0.8, "Alaska": 1 / 5 * 0.2}
    assert dict(zip(texts, scores, strict=True)) == pytest.approx(expected)


def test_each_part_of_an_english_score_is_as_worked_out_on_paper():
    document = tagged("a/x oil spill", "oil spill crews", title="spill")
    parts = default_parts(document, ranks=[0.3, 0.2, 0.5], idf=[6.0, 2.0, 1.0], topic=[0.4, 0.0, 0.0])
    assert parts["oil spill"] == pytest.approx(
        {
            "pagerank": 0.25**0.5,
            "position": (10 / 12 * 10 / 11) ** 0.25,  # it starts at token 2, and its keyterms at 0 and 2
            "rarity": 4**0.5,
            "topic": math.exp(0.1),
            "prominence": 1,
            "wholeness": 1.5 / 2.5,
            "form": 1,
        }
    )
    assert (parts["spill"]["prominence"], parts["spill"]["form"]) == pytest.approx((3, 1 / 3))


def test_an_english_title_lifts_its_whole_chain_but_not_any_run_within_it():
    parts = default_parts(tagged("repairs", title="cable internet outage"))
    assert (parts["cable internet outage"]["prominence"], parts["cable internet"]["prominence"]) == (3, 1)
