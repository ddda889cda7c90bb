from shimai.search.exact import exact_text


def test_the_form_that_indexes_hold_is_frozen():
    assert exact_text("WHO談H1N1", "Café 2020年ab12cd×Ø 地 震") == (
        " who 谈 h 1 n 1 café 2020 年 ab 12 cd × ø 地 ¶ 震 h^ n^ who^ ø^ ^who ^谈 ^h ^1 ^n ^1 "
    )
