"""Everything of a campaign that can run out, and how much of it is left."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from windfall.cli.console.campaigns.holdings import Holdings, Reader

LOW_PERCENT = 10


@dataclass
class Supply:
    campaign: str
    kind: str  # budget, prize, stock, sku, draw_cap, item or codes
    id: str  # a budget's is its unit
    title: str
    left: int
    total: int
    waiting: int = 0  # the wins that wait for a code
    is_low: bool = field(init=False)

    def __post_init__(self) -> None:
        self.left = max(self.left, 0)  # a limit can be lowered to less than has been taken
        # A limit of 0 is someone's choice, but an empty pool of codes is an oversight.
        is_meant = not self.total and self.kind != "codes"
        self.is_low = not is_meant and self.left * 100 <= self.total * LOW_PERCENT


def read_supplies(reader: Reader, holdings: Holdings) -> list[Supply]:
    """It asks only about what has a limit."""
    readings = _budgets, _prizes, _draws, _items, read_code_pools
    return [each for read in readings for each in read(reader, holdings)]


def _budgets(reader: Reader, holdings: Holdings) -> Iterator[Supply]:
    for budget in holdings["budget"]:
        if read := reader.get("credit", "get_budget", campaign=budget.campaign, unit=budget.unit):
            total = read.budget.total
            yield Supply(budget.campaign, "budget", budget.unit, "", total - read.spent, total)


def _prizes(reader: Reader, holdings: Holdings) -> Iterator[Supply]:
    for strategy in holdings["strategy"]:
        limited = {prize.award_id for prize in strategy.prizes if prize.HasField("stock")}
        odds = limited and reader.get("strategy", "get_odds", strategy_id=strategy.id, awards_once=True)
        for each in odds.prizes if odds else ():
            if (award := each.award).id in limited:
                limited.remove(award.id)  # the prizes of one award share a stock
                yield Supply(strategy.campaign, "prize", award.id, award.title, each.stock_left, each.stock)
    for stock in holdings["stock"]:
        if read := reader.get("strategy", "get_stock", stock_id=stock.id):
            total = read.stock.total
            yield Supply(stock.campaign, "stock", stock.id, stock.title, total - read.taken, total)


def _draws(reader: Reader, holdings: Holdings) -> Iterator[Supply]:
    for activity in holdings["activity"]:
        campaign, id = activity.campaign, activity.id
        if activity.HasField("draw_cap") and (read := reader.get("activity", "get_activity", activity_id=id)):
            yield Supply(campaign, "draw_cap", id, activity.title, read.draw_cap_left, read.activity.draw_cap)
        if any(sku.HasField("stock") for sku in activity.skus):
            for each in reader.get_all("activity", "list_skus", activity_id=id):
                if each.HasField("stock_left"):
                    yield Supply(
                        campaign, "sku", each.sku.id, each.sku.title, each.stock_left, each.sku.stock
                    )


def _items(_: Reader, holdings: Holdings) -> Iterator[Supply]:
    for each in holdings["item"]:
        if (item := each.item).HasField("stock"):
            title = item.title or each.award.title
            yield Supply(item.campaign, "item", item.id, title, each.stock_left, item.stock)


def read_code_pools(reader: Reader, holdings: Holdings) -> Iterator[Supply]:
    for award in holdings["award"]:
        if award.HasField("code") and (pool := reader.get("award", "get_code_pool", award_id=award.id)):
            total = pool.codes_added - pool.codes_withdrawn
            yield Supply(
                award.campaign, "codes", award.id, award.title, pool.codes_left, total, pool.wins_waiting
            )
