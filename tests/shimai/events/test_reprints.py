import pytest

from shimai.events.reprints import is_reprint
from tests.agents.news_stream import news

NOTICE = (
    "{}发生地震，震源深度{}千米。震中附近人口密度较低，周边多为山地，暂无人员伤亡报告。应急部门已派出工作组核查灾情，"
    "铁路和电力部门正在排查线路。专家提醒居民远离危房，注意防范余震和次生地质灾害，不要轻信和传播未经证实的消息。"
)


@pytest.mark.parametrize(
    ("where", "depth", "expected"), [("沙雅县", 10, True), ("双湖县", 10, False), ("沙雅县", 25, False)]
)
def test_a_notice_with_its_own_place_or_figure_is_no_reprint(where, depth, expected):
    one, other = (news("a", "", NOTICE.format(*facts)).analysis for facts in [("沙雅县", 10), (where, depth)])
    assert is_reprint(one, other) is expected
