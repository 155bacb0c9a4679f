"""What is wrong with a campaign file, and on which line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeAlias

from windfall.errors import InvalidArgument

MAX_SHOWN = 20

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead to a value, such as ("awards", 0, "id")."""

Violation: TypeAlias = tuple[KeyPath, str]
"""A path, and what is wrong there. It becomes a Problem once its line is known."""


@dataclass(frozen=True)
class Problem:
    line: int  # from 1; 0 if it is the whole file's
    field: str
    cause: str


class CampaignError(InvalidArgument):
    """The file was refused, and nothing was changed."""

    def __init__(self, file: str, problems: Iterable[Problem]) -> None:
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
        lines = [
            ": ".join(filter(None, [f"{file}:{each.line}" if each.line else file, each.field, each.cause]))
            for each in self.problems[:MAX_SHOWN]
        ]
        if len(self.problems) > MAX_SHOWN:
            lines.append(f"and {len(self.problems) - MAX_SHOWN:,} more")
        super().__init__("\n".join(lines), field=self.problems[0].field, line=self.problems[0].line)


def format_path(path: KeyPath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def parse_path(field: str) -> KeyPath:
    return tuple(int(step) if step.isdecimal() else step for step in re.findall(r"[^.\[\]]+", field))


def closest(word: str, known: Iterable[str]) -> str | None:
    folded = {each.casefold(): each for each in known}
    return next((folded[match] for match in get_close_matches(word.casefold(), folded, n=1)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return f"; did you mean {match!r}?" if (match := closest(word, known)) else ""
