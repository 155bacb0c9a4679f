"""A running campaign as a campaign file.

1. `definitions` reads the campaign's messages from a suite, and `defaults` clears what need not be written.
2. `renaming` and `shifting` turn them into a copy, if one is asked for.
3. `document` gives them the file's keys, and `writing` prints those as YAML or JSON.
4. `comparing` reads the text back, to find what it failed to say, and `notes` says what else to know.
"""

from windfall.cli.campaign.exporting.pipeline import Export, export, export_definitions
from windfall.cli.campaign.exporting.shifting import Shift, parse_shift

__all__ = ["Export", "Shift", "export", "export_definitions", "parse_shift"]
