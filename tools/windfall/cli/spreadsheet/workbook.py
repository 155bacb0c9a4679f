"""Reads one sheet of an .xlsx workbook, with each cell as the text that Excel shows."""

import re
import threading
import warnings
from collections.abc import Collection
from contextlib import closing
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.xml.constants import SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from windfall.cli.spreadsheet.damage import damage
from windfall.cli.spreadsheet.sheet import (
    EXCEL_DIGITS,
    EXCEL_ROWS,
    MAX_BYTES,
    TOP_ROWS,
    Row,
    Sheet,
    file_error,
    heading_key,
    quoted,
    trim,
)
from windfall.errors import InvalidArgument

_ROW, _FORMULA = f"{{{SHEET_MAIN_NS}}}row", f"{{{SHEET_MAIN_NS}}}f"
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_FORMAT_DECORATION = re.compile(r"_.|\\? |\[\w+\]")  # padding and colours
_ONE_AT_A_TIME = threading.Lock()  # the warnings filter is the whole process's, and a workbook can be large
_AS_TEXT = "format the column as text, and enter the values again"


def read_workbook(name: str, content: bytes, sheet_name: str, headings: Collection[str]) -> Sheet:
    try:
        with ZipFile(BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > MAX_BYTES:
            raise file_error(
                name, f"unpacks to more than {MAX_BYTES // 10**6} MB; split it, or save it as CSV"
            )
        with (
            _ONE_AT_A_TIME,
            warnings.catch_warnings(action="ignore"),  # about features that only saving would lose
            closing(
                load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
            ) as book,
        ):
            for each in book.worksheets:
                each.reset_dimensions()  # some exporters understate them
            if sheet_name:
                return _read_cells(name, _named_sheet(name, book.worksheets, sheet_name))
            filled = [each for each in book.worksheets if _has_values(each)]
            chosen = _only_sheet(name, filled, set(map(heading_key, headings)))
            sheet = _read_cells(name, chosen)
            sheet.skipped_sheets = [each.title for each in filled if each is not chosen]
            return sheet
    except InvalidArgument:
        raise
    except Exception as error:  # a damaged file raises whatever the zip, XML or workbook parser trips on
        problem = "is damaged, or is not an .xlsx workbook; open it in Excel and save it as .xlsx"
        raise file_error(name, f"{problem} ({quoted(str(error))})") from error


def _named_sheet(name: str, sheets: list[Any], wanted: str) -> Any:
    for each in sheets:
        if each.title == wanted:
            return each
    raise _choose_a_sheet(name, sheets, f"has no sheet {quoted(wanted)}")


def _only_sheet(name: str, filled: list[Any], headings: set[str]) -> Any:
    if not filled:
        raise file_error(name, "is empty")
    visible = [each for each in filled if each.sheet_state == "visible"]
    if len(visible) > 1 and headings:
        visible = [each for each in visible if _has_heading(each, headings)] or visible
    if len(visible) == 1:
        return visible[0]
    raise _choose_a_sheet(
        name, filled, "has several sheets" if visible else "has values only in hidden sheets"
    )


def _choose_a_sheet(name: str, sheets: list[Any], problem: str) -> InvalidArgument:
    return file_error(
        name, f"{problem}; choose one with --sheet: {', '.join(quoted(s.title) for s in sheets)}"
    )


def _has_heading(sheet: Any, headings: set[str]) -> bool:
    top = sheet.iter_rows(max_row=TOP_ROWS, values_only=True)
    return any(isinstance(value, str) and heading_key(value) in headings for row in top for value in row)


def _has_values(sheet: Any) -> bool:
    return any(value is not None and trim(str(value)) for row in sheet.values for value in row)


def _read_cells(name: str, source: Any) -> Sheet:
    hidden_rows, formulas = _hidden_rows_and_formulas(source)
    sheet = Sheet(name)
    for number, cells in enumerate(source.iter_rows(), 1):
        texts = {}
        for index, cell in enumerate(cells):
            is_formula = bool(formulas) and getattr(cell, "coordinate", "") in formulas
            if cell.value is None and not is_formula:
                continue
            text, problem = _text_and_problem(cell, is_formula)
            if not trim(text):
                continue
            if number in hidden_rows:
                problem = "is in a hidden row; show all the rows, and delete those that are not wanted"
            elif cell.font.strike:
                problem = "is struck through; delete it, or remove the line"
            texts[index] = text
            if problem:
                sheet.problems[number, index] = problem
        if texts:
            sheet.rows.append(Row(number, tuple(texts.get(index, "") for index in range(max(texts) + 1))))
    return sheet


def _hidden_rows_and_formulas(source: Any) -> tuple[set[int], set[str]]:
    """The library's streaming reader drops both. Its other reader fills in every cell of a merged range."""
    formulas: set[str] = set()
    hidden, number = set(), 0
    with source._get_source() as xml:
        for _, element in iterparse(xml):
            if element.tag == _ROW:
                number = int(float(element.get("r", number + 1)))
                if number > EXCEL_ROWS:
                    raise ValueError(f"it has a row {number}")
                if element.get("hidden") in ("1", "true"):
                    hidden.add(number)
                formulas.update(cell.get("r") for cell in element if cell.find(_FORMULA) is not None)
                element.clear()
    return hidden, formulas


def _text_and_problem(cell: Any, is_formula: bool) -> tuple[str, str]:
    value = cell.value
    # Programs that write formulas without computing them leave no result, or 0.
    if is_formula and cell.data_type == "n" and not value:
        return "=…", "is a formula with no saved result; open the file in Excel, and save it"
    if value is None:
        return "", ""
    if cell.data_type == "e":
        return value, "is a formula's error; correct it"
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value), damage(value)
    if cell.data_type != "n":
        return str(
            value
        ), f"is stored as {'true or false' if cell.data_type == 'b' else 'a date'}; {_AS_TEXT}"
    if value >= 10**EXCEL_DIGITS:
        return str(value), f"is stored as a number, which a spreadsheet rounds to 15 digits; {_AS_TEXT}"
    if value < 0 or value != int(value):
        return str(value), f"is stored as a negative number or a fraction; {_AS_TEXT}"
    digits, number_format = str(int(value)), _FORMAT_DECORATION.sub("", cell.number_format.split(";")[0])
    if number_format.lower() in ("general", "@", "#"):
        return digits, ""
    if set(number_format) == {"0"}:
        return digits.zfill(len(number_format)), ""
    return digits, f"is a number that the format {quoted(cell.number_format)} shows as other text; {_AS_TEXT}"
