"""A table as an Excel workbook. Rows go through a temporary file, so memory does not grow with them."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from shimai_app.exports.table_cells import Cell, Table, for_excel, reads_as_formula

ROWS_A_SHEET = 2**20 - 1  # Excel's limit, less the headings
CHUNK_BYTES = 2**16
# In a workbook _x0041_ stands for A, unless its first underscore is spelt the same way.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def xlsx_chunks(table: Table) -> Iterator[bytes]:
    book = Workbook(write_only=True)
    sheet = _add_sheet(book, table)
    for index, row in enumerate(table.rows):
        if index and index % ROWS_A_SHEET == 0:
            sheet = _add_sheet(book, table)
        sheet.append([_typed(sheet, for_excel(cell, table.cut_short)) for cell in row])
    with TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _add_sheet(book: Any, table: Table) -> Any:
    sheet = book.create_sheet(table.name)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.headings))}{ROWS_A_SHEET + 1}"
    for column, width in enumerate(table.widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    headings = [WriteOnlyCell(sheet, heading) for heading in table.headings]
    for cell in headings:
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="F0EDE6")
    sheet.append(headings)
    return sheet


def _typed(sheet: Any, value: Cell) -> object:
    if isinstance(value, datetime):
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = "yyyy-mm-dd hh:mm"
    elif isinstance(value, str) and value:
        cell = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", value))
        cell.data_type = "s"  # openpyxl would make a formula of =1+1 and an error of #N/A
        if reads_as_formula(value):
            cell.quotePrefix = True  # so it stays text when someone edits it
    else:
        return None if value == "" else value
    return cell
