from collections import defaultdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shimai.kgrank.keyterms import select_keyterms
from shimai.kgrank.phrases import LONGEST, candidate_phrases, count_phrases, phrase_texts
from tests.shimai.kgrank.documents import tagged


def candidates(document, *, adjectives=True):
    keyterms = select_keyterms(document, adjectives=adjectives, verbs=False)
    phrases = candidate_phrases(document, keyterms, split_at_people=True)
    return set(phrase_texts(document, phrases.only(phrases.wholes > 0)))


def counted(pieces, joins, poor):
    places = defaultdict(list)
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + LONGEST, len(pieces)) + 1):
            if pieces[start] >= 0 and all(joins[start + 1 : end]):
                places[tuple(pieces[start:end])].append(start)
    for phrase, starts in places.items():
        size = len(phrase)
        opens, closes = [not joins[at] for at in starts], [not joins[at + size] for at in starts]
        shown = next((at for at in starts if not poor[at]), starts[-1])
        yield starts[0], size, len(starts), sum(map(min, opens, closes)), shown


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 9), st.booleans()), min_size=1, max_size=60))
def test_phrases_are_counted_as_a_dictionary_would_count_them(tokens):
    pieces, breaks, poor = map(list, zip(*tokens, strict=True))
    joins = [
        0 < at < len(pieces) and breaks[at] < 9 and min(pieces[at - 1 : at + 1]) >= 0
        for at in range(len(pieces) + 1)
    ]
    phrases, _ = count_phrases(np.array(pieces), np.array(joins), np.array(poor))
    assert list(zip(*phrases, strict=True)) == list(counted(pieces, joins, poor))


def test_the_papers_example_gives_its_candidates_with_and_without_adjectives():
    sentence = tagged(
        "Federal Emergency Management Agency has/x become/v the/x ultimate/a patronage backwater"
    )
    agency = "Federal Emergency Management Agency"
    assert candidates(sentence, adjectives=False) == {agency, "patronage backwater"}
    assert candidates(sentence, adjectives=True) == {agency, "ultimate patronage backwater"}


def test_a_phrase_never_crosses_the_end_of_a_sentence_or_title():
    assert candidates(tagged("storm", "damage", title="coast")) == {"coast", "storm", "damage"}


def test_a_chain_breaks_before_a_person():
    assert candidates(tagged("French/a president Macron/nr")) == {"French president", "Macron"}


def test_a_word_said_twice_is_no_compound():
    assert candidates(tagged("地震 地震", language="zh")) == {"地震"}


def test_measures_and_empty_words_are_left_out():
    assert candidates(tagged("latest/a 750-acre/a brush fire")) == {"brush fire"}


def test_latin_words_in_chinese_keep_their_space():
    assert candidates(tagged("Apple/eng Pay/eng 用户", language="zh")) == {"Apple Pay用户"}


def test_an_english_phrase_is_spelled_as_in_the_body():
    assert candidates(tagged("the/x oil spill", title="OIL SPILL")) == {"oil spill"}
