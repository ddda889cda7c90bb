"""A table as CSV that Chinese Excel opens by a double click."""

import csv
import io
import re
from collections.abc import Iterator

from shimai_app.exports.table_cells import Cell, Table, for_excel, reads_as_formula

CHUNK_CHARACTERS = 32_000
# Without it, Excel on Chinese Windows reads the file as GBK.
BYTE_ORDER_MARK = "\ufeff"
# Excel would round a long id, drop the zeros of 007, and take 12e34 for a number and 7-23 for a date.
_READS_AS_NUMBER = re.compile(r"\s*\d[-+\d\s.,:/%eE年月日]*")


def csv_chunks(table: Table) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write(BYTE_ORDER_MARK)
    writer = csv.writer(buffer)
    writer.writerow(table.headings)
    for row in table.rows:
        writer.writerow(_kept_as_text(for_excel(cell, table.cut_short)) for cell in row)
        if buffer.tell() >= CHUNK_CHARACTERS:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _kept_as_text(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    if reads_as_formula(cell):
        return f"'{cell}"
    return f"{cell}\t" if _READS_AS_NUMBER.fullmatch(cell) else cell
