"""Reads a file of users. Any text is a valid id, so a misread row would freeze nobody, or the wrong user."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from windfall.cli.spreadsheet.columns import Column, read_column
from windfall.cli.spreadsheet.damage import doubtful_numbers
from windfall.cli.spreadsheet.lists import ListFile, ListKind, require_ids, require_no_doubts, to_list
from windfall.cli.spreadsheet.lookalikes import TOTAL, Likeness
from windfall.cli.spreadsheet.reading import File, read_sheet
from windfall.cli.spreadsheet.sheet import TOP_ROWS, Sheet, heading_key, quoted, trim
from windfall.cli.spreadsheet.table import USER_HEADINGS
from windfall.cli.spreadsheet.writing import without_apostrophe

FROZEN_COLUMNS = ("user_id", "actor", "reason", "frozen", "timezone")
# How the headings of `windfall frozen` and `windfall search --rank` start.
_OWN_HEADINGS = FROZEN_COLUMNS[:4], ("user_id", "draws", "wins", "voided")
# Beside other columns, these may head names or row numbers.
_LONE_HEADINGS = {"user", "users", "id", "ids", "openid", "用户", "用戶", "账号", "帐号", "帳號"}
_HEADING = re.compile(
    r"(user|member|player|account|customer|open|union|u)?[ _-]?(id|name)s?|(user|member|player|account)s?"
    r"|\w*(用户|用戶|会员|玩家|账号|帐号|帳號)\s?(u?id|名|编号|列表)?|\w*(名单|名單|手机号)",
    re.IGNORECASE,
)
# Unlike a code, an id may have a bar, as in auth0|123.
_USERS = ListKind("user", _HEADING, re.compile(r"""[,;，；、\t"]|^'"""), Likeness.KIND)


def read_users(path: Path, **options: Any) -> ListFile:
    return read_user_column(path, **options)[0]


def read_user_column(
    path: Path | File,
    *,
    column_name: str = "",
    sheet_name: str = "",
    encoding: str = "",
    skip_rows: Collection[int] = (),
    keep_rows: Collection[int] = (),
    keep_all: bool = False,
) -> tuple[ListFile, Sheet, Column]:
    """Also gives where they were read from, for a caller that needs another column."""
    sheet = read_sheet(path, sheet_name, [column_name] if column_name else USER_HEADINGS, encoding)
    column = read_column(sheet, column_name or _usual_heading(sheet, skip_rows), skip_rows)
    numbers = doubtful_numbers(entry.value for entry in column.entries)  # an apostrophe has kept one safe
    if sheet.is_text:
        _remove_apostrophes(column)
    require_ids(sheet, column, _USERS)
    own_rows = _rows_saved_by_windfall(sheet, column)
    if not keep_all:
        causes = _causes(sheet, column, numbers, own_rows)
        # Under a heading, ids may be as unlike as names are.
        kind = replace(_USERS, likeness=Likeness.SCRIPT) if column.heading else _USERS
        require_no_doubts(sheet, column, kind, skip_rows, {*keep_rows, *(own_rows - causes.keys())}, causes)
    return to_list(sheet, column, is_exact=lambda entry: entry.row in own_rows), sheet, column


def _usual_heading(sheet: Sheet, skip_rows: Collection[int]) -> str:
    """Empty if there is none, or a choice of several."""
    top = [row for row in sheet.rows[: TOP_ROWS + len(skip_rows)] if row.number not in skip_rows]
    filled = [[trim(cell) for cell in row.cells if trim(cell)] for row in top]
    usual = set(map(heading_key, USER_HEADINGS))
    for cells in filled:
        if found := [cell for cell in cells if heading_key(cell) in usual]:
            return found[0] if len(found) == 1 else ""
    is_one_column = bool(filled) and all(len(cells) == 1 for cells in filled)
    return filled[0][0] if is_one_column and heading_key(filled[0][0]) in _LONE_HEADINGS else ""


def _remove_apostrophes(column: Column) -> None:
    for index, entry in enumerate(column.entries):
        if (value := without_apostrophe(entry.value)) != entry.value:
            column.entries[index] = entry._replace(value=trim(value), raw=entry.raw.replace("'", "", 1))


def _rows_saved_by_windfall(sheet: Sheet, column: Column) -> set[int]:
    """Their ids are real, however they look. A note that someone has added fills fewer cells."""
    if column.heading != "user_id" or sheet.rows[0].cells[:4] not in _OWN_HEADINGS:
        return set()
    return {row.number for row in sheet.rows if row.cell(2) and row.cell(3)}


def _causes(sheet: Sheet, column: Column, numbers: dict[str, str], own_rows: set[int]) -> dict[int, str]:
    """The doubts that only a list of users raises, by row."""
    padded = {len(value) for _, value, _ in column.entries if value[0] == "0" and value[1:].isdecimal()}
    width = padded.pop() if len(padded) == 1 else 0
    causes = {}
    for row, value, _ in column.entries:
        if value[0] == "'" and not sheet.is_text:
            causes[row] = "starts with an apostrophe; remove it, or save the file as CSV"
        elif row in own_rows:
            continue
        elif value in numbers:
            causes[row] = numbers[value]
        elif len(value) < width and value.isdecimal():
            causes[row] = "may have lost its leading zeros, which other rows have"
    for last in sheet.rows[-TOP_ROWS:]:
        label = next(filter(None, map(trim, last.cells)))
        if TOTAL.fullmatch(label):
            causes[last.number] = f"is in a row that starts with {quoted(label)}, as a total does"
    return causes
