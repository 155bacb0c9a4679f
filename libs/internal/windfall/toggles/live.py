"""The values in force in this process."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from windfall.errors import NotFound
from windfall.toggles.declared import ACTIVITY_PREFIX, DECLARED, LOG_LEVEL, Toggle, find, tidy
from windfall.values import Micros

log = logging.getLogger(__name__)

T = TypeVar("T")

CHANGES_KEPT = 50  # for each key


class Change(NamedTuple):
    value: str | None  # None unsets it
    actor: str
    reason: str
    moment: Micros


class Source(Protocol):
    """Where toggles are kept. Its methods block."""

    @property
    def connected(self) -> bool: ...

    def watch(self, on_values: Callable[[Mapping[str, str]], None]) -> None: ...

    def write(self, key: str, change: Change) -> None: ...

    def changes(self, key: str) -> list[Change]: ...

    def close(self) -> None: ...


class Toggles:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}  # of those that are set
        self.ignored: dict[str, str] = {}  # and why
        self._values: dict[str, Any] = {}
        self.apply({})

    def __getitem__(self, toggle: Toggle[T]) -> T:
        value: T = self._values[toggle.key]
        return value

    def degrades(self, activity_id: str) -> bool:
        return bool(self._values.get(ACTIVITY_PREFIX + activity_id))

    def apply(self, stored: Mapping[str, str]) -> None:
        """A bad value leaves the last good one in force. It may be called from any one thread at a time."""
        texts, ignored = {}, {}
        for key, text in stored.items():
            try:
                find(key).parse(tidy(text))
                texts[key] = tidy(text)
            except (NotFound, ValueError) as problem:
                ignored[key] = f"{text[:80]!r} is ignored: {problem}"
                texts |= {key: self.texts[key]} if key in self.texts else {}
        for key, why in ignored.items() - self.ignored.items():
            log.error("toggle %s: %s", key, why)
        for key in {key for key, _ in texts.items() ^ self.texts.items()}:
            log.info("toggle %s is now %s", key, texts.get(key, "unset"))
        in_force = {key: toggle.default for key, toggle in DECLARED.items()} | texts
        self._values = {key: find(key).parse(text) for key, text in in_force.items()}
        self.texts, self.ignored = texts, ignored
        logging.getLogger("windfall").setLevel(self[LOG_LEVEL])
