"""A whole file's definitions as messages, in the order in which they are applied."""

from collections.abc import Callable, Iterator
from typing import Any

from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign import messages
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import KeyPath


def messages_in(campaign: Campaign, zone: str) -> Iterator[tuple[KeyPath, str, Any]]:
    """Each with its path and kind. It refers only to earlier ones, and budgets precede all that pays."""
    name = campaign.campaign
    sections: list[tuple[str, str, Callable[[Any], object]]] = [
        ("units", "unit", lambda each: messages.unit_message(each, name, zone)),
        ("budgets", "budget", lambda each: Budget(campaign=name, **each.model_dump())),
        ("awards", "award", lambda each: messages.award_message(each, name, zone)),
        ("stocks", "stock", lambda each: messages.stock_message(each, name, zone)),
        ("strategies", "strategy", lambda each: messages.strategy_message(each, campaign, zone)),
        ("activities", "activity", lambda each: messages.activity_message(each, name, zone)),
        ("shop", "item", lambda each: messages.item_message(each, name, zone)),
        ("lotteries", "lottery", lambda each: messages.lottery_message(each, name, zone)),
        ("rebates", "rebate", lambda each: messages.rebate_message(each, name, zone)),
        ("rains", "rain", lambda each: messages.rain_message(each, name, zone)),
    ]
    for section, kind, to_message in sections:
        for index, each in enumerate(getattr(campaign, section)):
            yield (section, index), kind, to_message(each)
