"""Putting back the unit that a draw took. Its outcome stays as it was, so the draw still verifies."""

from windfall.store import Tx
from windfall.strategy.tables import OutcomeRow, StockReturnRow, outcomes, stock, stock_returns


def return_units(tx: Tx, draw_ids: list[str]) -> list[bool]:
    """Returns whether each draw had taken stock."""
    tx.load(outcomes, zip(draw_ids))
    found = (tx.get(outcomes, (draw_id,)) for draw_id in draw_ids)
    taken = {each.draw_id: each for each in found if each and each.stock_taken}
    tx.lock(stock, (each.stock_key for each in taken.values() if not each.stock_id))
    tx.lock(stock, (each.stock_key for each in taken.values() if each.stock_id))
    tx.load(stock_returns, zip(taken))
    for outcome in taken.values():
        _return_unit(tx, outcome)
    return [draw_id in taken for draw_id in draw_ids]


def _return_unit(tx: Tx, outcome: OutcomeRow) -> None:
    if tx.get(stock_returns, (outcome.draw_id,)) is None:
        before = tx.one(stock, outcome.stock_key)
        tx.put(stock, before._replace(taken=before.taken - 1))
        tx.add(stock_returns, StockReturnRow(outcome.draw_id, before.strategy_id, before.award_id, tx.now))
