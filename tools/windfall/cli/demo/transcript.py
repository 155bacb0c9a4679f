"""The demo's output, and the checks behind each line of it."""

import time
from collections.abc import Callable

import typer

from windfall.cli.output import err, out

TIMEOUT_SECONDS = 30


class Transcript:
    """Prints what happened, and stops the demo at the first claim that is not true."""

    def __init__(self, *, quiet: bool) -> None:
        self.sections: dict[str, list[str]] = {}
        self._lines: list[str] = []
        self._quiet = quiet

    def start_section(self, title: str) -> None:
        self._lines = self.sections[title] = []
        if not self._quiet:
            out.print(f"\n{title}", style="bold")

    def say(self, line: str) -> None:
        self._lines.append(line)
        if not self._quiet:
            out.print(f"  {line}")

    def check(self, is_true: bool, claim: str) -> None:
        if not is_true:
            err.print(f"This should be true, and is not: {claim}", style="red")
            raise typer.Exit(1)
        self.say(claim)

    def check_eventually(self, condition: Callable[[], bool], claim: str) -> None:
        """Check a claim that becomes true only after an event or a worker has run."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (is_true := condition()) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.check(is_true, claim)
