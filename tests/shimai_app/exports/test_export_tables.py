import csv
import io
import itertools
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.selection import Selection
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.errors import ShimaiError
from shimai_app.exports import xlsx_file
from shimai_app.exports.csv_file import csv_chunks
from shimai_app.exports.downloads import articles_table, events_table
from shimai_app.exports.table_cells import Table, for_excel
from shimai_app.exports.xlsx_file import xlsx_chunks
from tests.indexer.newsroom import at, two_earthquakes

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "  =1+1", "\n=1+1", "\t1", "＝1+1", "\x01=1+1"]


def column(cells):
    return Table("表", ["列"], [10], ([cell] for cell in cells), "…cut")


def csv_rows(chunks):
    return list(csv.reader(io.StringIO(b"".join(chunks).decode("utf-8-sig"), newline="")))


def workbook(chunks):
    return openpyxl.load_workbook(io.BytesIO(b"".join(chunks)))


def through_csv(*cells):
    return [cell for [cell] in csv_rows(csv_chunks(column(cells)))[1:]]


def through_xlsx(*cells):
    return workbook(xlsx_chunks(column(cells))).active["A"][1:]


def test_csv_starts_with_a_byte_order_mark():
    assert b"".join(csv_chunks(column([]))) == b"\xef\xbb\xbf" + "列\r\n".encode()


def test_text_that_reads_as_a_formula_stays_text():
    assert all(cell.startswith("'") for cell in through_csv(*FORMULAS))
    cells = through_xlsx(*FORMULAS, "#N/A")
    assert {cell.data_type for cell in cells} == {"s"}
    assert (cells[0].value, cells[0].quotePrefix) == ("=1+1", True)


@pytest.mark.parametrize("text", ["4521339876543210987", "007", "123456e78901", "7-23", "3月4日"])
def test_text_that_reads_as_a_number_or_date_stays_text(text):
    assert through_csv(text) == [f"{text}\t"]
    assert [(cell.value, cell.data_type) for cell in through_xlsx(text)] == [(text, "s")]


def test_numbers_and_ordinary_text_are_left_alone():
    assert through_csv(12, 0.5, "7.8级地震", 'a,"b"\nc', None) == ["12", "0.5", "7.8级地震", 'a,"b"\nc', ""]
    assert [cell.value for cell in through_xlsx(0, 0.5, "<r>&</r>")] == [0, 0.5, "<r>&</r>"]


def test_times_are_on_chinas_clocks():
    times = datetime(2025, 4, 25, 18, 11, 5, 99, UTC), datetime(1850, 1, 1, tzinfo=UTC)
    assert through_csv(times[0]) == ["2025-04-26 02:11:05"]
    recent, before_excel = through_xlsx(*times)
    assert recent.value == datetime(2025, 4, 26, 2, 11, 5)
    assert before_excel.value.startswith("1850-01-01")


@pytest.mark.parametrize("character", ["震", "𠮷", "="])
def test_a_long_text_is_cut_to_a_cell_and_says_so(character):
    for text in (through_csv(character * 40_000)[0], through_xlsx(character * 40_000)[0].value):
        assert 32_700 < len(text.encode("utf-16-le")) // 2 <= 32_767
        assert text.endswith(f"{character}…cut")


def test_characters_that_excel_refuses_are_dropped_and_its_escapes_are_escaped():
    assert through_xlsx("地\x00\x0b\x1f\ufffe\ud800震")[0].value == "地震"
    with zipfile.ZipFile(io.BytesIO(b"".join(xlsx_chunks(column(["_x0041_"]))))) as book:
        assert any(b"_x005F_x0041_" in book.read(name) for name in book.namelist())


@settings(max_examples=20)
@given(st.lists(st.text(st.characters() | st.sampled_from('=,"\r\n\t')), max_size=8))
def test_any_text_is_one_cell_and_no_formula(texts):
    cells = through_csv(*texts)
    assert len(cells) == len(texts)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert all(cell.data_type == "s" or cell.value is None for cell in through_xlsx(*texts))


def test_csv_is_streamed():
    assert len(list(itertools.islice(csv_chunks(column(itertools.repeat("地震"))), 3))) == 3


def test_rows_past_a_sheets_limit_go_on_to_another(monkeypatch):
    monkeypatch.setattr(xlsx_file, "ROWS_A_SHEET", 2)
    sheets = workbook(xlsx_chunks(column(range(5))))
    assert [[cell.value for cell in sheet["A"]] for sheet in sheets] == [
        ["列", 0, 1],
        ["列", 2, 3],
        ["列", 4],
    ]


def test_events_come_hottest_first_with_their_best_query(room, catalog):
    two_earthquakes(room)
    download = events_table(catalog, at(4), "xlsx", "zh")
    headings, *rows = workbook(download.chunks)["事件"].values
    first = dict(zip(headings, rows[0], strict=True))
    assert download.filename == "shimai-events-2025-04-25.xlsx"
    assert [row[0] for row in rows] == ["nepal", "flight", "yunnan"]
    assert (first["状态"], first["独立报道"], first["推荐查询"], first["查准率"]) == (
        "新发",
        3,
        "尼泊尔 地震",
        0.9,
    )


def test_articles_keep_their_text_and_can_be_one_events(room, catalog):
    two_earthquakes(room)
    assert len(csv_rows(articles_table(catalog, Selection(), "csv", "zh").chunks)) == 1 + 8
    headings, *rows = csv_rows(articles_table(catalog, Selection(event_id="nepal"), "csv", "en").chunks)
    shown = [dict(zip(headings, row, strict=True)) for row in rows]
    assert [(row["Article id"], row["Reprint of"]) for row in shown[:2]] == [("n1", ""), ("n4", "n1")]
    assert (shown[2]["Text"], shown[2]["Event"]) == ("救援隊抵達加德滿都。", "尼泊尔地震")
    with pytest.raises(ShimaiError, match="there is no event 'none'"):
        articles_table(catalog, Selection(event_id="none"), "csv", "en")


def test_events_and_articles_name_their_story(told):
    def stories(download):
        headings, *rows = csv_rows(download.chunks)
        start = headings.index("Story id")
        return {row[0]: row[start : start + 2] for row in rows}

    with closing(SqliteCatalog(told.folder)) as catalog:
        quakes = [told.quakes, catalog.story(told.quakes).title]
        events = stories(events_table(catalog, at(0), "csv", "en"))
        articles = stories(articles_table(catalog, Selection(), "csv", "en"))
    assert events["puer"] == articles["a1"] == articles[told.essay] == quakes
    assert (events["tally39"], events["xichang"]) == (["tallies", "云南疫情通报"], ["", ""])


def test_a_cells_length_is_counted_as_excel_counts_it():
    assert for_excel("🔥" * 20_000, "……") == "🔥" * 16_381 + "……"
