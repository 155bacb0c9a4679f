"""The values in force in this process."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from windfall.errors import NotFound
from windfall.toggles.declared import ACTIVITY_PREFIX, DECLARED, LOG_LEVEL, Toggle, find, normalize
from windfall.values import Micros

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_CHANGES_KEPT = 50  # for each key


class ToggleChange(NamedTuple):
    value: str | None  # None unsets it
    actor: str
    reason: str
    moment: Micros


class ToggleSource(Protocol):
    """Where toggles are kept. Its methods block."""

    @property
    def connected(self) -> bool: ...

    def watch(self, on_values: Callable[[Mapping[str, str]], None]) -> None: ...

    def write(self, key: str, change: ToggleChange) -> None: ...

    def changes(self, key: str) -> list[ToggleChange]: ...

    def history(self) -> dict[str, list[ToggleChange]]: ...

    def close(self) -> None: ...


class Toggles:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}  # the values of the toggles that are set
        self.ignored: dict[str, str] = {}  # the keys with a bad name or value, and the reason
        self._values: dict[str, Any] = {}
        self.apply({})

    def __getitem__(self, toggle: Toggle[T]) -> T:
        value: T = self._values[toggle.key]
        return value

    def is_activity_degraded(self, activity_id: str) -> bool:
        return bool(self._values.get(ACTIVITY_PREFIX + activity_id))

    def apply(self, stored: Mapping[str, str]) -> None:
        """A bad value leaves the last good one in force. Any thread may call this, but only one at a time."""
        texts, ignored = {}, {}
        for key, text in stored.items():
            try:
                find(key).parse(normalize(text))
                texts[key] = normalize(text)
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
