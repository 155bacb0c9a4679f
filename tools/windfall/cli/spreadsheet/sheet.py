"""A file's rows as text, whatever its format, and the errors that name a file or its rows."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from windfall.cli.output import printable
from windfall.errors import InvalidArgument

MAX_BYTES = 500_000_000  # a workbook of a million frozen users unpacks to over 300 MB
MAX_ROWS = 2_000_000
EXCEL_ROWS = 1_048_576
EXCEL_DIGITS = 15  # it rounds a longer number
TOP_ROWS = 30  # in which to expect the headings

_PROBLEMS_SHOWN = 10
_CHARACTERS_SHOWN = 60
# These show as nothing, though Unicode counts them as neither spaces nor format characters.
_FILLERS = "\x1a\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"
_HEADING_DECORATION = re.compile(r"\([^()]*\)$|[\W_]")


class Row(NamedTuple):
    number: int  # as an editor or Excel counts, from 1
    cells: tuple[str, ...]  # as the file has them; `trim` gives the values

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass
class Sheet:
    name: str  # the file's, for messages
    is_text: bool = False  # so that a stray delimiter can shift its cells
    rows: list[Row] = field(default_factory=list)  # without the blank ones
    # Why a cell's text can't be trusted, by row number and column index. It matters only if the cell is used.
    problems: dict[tuple[int, int], str] = field(default_factory=dict)
    skipped_sheets: list[str] = field(default_factory=list)  # that have values, and were not read


@cache
def invisible_characters() -> str:
    everyday = map(chr, range(0x10000))
    return _FILLERS + "".join(
        each for each in everyday if each.isspace() or unicodedata.category(each) == "Cf"
    )


def trim(text: str) -> str:
    """Remove the spaces and invisible characters, such as a BOM or U+200B, around a value."""
    return text.strip() if text.isprintable() and text.isascii() else text.strip(invisible_characters())


def fold(heading: str) -> str:
    """Headings are compared without their case and spaces."""
    return "".join(trim(heading).split()).casefold()


def heading_key(heading: str) -> str:
    """For recognising a usual heading, however it is decorated: "*User ID (required):" is "userid"."""
    return _HEADING_DECORATION.sub("", fold(unicodedata.normalize("NFKC", heading)).rstrip(":*"))


def quoted(text: str) -> str:
    """A value for a message, with its invisible characters spelled out."""
    return repr(text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…")


def file_error(name: str, problem: str) -> InvalidArgument:
    return InvalidArgument(field=printable(name), problem=problem)


def rows_error(name: str, problems: Mapping[int, str]) -> InvalidArgument:
    """One error for all the rows, with a line for each of the first few."""
    first, *others = sorted(problems)[:_PROBLEMS_SHOWN]
    lines = [problems[first], *(f"{printable(name)}:{number}: {problems[number]}" for number in others)]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"{len(problems):,} rows have a problem in all.")
    return file_error(f"{name}:{first}", "\n".join(lines))
