"""Each export as a named stream of bytes, for a file or an HTTP answer."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from indexer.briefing.briefing_records import Briefing
from indexer.catalog import Catalog
from indexer.querying import known_event
from indexer.selection import Selection
from shimai.china_time import CHINA
from shimai.hotspots.board import Filter
from shimai_app.exports.csv_file import csv_chunks
from shimai_app.exports.export_tables import Language, table_of_articles, table_of_events
from shimai_app.exports.table_cells import Table

__all__ = [
    "BriefingFormat",
    "Download",
    "Language",
    "TableFormat",
    "articles_table",
    "briefing_file",
    "events_table",
]

TableFormat = Literal["csv", "xlsx"]
BriefingFormat = Literal["html", "docx", "md"]

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


class Download(NamedTuple):
    filename: str  # ASCII, so it fits a header
    media_type: str
    chunks: Iterator[bytes]


def events_table(
    catalog: Catalog, now: datetime, form: TableFormat, language: Language, only: Filter | None = None
) -> Download:
    name = f"shimai-events-{now.astimezone(CHINA).date()}"
    return _download(name, table_of_events(catalog, now, language, only), form)


def articles_table(catalog: Catalog, only: Selection, form: TableFormat, language: Language) -> Download:
    name = "shimai-articles"
    if only.event_id is not None:
        name += f"-{known_event(catalog, only.event_id).id}"
    return _download(name, table_of_articles(catalog, only, language), form)


def briefing_file(briefing: Briefing, form: BriefingFormat) -> Download:
    days = dict.fromkeys(str(at.astimezone(CHINA).date()) for at in (briefing.since, briefing.until))
    name = f"shimai-briefing-{'-to-'.join(days)}.{form}"
    if form == "docx":
        from shimai_app.exports.briefing_word import word_file

        return Download(name, DOCX_TYPE, iter([word_file(briefing)]))
    if form == "md":
        from shimai_app.exports.briefing_markdown import markdown

        return Download(name, "text/markdown; charset=utf-8", iter([markdown(briefing).encode()]))
    from shimai_app.exports.briefing_page import render

    return Download(name, "text/html; charset=utf-8", iter([render(briefing).encode()]))


def _download(name: str, table: Table, form: TableFormat) -> Download:
    if form == "csv":
        return Download(f"{name}.csv", "text/csv; charset=utf-8", csv_chunks(table))
    from shimai_app.exports.xlsx_file import xlsx_chunks

    return Download(f"{name}.xlsx", XLSX_TYPE, xlsx_chunks(table))
