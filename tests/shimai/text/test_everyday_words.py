import pytest


@pytest.mark.parametrize(
    ("title", "word"),
    [
        ("航班暂停", "暂停"),
        ("候鸟飞抵湿地", "湿地"),
        ("果实挂满枝头", "果实"),
        ("提高结构的刚度", "刚度"),
        ("寒潮席卷中原", "中原"),
        ("国足输球", "国足"),
        ("演员因病去世", "去世"),
        ("话题登上热搜", "热搜"),
        ("观众吐槽剧情", "吐槽"),
    ],
)
def test_a_content_word_that_jieba_gets_wrong_has_a_term_and_a_content_tag(read, title, word):
    document = read("", title)
    assert document.tags[document.terms.index(word)] in ("n", "v", "a")


def test_adverbs_times_and_amounts_stay_stop_words(read):
    assert not any(read("必须 分别 最终 不断 周一 下午 多个 五一 附近").terms)


@pytest.mark.parametrize(
    ("title", "name", "kind"),
    [("东部战区举行演习", "东部战区", "organisation"), ("大S起诉前夫", "大S", "name")],
)
def test_a_name_that_opens_with_a_function_word_is_kept(names, title, name, kind):
    assert names("", title) == {name: kind}


def test_pieces_that_only_ever_follow_one_noun_are_no_name(names):
    assert names("渔民反对核污染水排海。核污染水排海引发抗议。") == {}
    assert names("锦织圭晋级。球员锦织圭赢得比赛。") == {"锦织圭": "name"}
