"""A sheet that someone has chosen in a page, with their choices of how to read it."""

from pydantic import Field, PositiveInt

from windfall.cli.console.endpoints import Input
from windfall.cli.spreadsheet.options import ListChoices, list_choices
from windfall.cli.spreadsheet.reading import File


class Upload(Input):
    """What `sheetChooser` in static/sheets.js reads. The choices are the command line's options."""

    name: str = Field(min_length=1, max_length=255)
    content: bytes
    sheet: str = ""
    column: str = ""
    encoding: str = Field("", pattern=r"^(|gbk|gb18030|big5|utf-8|utf-16)$")
    skip_rows: frozenset[PositiveInt] = frozenset()
    keep_rows: frozenset[PositiveInt] = frozenset()
    keep_all: bool = False

    @property
    def file(self) -> File:
        """For the functions that take a path or a file, and read it themselves."""
        return File(self.name, self.content)

    @property
    def choices(self) -> ListChoices:
        return list_choices(
            self.column, self.sheet, self.encoding, self.skip_rows, self.keep_rows, self.keep_all
        )
