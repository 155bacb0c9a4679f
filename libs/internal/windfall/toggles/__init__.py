"""Dynamic config: toggles that change while the suite runs."""

from windfall.toggles.live import ToggleChange, Toggles, ToggleSource

__all__ = ["ToggleChange", "ToggleSource", "Toggles"]
