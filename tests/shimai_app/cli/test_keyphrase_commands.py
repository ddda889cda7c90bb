import json
import sys

import pytest
from typer.testing import CliRunner

import shimai
from shimai.errors import ShimaiError
from shimai_app.cli.command_group import build_app
from tests.shimai.test_api import FIRE, SPILL

ARTICLES = [
    {"id": "fire", "title": "西昌发生森林火灾", "content": FIRE, "keyphrases": ["森林火灾", "西昌", "烈士"]},
    {"id": "spill", "title": "", "content": SPILL, "keyphrases": "oil spills; lawsuit"},
]


@pytest.fixture
def news(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHIMAI_DATA", raising=False)

    def write(*rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "news.jsonl").write_text("\n".join(lines), "utf-8")
        return "news.jsonl"

    return write


def run(*arguments):
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def test_each_article_gets_a_line_with_the_librarys_phrases_and_nothing_is_stored(news, tmp_path):
    assert rows("keyphrases", news(*ARTICLES), "--top", "3", "--no-learn") == [
        {
            "id": one["id"],
            "keyphrases": [
                {"text": phrase.text, "score": phrase.score}
                for phrase in shimai.keyphrases(one["content"], title=one["title"], top=3)
            ],
        }
        for one in ARTICLES
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["news.jsonl"]


def test_a_word_that_every_article_of_the_file_has_is_ranked_down(news):
    file = news(*({"id": f"n{at}", "content": f"The walrus met the okapi in pen {at}."} for at in range(200)))
    learned, alone = (rows("keyphrases", file, *more)[0]["keyphrases"][0] for more in ([], ["--no-learn"]))
    assert learned["score"] < 0.95 * alone["score"]


def test_articles_past_those_learned_from_are_ranked_too(news, monkeypatch):
    monkeypatch.setattr("shimai.kgrank.preparation.LEARNED_TEXTS", 1)
    assert [row["id"] for row in rows("keyphrases", news(*ARTICLES))] == ["fire", "spill"]


def test_explain_shows_an_imported_graphs_links_and_paths(news, tmp_path):
    (tmp_path / "graph.tsv").write_text("tanker\tcarries\tpetroleum\noil\tkind of\tpetroleum\n", "utf-8")
    run("graph", "import", "graph.tsv", "--data", "data")
    arguments = ("keyphrases", news(ARTICLES[1]), "--explain", "--data", "data", "-r", "1")
    (row,) = rows(*arguments)
    assert {"oil", "tanker"} <= {link["entity"] for link in row["links"]}
    assert [path["nodes"] for path in row["paths"]] == [["oil", "petroleum", "tanker"]]
    assert "oil –kind of– petroleum –carries– tanker" in run(*arguments).stdout
    assert rows(*arguments, "--hops", "1")[0]["paths"] == []


def test_the_papers_score_has_only_its_three_parts(news):
    (row,) = rows("keyphrases", news(ARTICLES[1]), "--explain", "--score", "paper", "--clustering", "kmeans")
    parts = row["keyphrases"][0]["parts"]
    assert list(parts) == ["pagerank", "frequency", "position"]


def test_an_articles_text_cannot_steer_the_terminal(news):
    shown = run(
        "keyphrases", news({"id": "a\x1b[2J", "title": "[red]西昌\x1b[31m火灾", "content": FIRE})
    ).stdout
    assert "\x1b" not in shown
    assert "森林火灾" in shown


def test_a_broken_record_is_reported_and_the_rest_are_ranked(news):
    result = run("keyphrases", news(ARTICLES[0], "{broken", ARTICLES[1]), "--json")
    assert len(result.stdout.splitlines()) == 2
    assert "Refused news.jsonl:2" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--data", "typo"], "no data folder at typo"), (["--hops", "9"], "from 0 to 3, not 9")],
)
def test_a_bad_option_is_refused_with_its_cause(news, options, cause):
    with pytest.raises(ShimaiError, match=cause):
        run("keyphrases", news(*ARTICLES), *options)


def test_input_with_no_article_is_an_error(news):
    with pytest.raises(ShimaiError, match="every record was refused"):
        run("keyphrases", news({"id": "empty", "title": "", "content": ""}))


def test_evaluate_scores_kgrank_each_baseline_and_the_ablations(news):
    silent = {"id": "silent", "content": "It is as it was.", "keyphrases": ["nothing"]}
    results = {row["method"]: row for row in rows("evaluate", "keyphrases", news(*ARTICLES, silent))}
    assert [row["method"] for row in results.values() if row["group"] == "baseline"] == [
        *("TF-IDF", "PTF-POS", "SingleRank", "ExpandRank", "SCCooccurrence", "SCWiki"),
        *("jieba TF-IDF", "jieba TextRank"),
    ]
    assert {"KGRank, no graph", "KGRank, each article alone", "paper's score, adjectives"} <= set(results)
    assert [scores["top"] for scores in results["KGRank"]["scores"]] == [5, 10, 15, 20]
    assert results["KGRank"]["scores"][0] == pytest.approx(
        {"top": 5, "precision": 2 / 15, "recall": 2 / 6, "f1": 4 / 21}
    )


def test_evaluate_without_jieba_runs_the_rest_and_says_what_to_install(news, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "jieba.analyse", None)
    results = rows("evaluate", "keyphrases", news(*ARTICLES), "--no-ablations")
    assert results[-1]["method"] == "SCWiki"
    assert "pip install jieba" in caplog.text


def test_evaluate_prints_a_table_and_skips_unlabelled_articles(news):
    fire = {"title": "西昌发生森林火灾", "content": FIRE, "关键词": "森林火灾、西昌、烈士"}
    file = news(fire, {"id": "unlabelled", "content": SPILL})
    options = ("--field", "keyphrases=关键词", "--top", "2", "--no-baselines", "--no-ablations")
    result = run("evaluate", "keyphrases", file, *options)
    header, first, *_ = (line.split() for line in result.stdout.splitlines())
    assert (header, first) == (["method", "P@2", "R@2", "F1@2"], ["KGRank", "1.000", "0.667", "0.800"])
    assert "1 of 2 articles" in result.stderr


@pytest.mark.parametrize(
    ("gold", "cause"), [(None, "Name their field with --field"), ([1], "news.jsonl:1: the keyphrases")]
)
def test_evaluate_refuses_missing_or_malformed_gold(news, gold, cause):
    with pytest.raises(ShimaiError, match=cause):
        run("evaluate", "keyphrases", news(ARTICLES[0] | {"keyphrases": gold}))


@pytest.mark.parametrize(("fact", "listed"), [("远岚控股\t别名\t青鸾银行", 1), ("青鸾银行\t类型\t公司", 2)])
def test_an_imported_graphs_other_name_for_a_body_is_not_listed_beside_it(news, tmp_path, fact, listed):
    (tmp_path / "graph.tsv").write_text(f"远岚控股\t类型\t公司\n{fact}\n", "utf-8")
    run("graph", "import", "graph.tsv", "--data", "data")
    content = "远岚控股宣布重组。据悉，青鸾银行的负债很多，青鸾银行已出售资产。"
    (row,) = rows("keyphrases", news({"title": "远岚控股重组", "content": content}), "--data", "data")
    assert sum(each["text"].startswith(("远岚", "青鸾")) for each in row["keyphrases"]) == listed
