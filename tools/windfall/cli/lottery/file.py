"""Reads how many tickets each user of a file gets."""

import re
from collections.abc import Collection

from windfall.cli.spreadsheet.columns import Column, read_column
from windfall.cli.spreadsheet.sheet import Sheet, quoted, rows_error

_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0+)?")


def read_tickets(
    sheet: Sheet, users: Column, column_name: str, skip_rows: Collection[int], max_tickets: int
) -> dict[str, int]:
    """By user. A user may be listed again only with the same number."""
    column = read_column(sheet, column_name, skip_rows)
    cells = {entry.row: entry.value for entry in column.entries}
    tickets: dict[str, int] = {}
    problems = {}
    for row, user_id, _ in users.entries:
        number = _WHOLE_NUMBER.fullmatch(cell := cells.get(row, ""))
        if row in column.problems:
            problems[row] = column.problems[row]
        elif not number or (count := int(number[1])) > max_tickets:
            found = f"has {quoted(cell)} tickets" if cell else "has no number of tickets"
            problems[row] = f"{quoted(user_id)} {found}, and this lottery takes 0 to {max_tickets:,}"
        elif tickets.setdefault(user_id, count) != count:
            problems[row] = f"{quoted(user_id)} has {count} tickets, but {tickets[user_id]} in an earlier row"
    if problems:
        raise rows_error(sheet.name, problems)
    return tickets
