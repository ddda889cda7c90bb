import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shimai
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.kgrank.settings import Settings

FIRE = (
    "四川省凉山州西昌市发生森林火灾，火势向泸山方向蔓延。当地组织消防队员连夜扑救森林火灾，并转移了附近的居民。"
    "气象部门说，大风使森林火灾更难控制，消防队员正在开挖隔离带。"
)
SPILL = (
    "Crews fought a large oil spill off the coast of Norway on Tuesday. The oil spill began when a tanker "
    "struck a reef, and it now threatens salmon farms. Owners of the salmon farms have asked for help."
)


def texts(*arguments, **options):
    return [phrase.text for phrase in shimai.keyphrases(*arguments, **options)]


def test_a_chinese_article_gives_its_place_and_its_subject():
    assert set(texts(FIRE, title="西昌发生森林火灾", top=2)) == {"西昌", "森林火灾"}


def test_an_english_article_gives_whole_noun_phrases():
    assert texts(SPILL, top=2) == ["large oil spill", "salmon farms"]


def test_the_papers_score_can_be_chosen_and_leaves_adjectives_out():
    assert "large oil spill" in texts(SPILL)
    assert "large oil spill" not in texts(SPILL, settings=Settings(score="paper"))


def test_no_phrase_holds_a_dateline_byline_editor_or_notice():
    text = f"新华社加德满都4月25日电（记者 王小川）{FIRE}\n（责任编辑：李大海）\n版权所有"
    found = " ".join(texts(text, top=200))
    assert "森林火灾" in found
    assert [w for w in ("新华社", "加德满都", "记者", "王小川", "编辑", "李大海", "版权") if w in found] == []


@pytest.mark.parametrize(
    "name",
    ["MH370", "MU5735", "7.8级", "7·23", "歼-20", "COVID-19", "SK-II", "马克龙", "泽连斯基", "宁德时代"],
)
def test_a_code_or_name_stays_whole(name):
    found = texts(f"外界持续关注{name}的最新消息。有关{name}的讨论很多。", top=50)
    assert [phrase for phrase in found if set(phrase) & set(name)] == [name]


def test_full_width_equals_half_width():
    assert texts("搜救队在寻找ＭＨ３７０的残骸。") == texts("搜救队在寻找MH370的残骸。")


def test_a_name_abbreviated_in_the_title_is_given_in_full():
    found = texts("俄罗斯的小麦出口连续三年增长。", title="俄小麦出口增长", top=20)
    assert "俄罗斯" in found
    assert "俄" not in found


def test_the_user_dictionary_is_honoured(tmp_path):
    folder = DataFolder(tmp_path)
    folder.knowledge.mkdir()
    folder.dictionary.write_text("SK-II\nEdu Trust认证 2000\n", "utf-8")
    text = "这所学校拿到了Edu Trust认证，还同SK-II签了约。"
    assert {"Edu Trust认证", "SK-II"} <= set(texts(text, data=tmp_path))


@pytest.mark.parametrize("text", ["", " \n", "的了和是", "!!!", "12345", "the of and"])
def test_a_text_with_no_keyterm_has_no_phrase(text):
    assert texts(text) == []


@given(st.text(), st.text())
def test_any_text_gives_only_printable_phrases(title, text):
    assert all(phrase.strip() and phrase.isprintable() for phrase in texts(text, title=title))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": b"bytes"}, "text must be a str"),
        ({"text": FIRE, "title": None}, "title must be a str"),
        ({"text": FIRE, "top": 0}, "top must be 1 or more"),
        ({"text": FIRE, "data": "no/such/folder"}, "no data folder"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(ShimaiError, match=cause):
        shimai.keyphrases(**arguments)


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, check=True
    ).stdout


def test_importing_the_package_loads_nothing_heavy():
    assert python("import shimai, sys; print({'numpy', 'rjieba'} & set(sys.modules))") == b"set()\n"


def test_results_do_not_depend_on_the_hash_seed():
    code = f"import shimai; print([shimai.keyphrases(text, top=30) for text in {[FIRE, SPILL]!a}])"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")
