"""The options of the commands that read a file."""

from typing import Annotated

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
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")]
