"""Reading a campaign file, and finding the line of anything in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from windfall.cli.campaign.problems import CampaignError, KeyPath, Problem, Violation, format_path
from windfall.cli.campaign.yaml_tree import MAX_BYTES, YamlRefused, YamlValue, parse_yaml

WIDE_PUNCTUATION = "：，、｛｝［］【】\u3000\u00a0"


@dataclass(frozen=True)
class Source:
    name: str
    root: YamlValue

    def error(self, violations: Iterable[Violation]) -> CampaignError:
        return CampaignError(
            self.name, [Problem(self.line(at), format_path(at), cause) for at, cause in violations]
        )

    def raise_if_any(self, violations: Iterable[Violation]) -> None:
        """Raise one error for all the violations, if there are any."""
        if found := list(violations):
            raise self.error(found)

    def line(self, key_path: KeyPath) -> int:
        """The line of a value or, if it is missing, of the nearest thing that should hold it."""
        value: Any = self.root
        line = 0
        for step in key_path:
            if isinstance(value, str) or step not in value.lines:
                break
            value, line = value[step], value.lines[step]
        return line


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CampaignError(str(path), [Problem(0, "", f"can't be read: {error.strerror}")]) from None
    return parse_source(str(path), data)


def parse_source(name: str, data: bytes) -> Source:
    try:
        return Source(name, parse_yaml(data))
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        cause = f"{error.reason}; save the file as plain text in UTF-8"
    except yaml.MarkedYAMLError as error:
        line, cause = _describe_syntax_error(error, data.decode(errors="replace").splitlines())
    except YamlRefused as error:
        line, cause = error.args
    raise CampaignError(name, [Problem(line, "", cause)])


def typing_hint(text: str) -> str:
    """Name a character that looks like YAML's punctuation and is not."""
    if wide := next((character for character in text if character in WIDE_PUNCTUATION), None):
        return f"; YAML needs ASCII punctuation and spaces, and {wide!r} is not"
    return "; indent with spaces, not tabs" if "\t" in text else ""


def _describe_syntax_error(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """The parser notices a mistake late, so look for its cause in the lines before too."""
    found = error.problem_mark.line if error.problem_mark else 0
    began = error.context_mark.line if error.context_mark else found
    context = f" {error.context} from line {began + 1}" if began != found else ""
    content = [line for line in lines[: found + 1] if line.strip() and not line.lstrip().startswith("#")]
    suspects = content[-2:] + lines[began : began + 1]
    shown = "".join(f" in {line.strip()[:60]!r}" for line in lines[found : found + 1] if line.strip())
    hint = typing_hint("".join(suspects))
    if any(re.search(r"\{[^}]*\s#", line) for line in suspects):
        hint += "; # starts a comment, so put text that has one in quotes"
    if any(line.startswith("```") for line in suspects):
        hint = "; remove the ``` lines, which are Markdown"
    return found + 1, f"not YAML: {error.problem}{shown}{context}{hint}"
