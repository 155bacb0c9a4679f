"""CSV output that a spreadsheet does not reinterpret."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

# What a spreadsheet would read as a formula, a number, a date or a boolean.
_REINTERPRETED = re.compile(
    r"[\W\d]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d", re.IGNORECASE
)


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Text that would be read as something else gets an apostrophe before it."""
    sys.stdout.write("\ufeff")  # without it, Excel garbles Chinese
    writer = csv.DictWriter(sys.stdout, columns)
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _REINTERPRETED.match(value) else value
