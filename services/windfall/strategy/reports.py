"""The stock levels that the strategy service reports as metrics."""

from collections.abc import Iterable

from windfall.store import Database
from windfall.strategy.tables import stock
from windfall.telemetry.metrics import Reading, stock_levels


async def readings(database: Database) -> Iterable[Reading]:
    if not database.is_catalog:
        return []
    limited = await database.read(
        lambda view: view.select(stock, stock.c.total.is_not(None), stock.c.stock_id == "")
    )
    return stock_levels("prize", ((s.strategy_id, s.award_id, s.left or 0, s.total or 0) for s in limited))
