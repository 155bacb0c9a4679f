"""The descriptions of the releases, and the comparison with one.

A description is a tree. A mapping may gain keys and a list may gain items, but neither may lose any. Any
other value must stay the same, except that a function's signature may change in ways that no caller notices,
and a command's required parameter may become optional.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from scripts.compatibility import operations, python_api, use_cases

FOLDER = Path(__file__).with_name("released")

SECTIONS: dict[str, Callable[[], Any]] = {
    "python": python_api.describe_modules,
    "generated modules": python_api.list_generated_modules,
    "commands": operations.describe_commands,
    "settings": operations.describe_settings,
    "required peers": operations.describe_required_peers,
    "toggles": operations.describe_toggles,
    "metrics": operations.describe_metrics,
    "use_case labels": use_cases.list_labels,
}


def describe_checkout() -> dict[str, Any]:
    return {name: describe() for name, describe in SECTIONS.items()}


def list_releases() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.yaml"))


def load(version: str) -> dict[str, Any]:
    return dict(yaml.safe_load((FOLDER / f"{version}.yaml").read_bytes()))


def save(description: dict[str, Any], version: str) -> None:
    header = f"# What release {version} promises. `make release` writes this file; `make lint` checks it.\n"
    text = header + yaml.dump(description, Dumper=_Dumper, width=1000)
    (FOLDER / f"{version}.yaml").write_text(text, encoding="utf-8")


def find_breaks(released: Any, current: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    where = " > ".join(path)
    if isinstance(released, dict) and isinstance(current, dict):
        if "requires" in released and "requires" in current:
            current = operations.as_if_still_required(released, current)
        for key, value in released.items():
            if key in current:
                yield from find_breaks(value, current[key], (*path, key))
            else:
                yield f"{' > '.join((*path, key))} was removed"
    elif isinstance(released, list) and isinstance(current, list):
        # Counted, because two use cases of one service can share a label, and both must keep it.
        for item in Counter(released) - Counter(current):
            yield f"{' > '.join((*path, str(item)))} was removed"
    elif released == current:
        return
    elif python_api.is_signature(released) and python_api.is_signature(current):
        for problem in python_api.compare_signatures(released, current):
            yield f"{where}: {problem}"
    else:
        yield f"{where} changed from {released!r} to {current!r}"


class _Dumper(yaml.SafeDumper):
    """Writes each short list on one line."""

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=len(str(sequence)) < 200)
