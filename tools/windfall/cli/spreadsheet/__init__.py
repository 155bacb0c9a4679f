"""The lists that operators exchange as files.

`reading` turns a .txt, .csv or .xlsx file into a `Sheet`. `columns` takes one column of it, which `lists`
checks as a list of ids, as `users` does, and `table` takes several. `writing` prints a list as CSV, or saves
it as .xlsx.
"""

from windfall.cli.spreadsheet.writing import (
    XlsxFile,
    amount_cell,
    print_csv,
    require_one_format,
    save_xlsx,
    time_cell,
)

__all__ = ["XlsxFile", "amount_cell", "print_csv", "require_one_format", "save_xlsx", "time_cell"]
