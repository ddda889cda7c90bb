"""The fitted ranker, on model-written articles that it was not fitted on."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shimai
from shimai.kgrank.chinese.phrase_evidence import NAMES
from shimai.kgrank.explanation import explain
from shimai.kgrank.preparation import prepare
from shimai.kgrank.ranker import KGRank
from tests.shimai.kgrank.documents import tagged

PARKS = (
    "青岚市纳入“免申即享”清单企业达4.2万户",
    "青岚市已有4.2万户企业纳入“免申即享”清单，兑现资金3亿元（人民币，下同）。"
    "市政府将着力优化营商环境，扩大“免申即享”清单。王女士说，营商环境好了，王女士的公司也在清单上。",
)


def texts(title, content, top=10):
    return [phrase.text for phrase in shimai.keyphrases(content, title=title, top=top)]


def evidence(*sentences, title=""):
    document = tagged(*sentences, title=title, language="zh")
    phrases, rows, _ = next(KGRank(prepare(None).knowledge).trace_all([document])).candidates
    spans = zip(phrases.shown, phrases.lengths, rows.tolist(), strict=True)
    return {
        "".join(document.words[start : start + length]): dict(zip(NAMES, row, strict=True))
        for start, length, row in spans
    }


def test_terms_come_whole_and_without_measures_asides_or_withheld_names():
    found = texts(*PARKS, top=5)
    assert "营商环境" in found and any("免申即享" in text for text in found)
    assert not any(junk in text for text in found for junk in ("万户", "下同", "着力", "王女士"))


@pytest.mark.parametrize(
    ("title", "content", "written"),
    [
        ("华为发布昇腾芯片", "华为今天发布昇腾芯片。昇腾芯片将用于服务器。", "昇腾"),
        ("美國宣布加徵關稅", "美國政府宣布加徵關稅。關稅下月生效，美國企業表示反對。", "美國"),
        ("SK 海力士盈利创新高", "SK 海力士发布财报。SK 海力士称需求强劲。", "SK 海力士"),
        ("苹果推送 iOS 26.3 更新", "苹果今天推送 iOS 26.3 更新。iOS 26.3 修复了漏洞。", "iOS 26.3"),
    ],
)
def test_a_phrase_is_shown_as_it_is_written(title, content, written):
    found = texts(title, content, top=5)
    assert any(written in text for text in found)
    assert all(text in title or text in content for text in found)


def test_the_evidence_on_a_phrase_is_as_counted_on_paper():
    rows = evidence("森林 火灾 蔓延/v ,/x 森林 火灾", "火灾 的/x 损失", title="西昌/ns 森林 火灾")
    whole, part = rows["森林火灾"], rows["森林"]
    assert whole["frequency"] == pytest.approx(math.log(3))
    assert (whole["headline"], whole["position in lead"], whole["form tokens"]) == (1, 1, 2)
    assert (whole["wholeness share of first"], whole["wholeness share of last"]) == (1, 0.75)
    assert whole["wholeness before place"] == whole["wholeness after verb"] == pytest.approx(1 / 3)
    assert (part["wholeness bound after"], whole["wholeness bound after"]) == (1, 0)


def test_a_candidate_never_ends_in_a_particle_or_has_half_a_pair_of_quotes():
    rows = evidence(title="推出/v “/x 安心 ”/x 计划 的/uj 城市")
    assert "“安心”计划" in rows
    assert all(text.count("“") == text.count("”") and "的" not in text for text in rows)


def test_the_parts_multiply_to_the_score_and_a_batch_ranks_as_one_article_does():
    reader, knowledge = prepare(None)
    ranker, document = KGRank(knowledge), reader.read(*PARKS)
    explained = explain(ranker, document, 10).keyphrases
    assert [(one.text, pytest.approx(math.prod(one.parts.values()))) for one in explained] == [
        (phrase.text, phrase.score) for phrase in ranker.rank(document, 10)
    ]
    assert explained[0].parts["headline"] > 1 and "pagerank" in explained[0].parts
    assert list(ranker.rank_all([reader.read("", "。"), document], 10)) == [[], ranker.rank(document, 10)]


PIECES = [
    "森林",
    "火灾",
    "西昌市",
    "蔓延",
    "的",
    "“",
    "”",
    "《",
    "》",
    "(",
    ")",
    "，",
    "。",
    "\n",
    "AI",
    "7.8级",
]
scraps = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(st.lists(st.tuples(scraps, scraps), min_size=1, max_size=5))
def test_no_article_of_a_batch_changes_the_phrases_of_another(articles):
    reader, knowledge = prepare(None)
    ranker, documents = KGRank(knowledge), list(reader.read_all(articles))
    assert list(ranker.rank_all(documents, 10)) == [ranker.rank(document, 10) for document in documents]
