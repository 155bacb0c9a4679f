"""The saga that puts a win's unit back in the strategy service's stock, or in the shop's with a refund."""

from functools import partial

from windfall.award.domain.remedies import Restock
from windfall.award.domain.wins import Win
from windfall.award.tables import restocks
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished, resume_unfinished
from windfall.store import Tx
from windfall.values.win_ids import REDEEMED


def order_restock(tx: Tx, win: Win) -> bool:
    """The caller has locked the win. Returns False if this has been done before."""
    if is_new := tx.get(restocks, (win.user_id, win.draw_id)) is None:
        tx.add(restocks, Restock(win.user_id, win.draw_id, created_at=tx.now, tried_at=tx.now))
    return is_new


async def return_unit(app: App, restock: Restock) -> None:
    if restock.tried_at is None:
        return
    if restock.draw_id.startswith(REDEEMED):
        await app.peers.activity.return_item(user_id=restock.user_id, draw_id=restock.draw_id)
        returned = True
    else:
        returned = (await app.peers.strategy.return_stock(draw_id=restock.draw_id)).returned
    await mark_finished(app.store.of(restock.user_id), restocks, [restock], returned=returned)


async def resume_restocks(app: App) -> bool:
    return await resume_unfinished(app, restocks, partial(return_unit, app))
