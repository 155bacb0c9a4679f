"""A sheet that someone has chosen in a page, with their choices of how to read it."""

from collections.abc import Collection

from pydantic import Field, PositiveInt

from windfall.cli.console.endpoints import Input
from windfall.cli.spreadsheet.reading import File, read_sheet
from windfall.cli.spreadsheet.sheet import Sheet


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

    def read(self, headings: Collection[str] = ()) -> Sheet:
        """Of several sheets, it takes the one that has the chosen column, or else one of the `headings`."""
        return read_sheet(self.file, self.sheet, [self.column] if self.column else headings, self.encoding)
