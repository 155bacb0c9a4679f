"""The embedded form's toggles: each key's history, newest first, in one file."""

import json
import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from windfall.toggles.live import MAX_CHANGES_KEPT, ToggleChange


class FileSource:
    connected = True

    def __init__(self, data: Path) -> None:
        self._file = data / "toggles.json"
        self._history = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        self._writing = threading.Lock()

    def watch(self, on_values: Callable[[Mapping[str, str]], None]) -> None:
        self._on_values = on_values
        self._notify()

    def write(self, key: str, change: ToggleChange) -> None:
        with self._writing:
            history = self._history | {key: [change, *self.changes(key)][:MAX_CHANGES_KEPT]}
            with (draft := self._file.with_suffix(".new")).open("w") as file:
                json.dump(history, file)
                file.flush()
                os.fsync(file)
            draft.replace(self._file)
            self._history = history
            self._notify()

    def changes(self, key: str) -> list[ToggleChange]:
        return [ToggleChange(*each) for each in self._history.get(key, [])]

    def history(self) -> dict[str, list[ToggleChange]]:
        return {key: self.changes(key) for key in self._history}

    def close(self) -> None:
        pass

    def _notify(self) -> None:
        self._on_values({key: value for key, ((value, *_), *_) in self._history.items() if value is not None})
