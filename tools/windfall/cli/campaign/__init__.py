"""The campaign file: `load` reads and checks one, and `apply` makes a suite match it.

1. `source` and `yaml_tree` read the YAML, and keep the line of every value.
2. `loading` validates it against `model`, whose values `cli.parsing` reads, and then runs `checks`.
3. `applying` turns it into `steps`, with `sections`, `messages` and `prices`. It validates them, checks
   `references`, and runs them.
4. `changes` and `display` describe what changed, `problems` what was wrong, and `lint` what looks wrong.

`exporting` goes the other way, from a suite to a file.
"""

from windfall.cli.campaign.applying import apply, plan
from windfall.cli.campaign.changes import Change, Difference
from windfall.cli.campaign.lint import warnings
from windfall.cli.campaign.loading import load
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import CampaignError

__all__ = ["Campaign", "CampaignError", "Change", "Difference", "apply", "load", "plan", "warnings"]
