import json
import lzma
import math
import tracemalloc
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.errors import ShimaiError
from shimai.evaluation.keyphrases.experiments import GoldArticle, evaluate_keyphrases
from shimai.kgrank.explanation import explain
from shimai.kgrank.ranker import KGRank
from shimai.kgrank.settings import Settings
from shimai.knowledge.loading import Knowledge
from tests.shimai.kgrank.documents import tagged
from tests.shimai.knowledge.graphs import small_graph

GAP = "./x " * 10
# The paper's example: the two never share a window, and "picnic" is as frequent as "disaster" and earlier.
STORM = tagged(f"Andrew/nz coast Andrew/nz {GAP} picnic {GAP} disaster")


@pytest.fixture(scope="module")
def knowledge():
    triples = [
        ("Andrew", "instance of", "cyclone"),
        ("cyclone", "kind of", "disaster"),
        ("ale", "kind of", "beer"),
    ]
    return Knowledge(small_graph(triples))


def pagerank_of(word, knowledge, **settings):
    phrases = explain(KGRank(knowledge, Settings(score="paper", clusters=1, **settings)), STORM, 9).keyphrases
    return next(phrase.parts["pagerank"] for phrase in phrases if phrase.text == word)


def test_a_graph_path_lifts_a_keyterm_that_no_window_joins_to_the_topic(knowledge):
    assert pagerank_of("disaster", knowledge) > 2 * pagerank_of("picnic", knowledge)


@pytest.mark.parametrize("settings", [{"hops": 0}, {"hops": 1}, {"alpha": 0.0}, {"tau": 1.0}])
def test_each_of_the_papers_limits_can_cut_a_path(knowledge, settings):
    document = tagged("Andrew/nz", GAP, "disaster", GAP, "beer")
    assert explain(KGRank(knowledge, Settings(clusters=1)), document, 9).paths
    assert not explain(KGRank(knowledge, Settings(clusters=1, **settings)), document, 9).paths


def test_paths_are_sought_only_within_a_cluster(knowledge):
    explanation = explain(
        KGRank(knowledge, Settings(clusters=2)), tagged("Andrew/nz coast", "disaster aid"), 9
    )
    assert sorted(map(sorted, explanation.clusters)) == [["Andrew", "coast"], ["aid", "disaster"]]
    assert len(explanation.links) == 2
    assert explanation.paths == []


def test_a_rarer_predicate_carries_more_rank(knowledge):
    assert pagerank_of("disaster", knowledge) < pagerank_of("disaster", knowledge, edge_weights=False)


def test_the_explanation_names_the_path_and_its_parts_multiply_to_each_score(knowledge):
    ranker = KGRank(knowledge)
    explanation = explain(ranker, STORM, 9)
    (path,) = explanation.paths
    assert (path.nodes, path.predicates) == (["Andrew", "cyclone", "disaster"], ["instance of", "kind of"])
    assert [(one.text, pytest.approx(math.prod(one.parts.values()))) for one in explanation.keyphrases] == [
        (phrase.text, phrase.score) for phrase in ranker.rank(STORM, 9)
    ]


TOKENS = st.sampled_from(
    ["Andrew/nz", "disaster", "beer", "火灾", "性/x", "抗/x", "访问/v", "red/a", "李雷/nr", ",/x"]
)
SENTENCES = st.lists(st.lists(TOKENS, max_size=12).map(" ".join), min_size=1, max_size=5)


@given(
    SENTENCES,
    st.sampled_from(["zh", "en"]),
    st.sampled_from(["spectral", "kmeans", "affinity"]),
    st.sampled_from(["shimai", "paper"]),
)
def test_any_text_gives_distinct_phrases_in_order_and_more_only_adds(
    knowledge, sentences, language, method, score
):
    document = tagged(*sentences[1:], title=sentences[0], language=language)
    ranker = KGRank(knowledge, Settings(clustering=method, score=score))
    phrases = ranker.rank(document, 20)
    scores = [phrase.score for phrase in phrases]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score < math.inf for score in scores)
    assert len({phrase.text for phrase in phrases}) == len(phrases)
    if score == "shimai":
        texts = [phrase.text.lower() for phrase in phrases]
        assert not any(one in other for one, other in permutations(texts, 2))
    assert ranker.rank(document, 3) == phrases[:3]


def test_memory_grows_in_step_with_a_very_long_article(knowledge):
    def peak(sentences):
        document = tagged(*(f"w{at} w{at // 2} w{at // 3}" for at in range(sentences)))
        tracemalloc.start()
        assert len(KGRank(knowledge).rank(document, 10)) == 10
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(100)
    assert peak(16_000) < 12 * peak(2_000)


@pytest.mark.parametrize(
    "settings",
    [
        {"clusters": 0},
        {"hops": 4},
        {"tau": math.nan},
        {"alpha": -1},
        {"clustering": "dbscan"},
        {"score": "x"},
    ],
)
def test_a_setting_out_of_range_is_refused_with_its_name_and_value(settings):
    ((name, value),) = settings.items()
    with pytest.raises(ShimaiError, match=f"{name}.* must be .*{value}"):
        Settings(**settings)


def test_affinity_propagation_refuses_an_r_that_it_would_ignore():
    with pytest.raises(ShimaiError, match="leave r out"):
        Settings(clustering="affinity", clusters=3)


@pytest.mark.parametrize(
    ("name", "top", "bar"), [("sohu-2013", 3, 0.35), ("csl", 5, 0.23), ("duc2001", 10, 0.37)]
)
def test_real_labelled_sets_reach_the_bar(real_data, name, top, bar):
    with lzma.open(real_data / "keyphrases" / f"{name}.jsonl.xz") as lines:
        articles = [
            GoldArticle(row["title"], row["content"], row["keyphrases"]) for row in map(json.loads, lines)
        ]
    result = next(evaluate_keyphrases(articles, None, [top], ["kgrank"]))
    assert result.scores[0].f1 >= bar
