"""Ending a campaign."""

from windfall.cli.commands import end
from windfall.cli.console.campaigns.files import Opening
from windfall.cli.console.endpoints import endpoint
from windfall.client import Client


class Ending(Opening):
    refund_draws: bool = False
    dry_run: bool
    reason: str = ""


@endpoint("admin")
def end_campaign(client: Client, asked: Ending) -> end.Ended:
    return end.end_campaign(client, asked.campaign, asked.refund_draws, asked.dry_run, asked.reason)
