"""Reads a .txt, .csv or .xlsx file as a sheet."""

import csv
import re
from collections.abc import Collection
from pathlib import Path, PurePath
from typing import NamedTuple

from windfall.cli.spreadsheet.damage import damage
from windfall.cli.spreadsheet.sheet import MAX_BYTES, MAX_ROWS, Row, Sheet, file_error, rows_error, trim

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".et", ".ods", ".numbers"}
_MARKUP = re.compile(r"\s*(\{\\rtf|%PDF|<\?xml|<!doctype|<html|<table)", re.IGNORECASE)
_SAVE_AS = 'save it as "CSV UTF-8" or .xlsx in Excel, or with the encoding UTF-8 in a text editor'
_NAME_IT = "or give its encoding: --encoding gbk for Chinese Excel's CSV, or utf-16 for Unicode Text"

_DELIMITERS = "\t;,"  # in a tie the first wins, because values often hold commas and rarely tabs
_LINES_SAMPLED = 100
_DECLARED_DELIMITER = re.compile(r"sep=(.)\s*")
_QUOTED = re.compile(r'"[^"]*"')
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exporters keep Excel from dropping zeros


class File(NamedTuple):
    """A file that is in memory, as an upload is."""

    name: str
    content: bytes


def read_sheet(
    source: Path | File, sheet_name: str = "", headings: Collection[str] = (), encoding: str = ""
) -> Sheet:
    """Of a workbook's sheets, it reads the one named, or else the only one that has one of the headings."""
    name, content = source if isinstance(source, File) else _load(source)
    if not content:
        raise file_error(name, "is empty")
    if len(content) > MAX_BYTES:
        raise file_error(name, f"is larger than {MAX_BYTES // 10**6} MB; split it")
    if content.startswith(_ZIP):
        from windfall.cli.spreadsheet.workbook import read_workbook  # its library is slow to import

        return read_workbook(name, content, sheet_name, headings)
    if content.startswith(_OLE):
        raise file_error(
            name, "is an old .xls workbook, or has a password; save it as .xlsx with no password"
        )
    if PurePath(name).suffix.lower() in _WORKBOOK_SUFFIXES:
        raise file_error(name, "is not a workbook, despite its name; open it in Excel and save it as .xlsx")
    if sheet_name:
        raise file_error(name, "is a text file, which has no sheets; leave out --sheet")
    return _read_text(name, _decode(name, content, encoding or "UTF-8"))


def _load(path: Path) -> File:
    with path.open("rb") as file:
        return File(str(path), file.read(MAX_BYTES + 1))


def _decode(name: str, content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise file_error("--encoding", f"{encoding!r} is not an encoding, such as gbk or utf-16") from None
    except UnicodeError:
        raise file_error(name, f"is not {encoding}; {_SAVE_AS}, {_NAME_IT}") from None
    if "\0" in text:
        raise file_error(name, f"is not {encoding} text; {_SAVE_AS}, {_NAME_IT}")
    if _MARKUP.match(text):
        raise file_error(name, f"is a formatted document, and not plain text; {_SAVE_AS}")
    return text


def _read_text(name: str, text: str) -> Sheet:
    # Counting first spares the memory that splitting a huge file would take.
    if text.count("\n") > MAX_ROWS or len(lines := text.splitlines(keepends=True)) > MAX_ROWS:
        raise file_error(name, f"has more than {MAX_ROWS:,} lines; split it")
    if declared := _DECLARED_DELIMITER.fullmatch(lines[0] if lines else ""):
        lines[0] = ""
    delimiter = declared[1] if declared else _delimiter(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    sheet, number = Sheet(name, is_text=True), 1
    try:
        for cells in reader:
            if trim("".join(cells)):
                _add_row(sheet, number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise rows_error(name, {number: f"can't be read as CSV ({error}); check its quotes"}) from None
    return sheet


def _delimiter(lines: list[str]) -> str:
    """The one that most lines have. A tab at the end or the start of a line is only a space."""
    sample = [_QUOTED.sub("x", line).strip() for line in lines[:_LINES_SAMPLED]]
    counts = {each: sum(each in line for line in sample) for each in _DELIMITERS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _add_row(sheet: Sheet, number: int, cells: list[str]) -> None:
    for index, cell in enumerate(cells):
        if formula := _TEXT_FORMULA.fullmatch(cell.strip()):
            cells[index] = formula[1]
        elif problem := damage(cell):
            sheet.problems[number, index] = problem
    sheet.rows.append(Row(number, tuple(cells)))
