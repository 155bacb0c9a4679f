"""Turns a deployment's environment into Settings."""

from collections.abc import Mapping
from typing import Any

from windfall.settings import Settings


def settings_from(env: Mapping[str, str], **changes: Any) -> Settings:
    """The settings of a process that has these WINDFALL_* variables."""
    values: dict[str, Any] = {name.removeprefix("WINDFALL_").lower(): value for name, value in env.items()}
    return Settings(**values | changes)
