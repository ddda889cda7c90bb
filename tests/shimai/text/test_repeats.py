import pytest

from shimai.text.repeats import Said


@pytest.mark.parametrize(
    ("one", "other", "repeats"),
    [
        ("纯苯", "纯苯期货", True),
        ("金管局", "香港金融管理局", True),
        ("以军", "以色列国防军", True),
        ("中巴", "巴中", True),
        ("關稅", "加征关税", True),
        ("PMI", "pmi指数", True),
        ("“小巨人”企业", "小巨人企业", True),
        ("hurricanes", "Atlantic hurricane", True),
        ("Chrome", "ChromeOS", True),
        ("AI", "OpenAI", True),
        ("中国", "中东各国政府", False),
        ("4.5级", "5.4级", False),
        ("US", "users", False),
        ("rain", "Ukraine", False),
    ],
)
def test_a_phrase_that_holds_shortens_or_reorders_another_repeats_it(one, other, repeats):
    for first, second in (one, other), (other, one):
        said = Said()
        assert (said.take(first), said.take(second)) == (True, not repeats)
