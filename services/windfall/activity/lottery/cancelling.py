"""The saga that cancels a lottery: mark it, shut every fence, and refund each entry that was paid for."""

from functools import partial
from typing import NamedTuple

from windfall.activity.domain.lottery import ticket_key, wrong_state
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.lottery.catalog import StoredLottery, lock_lottery
from windfall.activity.lottery.closing import shut_fences
from windfall.activity.sku_orders.refunds import REFUNDS_AT_ONCE, record_returns, return_price
from windfall.activity.tables import entrants, lottery_runs, sku_orders
from windfall.concurrency import finish_all
from windfall.errors import Outcome, unwrap
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished
from windfall.store import Database, Operator, Tx, View, log_action, metric_label


class CancelCommand(NamedTuple):
    lottery_id: str
    operator: Operator


@metric_label("cancel_lottery")
def start_cancellations(tx: Tx, commands: list[CancelCommand]) -> list[Outcome[StoredLottery]]:
    return tx.each(commands, start_cancellation)


def start_cancellation(tx: Tx, command: CancelCommand) -> StoredLottery:
    spec, run = lottery = lock_lottery(tx, command.lottery_id)
    if run.drawn_tiers:
        raise wrong_state(spec.id, "cancel", run.state, "it has drawn winners")
    if run.state == "cancelled":
        return lottery
    log_action(tx, command.operator, "cancel lottery", spec.id, campaign=spec.campaign)
    return StoredLottery(spec, tx.put(lottery_runs, run.start_cancelling(tx.now)))


async def finish_cancellation(app: App, lottery: StoredLottery) -> StoredLottery:
    """An entry that is still being paid for meets the fence, and its own saga refunds it."""
    spec, run = lottery
    if run.state != "cancelled" or run.tried_at is None:
        return lottery
    await shut_fences(app, spec.id)
    if spec.prices:
        await finish_all(_refund_entries(app, shard, spec.id) for shard in app.store.shards)
    await mark_finished(app.store.catalog, lottery_runs, [run])
    return StoredLottery(spec, run._replace(tried_at=None))


async def _refund_entries(app: App, shard: Database, lottery_id: str) -> None:
    after = ""
    while user_ids := await shard.read(partial(_next_buyers, lottery_id, after)):
        orders, after = await shard.read(partial(_paid_entries, lottery_id, user_ids)), user_ids[-1]
        recorded = await shard.write_all(record_returns, [(order, 0) for order in orders], critical=True)
        await finish_all(return_price(app, unwrap(refund)) for refund in recorded)


def _next_buyers(lottery_id: str, after: str, view: View) -> list[str]:
    entrant = entrants.c
    where = entrant.lottery_id == lottery_id, entrant.user_id > after, entrant.entered > 0
    found = view.select(entrants, *where, order_by=[entrant.user_id], limit=REFUNDS_AT_ONCE)
    return [each.user_id for each in found]


def _paid_entries(lottery_id: str, user_ids: list[str], view: View) -> list[SkuOrder]:
    order = sku_orders.c
    where = order.user_id.in_(user_ids), order.sku_id == ticket_key(lottery_id), order.state == "completed"
    return view.select(sku_orders, *where)
