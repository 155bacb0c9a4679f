"""The stock levels that the strategy service reports as metrics."""

from collections.abc import Iterator

from windfall.store import View
from windfall.strategy.tables import stock
from windfall.telemetry.metrics import Reading, stock_levels


def readings(view: View) -> Iterator[Reading]:
    limited = view.select(stock, stock.c.total.is_not(None))
    return stock_levels("prize", ((s.strategy_id, s.award_id, s.left or 0, s.total or 0) for s in limited))
