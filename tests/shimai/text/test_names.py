import pytest

from shimai.text.chinese.numerals import number
from shimai.text.reader import TextReader


@pytest.mark.parametrize(
    ("written", "word", "kind"),
    [
        ("ＭＨ３７０", "MH370", "code"),
        ("MU5735", "MU5735", "code"),
        ("7.8级", "7.8级", "figure"),
        ("７．８级", "7.8级", "figure"),
        ("7·23", "7·23", "date"),
        ("歼-20", "歼-20", "code"),
        ("运-20", "运-20", "code"),
        ("COVID-19", "COVID-19", "code"),
        ("SK-II", "SK-II", "name"),
        ("马克龙", "马克龙", "person"),
        ("泽连斯基", "泽连斯基", "person"),
        ("宁德时代", "宁德时代", "organisation"),
        ("尼泊尔", "尼泊尔", "place"),
        ("华为", "华为", "organisation"),
        ("神舟十八号", "神舟十八号", "code"),
    ],
)
@pytest.mark.parametrize("sentence", ["{}", "各方都在关注{}的最新进展。", "他和{}有关。"])
def test_a_name_is_one_token_of_the_right_kind(read, written, word, kind, sentence):
    document = read(sentence.format(written))
    assert [(document.words[m.token], m.kind) for m in document.mentions] == [(word, kind)]
    assert document.terms[document.mentions[0].token]


def test_everyday_words_are_not_names(names):
    assert names("文明城市的明星顾客严格执行规定，高水平的智能化设备带来和平与幸福感。") == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("第十一次会议", "第11次会议"),
        ("西昌", "西昌市"),
        ("尼泊爾加德滿都", "尼泊尔加德满都"),
        ("唐纳德·特朗普", "特朗普"),
        ("埃隆•马斯克", "马斯克"),
        ("“3.21”爆炸", "“3·21”爆炸"),
        ("歼20", "歼-20"),
        ("世界卫生组织", "世卫组织"),
        ("印尼", "印度尼西亚"),
        ("十三届", "第十三届"),
        ("广州市公安局", "广州公安局"),
    ],
)
def test_two_spellings_give_one_name(names, one, other):
    assert names(one) == names(other) != {}


def test_meetings_differ_by_their_ordinals(names):
    assert names("委员会第十次会议") == {"第10次": "ordinal"}
    assert names("委员会第十一次会议") == {"第11次": "ordinal"}
    assert names("他第一次坐火车。") == {}


@pytest.mark.parametrize(
    ("numeral", "value"), [("十", 10), ("二十一", 21), ("一百零五", 105), ("两", 2), ("〇九", 9)]
)
def test_chinese_numerals_are_read(numeral, value):
    assert number(numeral) == value


@pytest.mark.parametrize(
    ("text", "name", "within"),
    [
        ("藤县发生山火。", "藤县", ("梧州", "广西", "中国")),
        ("西昌市发生山火。", "西昌", ("凉山", "四川", "中国")),
        ("加德满都发生地震。", "加德满都", ("尼泊尔",)),
        ("台东县发生地震。", "台东", ("台湾", "中国")),
        ("罗马发生地震。", "罗马", ("意大利",)),
        ("贝尔格莱德发生地震。", "贝尔格莱德", ("塞尔维亚",)),
        ("长春下雪，朝阳区停课。", "朝阳区", ("长春", "吉林", "中国")),
        ("北京下雪，朝阳区停课。", "朝阳区", ("北京", "中国")),
        ("首尔龙山区发生事故。", "龙山区", ("首尔", "韩国")),
        ("藤县莫埌村发生山火。", "莫埌村", ("藤县", "梧州", "广西", "中国")),
    ],
)
def test_a_place_lies_within_others(read, text, name, within):
    assert {m.name: m.within for m in read(text).mentions}[name] == within


def test_a_county_with_an_everyday_name_needs_its_city(names):
    assert "和平县" not in names("广东各界呼吁和平。")
    assert "和平县" in names("河源的和平遭遇暴雨。")


@pytest.mark.parametrize(
    ("title", "body", "countries"),
    [
        ("日媒：美方已知情", "", {"日本", "美国"}),
        ("中美举行会谈", "", {"中国", "美国"}),
        ("俄乌举行会谈", "乌克兰派出代表。", {"俄罗斯", "乌克兰"}),
        ("巴方回应", "巴基斯坦发表声明。", {"巴基斯坦"}),
        ("巴方回应", "", set()),
    ],
)
def test_abbreviations_name_countries_where_that_is_safe(names, title, body, countries):
    assert set(names(body, title)) == countries


def test_one_character_in_a_headline_is_a_country_that_the_body_names(read):
    assert read("意大利公布了数据。", "意新增病例下降").mentions[0].token == 0
    assert read("公布了数据。", "意新增病例下降").mentions == []


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("嫌疑人王某已被控制。", "王某", "person"),
        ("司机周某春被拘留。", "周某春", "person"),
        ("副局长欧阳澍表示，道路已恢复。", "欧阳澍", "person"),
        ("村民王建国说，水退了。", "王建国", "person"),
        ("总理科瓦连科夫表示同意。", "科瓦连科夫", "person"),
        ("伊万·科瓦连科夫抵达现场。", "科瓦连科夫", "person"),
        ("澄岚科技有限公司发布公告。", "澄岚科技", "organisation"),
        ("伤者被送往桂林市人民医院。", "桂林人民医院", "organisation"),
        ("电影《长夜的灯塔》上映。", "长夜的灯塔", "name"),
        ("台风“山竹”登陆。", "山竹", "name"),
    ],
)
def test_unlisted_names_are_found_by_their_form(names, text, name, kind):
    assert names(text)[name] == kind


def test_an_organisation_also_mentions_its_place(names):
    assert names("广州市公安局通报了案情。") == {"广州公安局": "organisation", "广州": "place"}


def test_outlets_and_their_reporters_are_not_mentions(names):
    assert names("据路透社和《纽约时报》报道，央视记者王晓岚从湖北日报获悉此事。") == {}


def test_learned_names_mend_words_but_not_search():
    text = "星河汽车发布了新车。"
    plain, taught = TextReader().read("", text), TextReader(names={"星河汽车": "organisation"}).read("", text)
    assert "星河汽车" not in plain.words
    assert [(m.name, m.kind) for m in taught.mentions] == [("星河汽车", "organisation")]
    assert taught.search_text == plain.search_text


def test_words_that_jieba_takes_for_adverbs_are_counted(read):
    assert read("首相反对立法").terms == ["首相", "反对", "立法"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("摩根大通宣布裁员", "摩根大通"),
        ("伊朗核设施遇袭", "伊朗"),
        ("俄国防部发表声明", "俄国防部"),
        ("刘又青获奖，刘又青很高兴", "刘又青"),
        ("新款 iPhone 17 Pro 开售", "iPhone 17 Pro"),
        ("Google 2025年裁员", "Google"),
        ("Google I/O 2025开幕", "Google"),
        ("NBA 30支球队参赛", "NBA"),
        ("美国海军部署航母", "美国"),
    ],
)
def test_a_name_is_one_word_where_rjieba_cuts_it_otherwise(read, text, word):
    assert word in read("", text).words


def test_a_county_that_the_article_places_is_not_taken_for_half_a_name(read):
    assert "大通" in read("", "青海的专家摩根大通之行结束").words


def test_the_rest_of_a_figure_is_no_term(read):
    assert "万户" not in read("", "已有23.1万户企业受益").terms
    assert "余额" in read("", "M2余额增长").terms


def test_a_newspapers_page_is_no_part_of_the_headline_and_the_lead_keeps_its_characters(read):
    document = read("昇腾芯片发布，销量提升。", "01版 - 新品发布")
    assert (document.headline, document.lead) == ("新品发布", "昇腾芯片发布，销量提升。")
