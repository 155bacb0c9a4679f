"""Recognises the text that is left of a value after a spreadsheet has taken it for a number or a formula."""

import re
from collections.abc import Iterable

from windfall.cli.spreadsheet.sheet import EXCEL_DIGITS

_DAMAGED = re.compile(
    r"(?P<rounded>\d([.,]\d+)?E\+\d+)|#(N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0)!)", re.IGNORECASE
)
_FORMATTED = re.compile(
    r"\d+[.,]0{1,2}|\d{1,3}(,\d{3})+(\.0+)?|\d{1,3}(\.\d{3}){2,}|\d\.\d+E\d+", re.IGNORECASE
)
_TELLING_ZEROS = 3  # which chance gives once in a thousand times


def damage(text: str) -> str:
    """Why this can't be the value that was meant, or empty."""
    if not (damaged := _DAMAGED.fullmatch(text.strip())):
        return ""
    if damaged["rounded"]:
        return "was rounded by a spreadsheet; export the column as text"
    return "is a formula's error; correct it"


def doubtful_numbers(values: Iterable[str]) -> dict[str, str]:
    """Why each of a column's values may have been rounded or reformatted."""
    numbers = {value for value in values if value[:1].isdecimal()}
    doubts = dict.fromkeys(filter(_FORMATTED.fullmatch, numbers), "is formatted as an amount")
    tails = {each: each[EXCEL_DIGITS:] for each in numbers if len(each) > EXCEL_DIGITS and each.isdecimal()}
    zeros = "".join(tails.values())
    if len(zeros) >= _TELLING_ZEROS and not zeros.strip("0"):
        doubts |= dict.fromkeys(tails, "has only zeros after 15 digits, as when a spreadsheet has rounded it")
    return doubts
