"""Short lists of tuples, as a row stores them in one column. Most rows have none, and store nothing."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

T = TypeVar("T", bound=tuple[Any, ...])


def to_text(parts: Sequence[tuple[Any, ...]]) -> str | None:
    return json.dumps(parts, ensure_ascii=False, separators=(",", ":")) if parts else None


def from_text(kind: type[T], text: str | None) -> list[T]:
    return [kind(*each) for each in json.loads(text)] if text else []
