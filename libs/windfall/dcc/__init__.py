"""Dynamic config: toggles that change while the suite runs."""

from windfall.dcc.live import Change, Source, Toggles

__all__ = ["Change", "Source", "Toggles"]
