"""A briefing as a Word file. Its look is in named styles, so that its reader can change it."""

from datetime import UTC, datetime
from io import BytesIO
from typing import NamedTuple
from urllib.parse import quote as percent_encoded

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from indexer.briefing.briefing_records import Briefing, BriefingItem, Quote
from shimai.links import web_link
from shimai.text.normalise import without_invisibles

INK, SOFT, ACCENT = "1F1D1A", "6B665D", "C8371E"
LATIN_FONT, CHINESE_FONT = "Calibri", "Microsoft YaHei"
A4_MILLIMETRES, MARGIN_MILLIMETRES = (210, 297), 22
MOST_PROPERTY_CHARACTERS = 255
# XML has no place for these.
_NO_CHARACTERS = dict.fromkeys((0xFFFE, 0xFFFF))


class Look(NamedTuple):
    points: float
    colour: str = INK
    bold: bool = False
    before: float = 0
    after: float = 3


LOOKS = {
    "Normal": Look(10.5),
    "Kicker": Look(11, ACCENT, bold=True),
    "Title": Look(20, bold=True, after=6),
    "Heading 1": Look(15, ACCENT, bold=True, before=18),
    "Heading 2": Look(12, bold=True, before=12, after=1),
    "Heading 3": Look(10.5, bold=True, before=8, after=1),
    "List Number": Look(10.5),
    "List Bullet": Look(10),
    "Note": Look(9, SOFT),
}


def word_file(briefing: Briefing) -> bytes:
    document = _blank(_text(f"{briefing.title} · {briefing.dates}"))
    document.add_paragraph(_text(briefing.title), "Kicker")
    document.add_paragraph(_text(briefing.dates), "Title")
    for note in briefing.period, briefing.scope:
        document.add_paragraph(_text(note), "Note")
    if briefing.overview:
        document.add_paragraph(_text(briefing.overview))
    if briefing.highlighted:
        document.add_paragraph(_text(briefing.highlights_title), "Heading 1")
    for item in briefing.highlighted:
        _add_line(document.add_paragraph(style="List Number"), item.lead)
    for section in briefing.sections:
        document.add_paragraph(_text(section.title), "Heading 1")
        for item in section.items:
            _add_item(document, item)
        if section.note:
            document.add_paragraph(_text(section.note), "Note").paragraph_format.space_before = Pt(9)
    document.add_paragraph(_text(briefing.method), "Note").paragraph_format.space_before = Pt(18)
    document.save(saved := BytesIO())
    return saved.getvalue()


def _add_item(document: Document, item: BriefingItem) -> None:
    _add_headline(document.add_paragraph(style="Heading 2" if item.featured else "Heading 3"), item.lead)
    facts = document.add_paragraph(_text(" · ".join([item.lead.source, *item.facts])), "Note")
    facts.paragraph_format.keep_with_next = bool(item.excerpt or item.lines)
    if item.excerpt:
        document.add_paragraph(_text(item.excerpt))
    for line in item.lines:
        paragraph = document.add_paragraph(style="List Bullet")
        paragraph.add_run(f"{_text(line.label)}  ", "Source")
        _add_line(paragraph, line)


def _add_line(paragraph: Paragraph, quote: Quote) -> None:
    _add_headline(paragraph, quote)
    paragraph.add_run(f"  {_text(quote.source)}", "Source")
    if quote.mention:
        paragraph.add_run(f"\n{_text(quote.mention)}")


def _add_headline(paragraph: Paragraph, quote: Quote) -> None:
    run = paragraph.add_run(_text(quote.title))
    if link := web_link(quote.link or ""):
        address = percent_encoded(link, safe=":/?#&=%+,;!$@")
        relation = paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        run.element.addprevious(hyperlink := OxmlElement("w:hyperlink", {qn("r:id"): relation}))
        hyperlink.append(run.element)


def _blank(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:MOST_PROPERTY_CHARACTERS], "Shimai", ""
    properties.created = properties.modified = datetime.now(UTC)

    styles = document.styles
    for name in "Kicker", "Note":
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for rule in styles["Title"].element.xpath(".//w:pBdr"):
        rule.getparent().remove(rule)
    source = styles.add_style("Source", WD_STYLE_TYPE.CHARACTER).font
    source.size, source.color.rgb = Pt(LOOKS["Note"].points), RGBColor.from_string(SOFT)
    for name, look in LOOKS.items():
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.bold, font.color.rgb = Pt(look.points), look.bold, RGBColor.from_string(look.colour)
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(look.before), Pt(look.after), 1
        # The template's theme fonts would win over these, and it takes Chinese for Japanese.
        fonts = styles[name].element.rPr.get_or_add_rFonts()
        fonts.attrib.clear()
        font.name = LATIN_FONT
        fonts.set(qn("w:eastAsia"), CHINESE_FONT)
    for language in styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")

    [page] = document.sections
    page.page_width, page.page_height = map(Mm, A4_MILLIMETRES)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MILLIMETRES)
    [footer] = page.footer.paragraphs
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    number = footer.add_run("1", "Source").element
    number.addprevious(field := OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    field.append(number)
    return document


def _text(text: str) -> str:
    return " ".join(without_invisibles(text).translate(_NO_CHARACTERS).split())
