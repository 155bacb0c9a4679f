"""Reading prices from requests, and comparing them with a buyer's credit."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.errors import InsufficientCredit
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.values import MAX_BATCH
from windfall.values.prices import Price


def parse_prices(
    listed: list[Fields], units: Collection[str], max_amount: int, taken: Collection[str] = ()
) -> None:
    """Checks the prices, and fills in their defaults. `taken` are the units that the price already has."""
    seen = set(taken)
    for price in listed:
        price.number("amount", 1, max_amount)
        price.message.unit = price.unit(units)
        if price.message.unit in seen:
            raise price.invalid("unit", f"is {price.message.unit}, which the price already has")
        seen.add(price.message.unit)


def stored_prices(messages: Iterable[pb.Price]) -> tuple[Price, ...]:
    return tuple(Price(each.unit, each.amount) for each in messages)


def price_messages(prices: Iterable[Price]) -> list[pb.Price]:
    return [pb.Price(unit=unit, amount=amount) for unit, amount in prices]


async def read_balances(app: App, user_id: str) -> dict[str, int]:
    found = app.peers.credit.list_balances(user_id=user_id, page_size=MAX_BATCH)
    return {each.unit: each.balance async for each in found}


def require_affordable(prices: Sequence[Price], balances: Mapping[str, int]) -> None:
    for unit, amount in prices:
        if (balance := balances.get(unit, 0)) < amount:
            raise lack_of(unit, balance, amount)


def lack_of(unit: str, balance: object, needed: object) -> InsufficientCredit:
    message = f"the balance of {unit} is {balance}, and {needed} is needed"
    return InsufficientCredit(message, balance=balance, needed=needed, unit=unit)
