from shimai.kgrank.preparation import prepare
from shimai.kgrank.ranker import KGRank
from shimai.text.reader import TextReader

ADVERTISEMENT = "炒股就看金算盘研报，助您把握机会！"
BACKGROUND = "该市去年新建了三座跨江大桥和两条地铁。"
UNRELATED = ["小麦迎来丰收", "球队夺得冠军", "博物馆重新开放", "油价连续下跌"]
RELATED = ["青岚迎来暴雨", "青岚启动防汛", "青岚学校停课", "青岚道路积水"]


def test_a_sentence_stamped_on_unrelated_articles_gives_no_phrase_or_lead_but_stays_searchable():
    stream = [(title, f"{ADVERTISEMENT}{title}。") for title in UNRELATED]
    stream += [(title, f"{title}。{BACKGROUND}") for title in RELATED]
    knowledge = prepare(None, stream).knowledge
    assert len(knowledge.snapshot.stated.stock_sentences) == 1

    article = "芯片出口增长", f"{ADVERTISEMENT}芯片出口今年大幅增长。"
    before, after = TextReader().read(*article), knowledge.reader(None, searchable=True).read(*article)
    phrases = ["".join(each.text for each in KGRank(knowledge).rank(one, 10)) for one in (before, after)]
    assert ["金算盘" in text for text in phrases] == [True, False]
    assert (after.lead, after.search_text) == ("芯片出口今年大幅增长。", before.search_text)
