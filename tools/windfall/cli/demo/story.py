import time
from collections.abc import Callable

import typer

from windfall.cli.options import err, out

PATIENCE_SECONDS = 30


class Story:
    """Tells what happened, and stops the demo at the first claim that is not true."""

    def __init__(self, *, quiet: bool) -> None:
        self.chapters: dict[str, list[str]] = {}
        self._lines: list[str] = []
        self._quiet = quiet

    def chapter(self, title: str) -> None:
        self._lines = self.chapters[title] = []
        if not self._quiet:
            out.print(f"\n{title}", style="bold")

    def tell(self, line: str) -> None:
        self._lines.append(line)
        if not self._quiet:
            out.print(f"  {line}")

    def confirm(self, holds: bool, claim: str) -> None:
        if not holds:
            err.print(f"This should be true, and is not: {claim}", style="red")
            raise typer.Exit(1)
        self.tell(claim)

    def expect(self, condition: Callable[[], bool], claim: str) -> None:
        """Confirm something that an event or a worker brings about."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (holds := condition()) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.confirm(holds, claim)
