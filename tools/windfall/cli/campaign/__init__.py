"""The campaign file: `load` reads and checks one, and `apply` makes a suite match it."""

from windfall.cli.campaign.applying import apply
from windfall.cli.campaign.changes import Change, Difference
from windfall.cli.campaign.checks import warnings
from windfall.cli.campaign.loading import load
from windfall.cli.campaign.model import Campaign
from windfall.cli.campaign.problems import CampaignError

__all__ = ["Campaign", "CampaignError", "Change", "Difference", "apply", "load", "warnings"]
