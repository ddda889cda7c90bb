import json
import re

import pytest
from playwright.sync_api import expect

from shimai.articles import missed
from shimai_app.web.api.status_routes import REJECT_KINDS
from shimai_app.web.app import STATIC
from tests.agents.driving import eventually
from tests.shimai_app.web.serving import serving

REFUSED = {
    "not_json": b'{"title": "broken',
    "no_body": json.dumps({"title": "大桥通车", "artile": "今天通车。"}).encode(),
    "empty": b'{"title": "", "content": ""}',
    "garbled": json.dumps({"content": ("青川新建大桥今日通车" * 3).encode().decode("latin-1")}).encode(),
    "too_large": json.dumps({"content": "长" * 200_001}).encode(),
    "no_header": "甲,乙\n丙,丁\n".encode(),
    "cells": "title,content\n甲,乙,丙\n".encode(),
    "shell_output": b'{"_id": ObjectId("65"), "content": "x"}',
    "entities": b'<!DOCTYPE rss [<!ENTITY a "b">]><rss></rss>',
    "format": b"%PDF-1.4",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("status")
    (root / "news.jsonl").write_text(json.dumps({"title": "大桥通车", "content": "今天通车。"}) + "\n")
    follow = ("--follow", root / "news.jsonl", "--follow", root / "gone.jsonl")
    with serving(root / "data", ("serve", *follow)) as site:
        for body in REFUSED.values():
            site.post("/api/articles", content=body)
        eventually(lambda: site.read("/status")["rejects"] == len(REFUSED))
        eventually(lambda: [source["state"] for source in site.read("/sources")] == ["ok", "failing"])
        yield site


def test_each_reason_has_a_kind_that_the_page_can_word(site):
    assert [reject["kind"] for reject in reversed(site.read("/rejects"))] == list(REFUSED)
    assert re.search(REJECT_KINDS["missed"], missed("topic", 0, 1, 2).reason)
    assert {f"reject.{kind}" for kind in REJECT_KINDS} < set(
        json.loads((STATIC / "locales/zh.json").read_bytes())
    )


def test_the_chinese_page_words_rejects_and_sources_with_plain_text_and_local_times(site, visit):
    page = visit(site, "/status")
    row = page.locator("tr", has_text="找不到正文字段")
    expect(row).to_contain_text('"title": "大桥通车"')
    expect(row).to_contain_text(re.compile(r"\d+月\d+日 \d\d:\d\d 提交"))
    assert "no body" not in row.inner_text()
    expect(page.locator("tr", has_text="news.jsonl")).to_contain_text(re.compile("正常.*读取成功"))
    expect(page.locator("tr", has_text="gone.jsonl")).to_contain_text(re.compile("出错.*地址或文件不存在"))
