"""Dynamic config: toggles that change while the suite runs."""

from windfall.toggles.live import Change, Source, Toggles

__all__ = ["Change", "Source", "Toggles"]
