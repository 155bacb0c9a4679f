"""Reading an exported file back as `apply` would, to find where it differs from the campaign."""

from collections.abc import Iterator
from typing import Any

from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign import messages
from windfall.cli.campaign.changes import differences
from windfall.cli.campaign.exporting.defaults import clear_defaults
from windfall.cli.campaign.exporting.definitions import Definitions
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import CampaignError
from windfall.cli.campaign.source import parse_source


def find_losses(definitions: Definitions, text: str) -> Iterator[str]:
    """The RPCs accept a few values that a file can't hold, such as a time with nanoseconds."""
    try:
        campaign = load_source(parse_source(definitions.campaign, text.encode()))
    except CampaignError as refusal:
        for problem in refusal.problems:
            place = f"line {problem.line}, {problem.field}" if problem.line else "it"
            yield f"`windfall apply` would refuse {place}: {problem.cause}"
        return
    for stored, written in zip(definitions.top_level(), _messages(campaign), strict=True):
        clear_defaults(written)
        for each in differences(stored, written) if stored != written else ():
            yield (
                f"the {stored.DESCRIPTOR.name.lower()} {stored.id} has {each.field}: {each.before}, "
                f"but a file can only say {each.after or 'nothing'}"
            )


def _messages(campaign: Campaign) -> Iterator[Any]:
    name, zone = campaign.campaign, "UTC"  # the file names a zone wherever one matters
    yield from (messages.unit_message(each, name, zone) for each in campaign.units)
    yield from (Budget(campaign=name, **each.model_dump()) for each in campaign.budgets)
    yield from (messages.award_message(each, name, zone) for each in campaign.awards)
    yield from (messages.stock_message(each, name, zone) for each in campaign.stocks)
    yield from (messages.strategy_message(each, campaign, zone) for each in campaign.strategies)
    yield from (messages.activity_message(each, name, zone) for each in campaign.activities)
    yield from (messages.item_message(each, name, zone) for each in campaign.shop)
    yield from (messages.lottery_message(each, name, zone) for each in campaign.lotteries)
    yield from (messages.rebate_message(each, name, zone) for each in campaign.rebates)
    yield from (messages.rain_message(each, name, zone) for each in campaign.rains)
