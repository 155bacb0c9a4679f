"""Checks a column as a list of ids, such as codes or users, and asks about a row that may not be one."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from windfall.cli.spreadsheet.columns import Column, Entry
from windfall.cli.spreadsheet.lookalikes import Likeness, doubtful_lines
from windfall.cli.spreadsheet.sheet import Sheet, file_error, invisible_characters, quoted, rows_error, trim
from windfall.values import id_problem

_COMPARED = 100


@dataclass(frozen=True)
class ListKind:
    noun: str
    heading: re.Pattern[str]  # the words that its headings often have
    separators: re.Pattern[str]  # what suggests that a value is several, or is quoted
    likeness: Likeness

    def doubts(self, lines: list[str]) -> dict[str, str]:
        return doubtful_lines(lines, self.noun, self.heading, self.likeness)


@dataclass(frozen=True)
class ListFile:
    values: list[str]  # in the file's order, without repeats
    duplicate_rows: list[int]
    skipped_rows: dict[str, list[int]]  # by reason
    skipped_sheets: list[str]


def require_ids(sheet: Sheet, column: Column, kind: ListKind) -> None:
    """Refuse what no option can make an id."""
    if not column.entries:
        raise file_error(sheet.name, f"has no {kind.noun}s")
    problems = {
        row: f"{quoted(value)} {problem}"
        for row, value, _ in column.entries
        if (problem := id_problem(value))
    }
    if problems := problems | column.problems:
        raise rows_error(sheet.name, problems)


def require_no_doubts(
    sheet: Sheet,
    column: Column,
    kind: ListKind,
    skip_rows: Collection[int],
    keep_rows: Collection[int],
    causes: Mapping[int, str] | None = None,
) -> None:
    """Ask the questions that the operator must answer first. `causes` are the caller's own doubts, by row."""
    left_out = {trim(cell) for row in sheet.rows if row.number in skip_rows for cell in row.cells}
    doubts = _doubts(column, kind, left_out, causes or {})
    if unanswered := {row: doubt for row, doubt in doubts.items() if row not in keep_rows}:
        raise rows_error(sheet.name, unanswered)


def to_list(sheet: Sheet, column: Column, is_exact: Callable[[Entry], bool]) -> ListFile:
    """An entry that `is_exact` keeps the invisible characters around it, as they make it another id."""
    first_rows: dict[str, int] = {}
    duplicate_rows = []
    for entry in column.entries:
        exact = entry.raw.strip()
        value = exact if exact != entry.value and is_exact(entry) and not id_problem(exact) else entry.value
        if first_rows.setdefault(value, entry.row) != entry.row:
            duplicate_rows.append(entry.row)
    return ListFile(list(first_rows), duplicate_rows, dict(column.skipped), sheet.skipped_sheets)


def _doubts(column: Column, kind: ListKind, left_out: set[str], causes: Mapping[int, str]) -> dict[int, str]:
    values = list(dict.fromkeys(entry.value for entry in column.entries))
    unlike, doubts = kind.doubts(values), {}
    for entry in column.entries:
        if entry.raw.startswith("\ufeff"):  # the first line of a second file, which may be its heading
            unlike |= _as_first_line(entry.value, values, kind)
        cause = causes.get(entry.row) or _odd_characters(entry.value, kind) or unlike.get(entry.value)
        if not cause and entry.value in left_out:
            cause = "is also in a row that is left out"
        if cause:
            is_first = entry is column.entries[0] and not column.heading
            doubts[entry.row] = f"{quoted(entry.value)} {cause}. {_choices(entry, kind.noun, is_first)}"
    # Where only the second of two joined files has a heading, the first one's ids would be lost.
    lengths = set(map(len, values))
    for row, value, _ in column.above:
        could_fit = len(value) in lengths or kind.likeness < Likeness.LENGTH
        if could_fit and not _as_first_line(value, values, kind):
            doubts[row] = (
                f"{quoted(value)} is above the heading, but looks like a {kind.noun}. "
                f"Move it, or add --skip-row {row}."
            )
    return doubts


def _as_first_line(value: str, values: list[str], kind: ListKind) -> dict[str, str]:
    lines = list(dict.fromkeys([value, *values[:_COMPARED]]))
    doubts = doubtful_lines(lines, kind.noun, kind.heading, max(kind.likeness, Likeness.KIND))
    return {value: doubts[value]} if value in doubts else {}


def _odd_characters(value: str, kind: ListKind) -> str | None:
    if kind.separators.search(value):
        return "has columns or quotes"
    if value.isascii():
        return None
    if "\ufeff" in value:
        return f"has the start of another file inside it, so it may be two {kind.noun}s"
    if "\ufffd" in value:
        return "has a character that was lost when the file was converted"
    if any(each in invisible_characters() and not each.isspace() for each in value):
        return "has an invisible character inside it"
    return None


def _choices(entry: Entry, noun: str, may_be_heading: bool) -> str:
    choices = f"--skip-row {entry.row} to leave it out, or --keep-row {entry.row} if it is a {noun}."
    if may_be_heading and entry.value.isprintable() and not entry.value.isdecimal():
        return f"Add --column {shlex.quote(entry.value)} if it is the heading, {choices}"
    return f"Add {choices}"
