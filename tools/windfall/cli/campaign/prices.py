"""A price of an item, a ticket or a SKU. A message holds it as a list, the file as `price` and `unit`."""

from typing import Any

from windfall.api.activity.v1.activity_pb2 import Item, Sku
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import KeyPath
from windfall.values import DEFAULT_UNIT

PRICE_FIELDS = ("price", "unit", "prices", "extra_prices")


def price_keys(message: Item | Lottery | Sku) -> dict[str, Any]:
    """The keys that stand for its PRICE_FIELDS."""
    if isinstance(message, Item | Lottery):
        parts = [(each.unit, each.amount) for each in message.prices]
    else:
        parts = [(message.unit, message.price), *((each.unit, each.amount) for each in message.extra_prices)]
    if not parts:
        return {}
    if len(parts) != 1:
        return {"price": {unit or DEFAULT_UNIT: amount for unit, amount in parts}}
    [(unit, amount)] = parts
    return {key: value for key, value in (("price", amount), ("unit", unit)) if value}


def locate_price(campaign: Campaign, path: KeyPath) -> KeyPath:
    """Where the file has the part of a price that a service refused. Any other path stays as it is."""
    match path:
        case ("shop" | "lotteries" as section, int(index), "price", int(part), *rest):
            owner, price = path[:2], getattr(campaign, section)[index].price
            if isinstance(price, int):
                return (*owner, "unit" if rest == ["unit"] else "price")
        case ("activities", int(index), "skus", int(position), "price" | "unit", *rest):
            owner, price = path[:4], campaign.activities[index].skus[position].price
            if isinstance(price, int):
                return path
            part = int(rest[0]) + 1 if rest else 0  # the first part is not among extra_prices
        case _:
            return path
    return (*owner, "price", list(price)[part])
