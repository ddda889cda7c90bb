import pytest

from shimai.events.features import elements_of
from shimai.kgrank.preparation import prepare

STREAM = [
    ("香港金管局加息", "香港金融管理局今天宣布加息。金管局表示，港元汇率稳定。"),
    ("以军发动空袭", "以色列国防军发表声明。以军称已击中目标。"),
    ("以军撤出部队", "以色列国防军宣布撤出部队。以军说行动结束。"),
    ("美军演习", "美国海军举行演习。美军说演习顺利。"),
    ("美军部署", "美国空军部署战机。美军说部署完成。"),
    ("韦东奕获奖", "数学家韦东奕获奖。韦东奕表示感谢。"),
    ("韦东奕授课", "教师韦东奕说，他喜欢数学。"),
]


@pytest.fixture(scope="module")
def names_in():
    reader, knowledge = prepare(None, STREAM)
    return lambda text: [each.name for each in elements_of(knowledge.aliases.linked(reader.read(text, "")))]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("以色列国防军", ["以军继续推进", "以色列国防军继续推进"]),
        ("香港金融管理局", ["金管局称香港楼市平稳", "香港金融管理局发出通告"]),
        ("韦东奕", ["韦东奕现身校园"]),
    ],
)
def test_what_the_stream_teaches_gives_each_spelling_one_name(names_in, name, texts):
    assert all(name in names_in(text) for text in texts)


def test_a_short_form_is_not_linked_in_another_place_or_against_a_rival(names_in):
    assert "香港金融管理局" not in names_in("金管局称新加坡楼市平稳")
    assert names_in("美军继续推进") == ["美国"]
