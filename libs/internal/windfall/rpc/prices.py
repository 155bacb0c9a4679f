"""Reading the price that a buyer expects to pay."""

from windfall.fields import Fields
from windfall.values import DEFAULT_UNIT, MAX_AMOUNT
from windfall.values.prices import MAX_PRICES, Price


def expected_prices(fields: Fields) -> list[Price]:
    """Sorted, so that their order doesn't change the request's digest."""
    return sorted(
        Price(each.optional_id("unit", DEFAULT_UNIT), each.number("amount", 0, MAX_AMOUNT))
        for each in fields.each("expected_prices", max_items=MAX_PRICES)
    )
