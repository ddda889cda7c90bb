import pytest

from shimai.evaluation.corpus import Sentence, Text
from shimai.evaluation.lda import lda_groups
from shimai.evaluation.true_titles import event_titles
from shimai.text.search_terms import SearchSegmenter

FIRE = ["记者手记：难忘的一夜", "西昌森林火灾", "西昌森林火灾事件已有人员牺牲", "人员牺牲"]
QUAKE = ["泸定地震", "泸定地震事件救援进展", "救援进展"]
TEXTS = [Text(headline, headline, []) for headline in FIRE + QUAKE]


def titles(fire, quake):
    truth = dict.fromkeys(FIRE, fire) | dict.fromkeys(QUAKE, quake)
    return list(event_titles(TEXTS, truth, SearchSegmenter().terms).values())


def test_a_label_that_is_a_text_is_the_title():
    assert titles("2020年西昌森林火灾", "泸定地震") == ["2020年西昌森林火灾", "泸定地震"]


@pytest.mark.parametrize("labels", [("831", "2554"), ("事件1", "事件2"), ("xichang-fire", "e9f3")])
def test_any_other_label_gives_way_to_the_most_central_headline(labels):
    assert titles(*labels) == [FIRE[2], QUAKE[1]]


def test_lda_parts_two_plain_topics_and_queries_each_by_its_words():
    stories = ["smoke blaze forest wind ash", "rain river dam boat mud"]
    texts = [Text(str(n), "", [Sentence([], ["said", *stories[n % 2].split() * 3])]) for n in range(20)]
    groups = lda_groups(texts, 2)
    assert len(groups) == 2
    for group in groups:
        [story] = {stories[int(member) % 2] for member in group.article_ids}
        assert {word for query in group.queries for word in query.text.split()} == set(story.split())
    assert lda_groups(texts[:1], 1) == []
