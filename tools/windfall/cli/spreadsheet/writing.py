"""Lists as CSV and .xlsx that a spreadsheet does not reinterpret."""

import csv
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, TextIO
from zoneinfo import ZoneInfo

import typer
from google.protobuf.timestamp_pb2 import Timestamp
from rich.cells import cell_len

from windfall.cli.output import counted, err
from windfall.cli.spreadsheet.sheet import EXCEL_DIGITS, EXCEL_ROWS

Rows = Iterable[Mapping[str, object]]

# What a spreadsheet would read as a formula, a number, a date or a boolean.
_REINTERPRETED = re.compile(
    r"[\W\d]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d", re.IGNORECASE
)
# A workbook spells a character that XML can't hold as _xHHHH_, so text that looks like that is escaped too.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ROWS_MEASURED = 1000
_MIN_WIDTH, _FORM_WIDTH, _MAX_WIDTH = 12, 24, 60


def _check_name(path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".xlsx":
        raise typer.BadParameter("the name must end in .xlsx, or Excel won't open the file")
    return path


XlsxFile = Annotated[
    Path | None,
    typer.Option("--xlsx", metavar="FILE", callback=_check_name, help="Save it as an Excel workbook."),
]


def require_one_format(as_csv: bool, xlsx: Path | None, as_json: bool) -> None:
    if as_csv + bool(xlsx) + as_json > 1:
        raise typer.BadParameter("give only one of --csv, --xlsx and --json")


class _Fen(int):
    """A workbook shows it with its name, so that nobody takes it for yuan."""


def amount_cell(amount: int, unit: str) -> int:
    return _Fen(amount) if unit == "CNY" else amount


def time_cell(time: Timestamp, zone: ZoneInfo) -> datetime:
    """A spreadsheet's times have no zone."""
    return time.ToDatetime(zone).replace(tzinfo=None, microsecond=0)


def print_csv(columns: Sequence[str], rows: Rows) -> None:
    write_csv(sys.stdout, columns, rows)


def write_csv(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Text that would be read as something else gets an apostrophe before it."""
    file.write("\ufeff")  # without it, Excel garbles Chinese
    writer = csv.DictWriter(file, columns)
    writer.writeheader()
    writer.writerows({column: _csv_cell(value) for column, value in row.items()} for row in rows)


def save_xlsx(path: Path, columns: Sequence[str], rows: Rows, to_fill_in: Collection[str] = ()) -> None:
    """The file is untouched until the last row comes."""
    count = write_xlsx(content := BytesIO(), columns, rows, to_fill_in)
    path.write_bytes(content.getvalue())
    err.print(f"Saved {counted(count, 'row')} in {path}.")


def write_xlsx(file: BytesIO, columns: Sequence[str], rows: Rows, to_fill_in: Collection[str] = ()) -> int:
    """Returns the number of rows. Those that don't fit one sheet go on to the next.

    The empty cells of the columns `to_fill_in` are formatted as text, so that Excel keeps what is typed.
    """
    from openpyxl import Workbook  # slow to import, and most commands save no workbook

    workbook, count = Workbook(write_only=True), 0
    values = ([row.get(column) for column in columns] for row in rows)
    first_rows = list(islice(values, _ROWS_MEASURED))
    widths = [max(map(_width, column)) for column in zip(columns, *first_rows, strict=True)]
    blanks = {columns.index(name) for name in to_fill_in}
    sheet = _add_sheet(workbook, columns, widths, blanks)
    try:
        for row in chain(first_rows, values):
            if count and count % (EXCEL_ROWS - 1) == 0:
                sheet = _add_sheet(workbook, columns, widths, blanks)
            sheet.append(_xlsx_cells(sheet, row, blanks))
            count += 1
    finally:
        workbook.save(file)  # which also closes and removes the library's temporary files
    return count


def without_apostrophe(text: str) -> str:
    """Undo what `print_csv` does to a value. Excel keeps the apostrophe when it saves the file again."""
    return text[1:] if text.startswith("'") and _REINTERPRETED.match(text, 1) else text


def _csv_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _REINTERPRETED.match(value) else value


def _width(value: object) -> int:
    """Excel shows #### for a number or a time that is too wide for its column."""
    shown = f"{value:,} fen" if isinstance(value, int) else str(value)
    return min(max(cell_len(shown) + 2, _MIN_WIDTH), _MAX_WIDTH)


def _add_sheet(workbook: Any, columns: Sequence[str], widths: Sequence[int], blanks: Collection[int]) -> Any:
    from openpyxl.utils import get_column_letter

    sheet = workbook.create_sheet(f"Sheet{len(workbook.worksheets) + 1}")
    for index, width in enumerate(widths):
        column = sheet.column_dimensions[get_column_letter(index + 1)]
        column.width = width
        if index in blanks:
            column.width, column.number_format = _FORM_WIDTH, "@"
    sheet.freeze_panes = "A2"
    sheet.append(_xlsx_cells(sheet, columns))
    return sheet


def _xlsx_cells(sheet: Any, values: Iterable[object], blanks: Collection[int] = ()) -> list[object]:
    from openpyxl.cell import WriteOnlyCell

    def to_cell(value: object) -> object:
        cell = WriteOnlyCell(sheet)
        if value in (None, ""):
            cell.number_format = "@"
        elif isinstance(value, datetime):
            cell.value, cell.number_format = value, "yyyy-mm-dd hh:mm:ss"
        elif isinstance(value, int) and abs(value) < 10**EXCEL_DIGITS:
            cell.value, cell.number_format = int(value), '#,##0" fen"' if isinstance(value, _Fen) else "#,##0"
        else:
            cell.value = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
            # The type undoes the library's guess that =A1 is a formula. The format keeps it text when edited.
            cell.data_type, cell.number_format = "s", "@"
        return cell

    return [
        to_cell(value) if value not in (None, "") or index in blanks else None
        for index, value in enumerate(values)
    ]
