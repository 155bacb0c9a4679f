"""A list as the file that `--xlsx` saves, or that `--csv` prints."""

import re
from collections.abc import Collection, Sequence
from io import BytesIO, StringIO
from typing import Literal

from windfall.cli.console.endpoints import Download
from windfall.cli.spreadsheet.writing import Rows, write_csv, write_xlsx

Format = Literal["xlsx", "csv"]


def sheet_download(
    words: Sequence[str], format: Format, columns: Sequence[str], rows: Rows, to_fill_in: Collection[str] = ()
) -> Download:
    """The `words` make its name."""
    name = re.sub(r"\W+", "-", " ".join(words)).strip("-") + f".{format}"
    if format == "csv":
        write_csv(text := StringIO(), columns, rows)
        return Download(name, text.getvalue().encode())
    write_xlsx(content := BytesIO(), columns, rows, to_fill_in)
    return Download(name, content.getvalue())
