"""The options of the commands that read a file."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

import typer

_PANEL = "Reading a file"

ColumnName = Annotated[
    str, typer.Option(help="The heading or the letter of the column to read.", rich_help_panel=_PANEL)
]
SheetName = Annotated[str, typer.Option(help="The name of the workbook's sheet.", rich_help_panel=_PANEL)]
Encoding = Annotated[
    str, typer.Option(help="A text file's encoding, such as gbk. Default: UTF-8.", rich_help_panel=_PANEL)
]
SkipRows = Annotated[
    list[int] | None, typer.Option(min=1, help="Leave this row out. Repeatable.", rich_help_panel=_PANEL)
]
KeepRows = Annotated[
    list[int] | None,
    typer.Option(min=1, help="Take this row, despite its look. Repeatable.", rich_help_panel=_PANEL),
]
KeepAll = Annotated[
    bool, typer.Option("--keep-all", help="Take every row, despite its look.", rich_help_panel=_PANEL)
]


class ListChoices(TypedDict):
    """How to read a list of ids, as `read_codes` and `read_users` take it."""

    column_name: str
    sheet_name: str
    encoding: str
    skip_rows: set[int]
    keep_rows: set[int]
    keep_all: bool


def list_choices(
    column: str,
    sheet: str,
    encoding: str,
    skip_rows: Iterable[int] | None,
    keep_rows: Iterable[int] | None,
    keep_all: bool,
) -> ListChoices:
    return ListChoices(
        column_name=column,
        sheet_name=sheet,
        encoding=encoding,
        skip_rows=set(skip_rows or ()),
        keep_rows=set(keep_rows or ()),
        keep_all=keep_all,
    )
