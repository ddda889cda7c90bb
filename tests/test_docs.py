import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from docs.write_reference import PAGE, reference

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PRODUCT = ("agents", "indexer", "shimai", "shimai_app", "streams")


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_in(page):
    inline = [child for token in parsed(page) for child in token.children or ()]
    return [link for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]


def anchors_of(page):
    """As GitHub makes them from headings."""
    tokens = parsed(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors_of(target))


def named_in_code(pattern):
    files = [ROOT / "docker-compose.yml", *(path for name in PRODUCT for path in (ROOT / name).rglob("*.py"))]
    return {found for path in files for found in re.findall(pattern, path.read_text("utf-8"))}


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run python -m docs.write_reference"


def test_the_reference_has_every_setting_that_the_code_names():
    listed = set(re.findall(r"^- `(SHIMAI_\w+)`", reference(), re.MULTILINE))
    assert named_in_code(r"\bSHIMAI_[A-Z_]*[A-Z]\b") - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in links_in(page) if not resolves(link, page)] == []


def test_every_page_that_the_code_names_exists():
    assert [name for name in named_in_code(r"docs/[\w-]+\.md") if not (ROOT / name).exists()] == []


def test_the_two_readmes_give_the_same_commands_figures_and_pages():
    def facts(page):
        text = page.read_text("utf-8")
        commands = [line.strip() for line in re.findall(r"^(?:python3|shimai) [^#\n]*", text, re.MULTILINE)]
        figures = re.findall(r"\| ([\d.,]+) \| ([\d.,]+) \|", text)
        return commands, figures, {link for link in links_in(page) if not link.startswith("README")}

    assert facts(ROOT / "README.md") == facts(ROOT / "README.zh.md")
