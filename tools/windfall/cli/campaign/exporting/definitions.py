"""A campaign's definitions, as a suite holds them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from google.protobuf.message import Message

from windfall.api.activity.v1.activity_pb2 import Activity, Item
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.credit.v1.credit_pb2 import Budget, Unit
from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.api.strategy.v1.strategy_pb2 import Stock, Strategy
from windfall.client import Client
from windfall.errors import NotFound
from windfall.raffle.activities import strategy_ids
from windfall.values import DEFAULT_UNIT, MAX_BATCH

Name: TypeAlias = tuple[str, str]
"""A kind and an id, such as ("award", "lamp"). No two campaigns can define the same one."""

SECTIONS = (
    "units",
    "budgets",
    "awards",
    "stocks",
    "strategies",
    "activities",
    "shop",
    "lotteries",
    "rebates",
    "rains",
)
STANDARD_UNITS = (DEFAULT_UNIT, "CNY")  # a suite has them with no campaign's help
# The messages whose ids are unique across campaigns. A prize's, a tree's or a pity's is its strategy's own.
KINDS = {
    "Unit": "unit",
    "Award": "award",
    "Stock": "stock",
    "Strategy": "strategy",
    "Activity": "activity",
    "Sku": "SKU",
    "Item": "item",
    "Lottery": "lottery",
    "Rebate": "rebate",
    "Rain": "rain",
}
# The fields that refer to one of those, and its kind.
REFERENCES = {
    "award_id": "award",
    "award_ids": "award",
    "featured_award_ids": "award",
    "also_reset_by_award_ids": "award",
    "among_award_ids": "award",
    "stock_id": "stock",
    "fallback_award_id": "award",
    "blacklist_award_id": "award",
    "strategy_id": "strategy",
    "sku_id": "SKU",
    "unit": "unit",
    "cost_unit": "unit",
}


@dataclass
class Definitions:
    campaign: str
    units: list[Unit] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    awards: list[Award] = field(default_factory=list)
    stocks: list[Stock] = field(default_factory=list)
    strategies: list[Strategy] = field(default_factory=list)
    activities: list[Activity] = field(default_factory=list)
    shop: list[Item] = field(default_factory=list)
    lotteries: list[Lottery] = field(default_factory=list)
    rebates: list[Rebate] = field(default_factory=list)
    rains: list[Rain] = field(default_factory=list)
    blacklists: dict[str, list[str]] = field(default_factory=dict)  # the users, by strategy id

    def top_level(self) -> list[Any]:
        return [each for section in SECTIONS for each in getattr(self, section)]

    def messages(self) -> list[Any]:
        return [message for each in self.top_level() for message in walk(each)]

    def names(self) -> list[Name]:
        return [name for message in self.messages() if (name := name_of(message))]

    def outside_references(self) -> list[Name]:
        """What it uses and does not define."""
        used = {name for message in self.messages() for name in references_of(message)}
        return sorted(used.difference(self.names(), (("unit", id) for id in STANDARD_UNITS)))

    def strategy_zone(self, strategy: Strategy) -> str | None:
        """The zone of the campaign's activities on a strategy, if they have just one."""
        return _only({each.timezone for each in self.activities if strategy.id in strategy_ids(each)})

    def zone_of(self, definition: Message, default: str) -> str:
        """A suite keeps no zone for a rebate, a rain, an even release or a date of expiry."""
        if isinstance(definition, Activity | Item | Lottery):
            return definition.timezone
        own = self.strategy_zone(definition) if isinstance(definition, Strategy) else None
        return (
            own
            or _only({each.timezone for each in self.activities or self.shop or self.lotteries})
            or default
        )


def read_definitions(client: Client, campaign: str, *, with_blacklists: bool = True) -> Definitions:
    found = _list(client, campaign)
    if not found.top_level():
        raise NotFound(kind="campaign", id=campaign)
    for strategy in found.strategies if with_blacklists else ():
        entries = client.strategy.list_blacklist_entries(strategy_id=strategy.id, page_size=MAX_BATCH)
        found.blacklists[strategy.id] = [entry.user_id for entry in entries]
    return found


def read_owners(client: Client) -> dict[Name, str]:
    """The campaign of every definition in the suite. It is empty for one that belongs to none."""
    return {
        name: each.campaign
        for each in _list(client, campaign="").top_level()
        for message in walk(each)
        if (name := name_of(message))
    }


def walk(message: Any) -> Iterator[Any]:
    """A message, and every message inside it."""
    yield message
    for descriptor, value in message.ListFields():
        for each in value if descriptor.is_repeated else [value]:
            if isinstance(each, Message):
                yield from walk(each)


def name_of(message: Any) -> Name | None:
    return (kind, message.id) if (kind := KINDS.get(message.DESCRIPTOR.name)) else None


def references_of(message: Any) -> Iterator[Name]:
    for descriptor, value in message.ListFields():
        if kind := REFERENCES.get(descriptor.name):
            yield from ((kind, id) for id in (value if descriptor.is_repeated else [value]))


def _list(client: Client, campaign: str) -> Definitions:
    request: dict[str, Any] = {"campaign": campaign, "page_size": MAX_BATCH}
    return Definitions(
        campaign,
        units=list(client.credit.list_units(**request)),
        budgets=list(client.credit.list_budgets(**request)),
        awards=list(client.award.list_awards(**request)),
        stocks=list(client.strategy.list_stocks(**request)),
        strategies=list(client.strategy.list_strategies(**request)),
        activities=list(client.activity.list_activities(**request)),
        shop=[listing.item for listing in client.activity.list_items(**request)],
        lotteries=[listing.lottery for listing in client.activity.list_lotteries(**request)],
        rebates=list(client.rebate.list_rebates(**request)),
        rains=list(client.redpacket.list_rains(**request)),
    )


def _only(zones: set[str]) -> str | None:
    return zones.pop() if len(zones) == 1 else None
