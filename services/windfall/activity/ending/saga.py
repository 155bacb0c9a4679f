"""The saga that ends a campaign. The request and the recovery worker may run any step, even at once."""

import asyncio
from functools import partial
from typing import NamedTuple

from windfall.activity.domain.activity import ActivityState
from windfall.activity.domain.refunds import Ending
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.ending.unused import unused_exchanges
from windfall.activity.lookups import parse_activity
from windfall.activity.lottery.catalog import StoredLottery
from windfall.activity.lottery.ending import stop_lotteries
from windfall.activity.sku_orders.refunds import REFUNDS_AT_ONCE, return_price
from windfall.activity.skus.refund import RefundCommand, record_refunds
from windfall.activity.tables import activities, endings, items, sku_orders
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.admin.v1 import admin_pb2
from windfall.api.rebate.v1.rebate_pb2 import CloseRebatesResponse
from windfall.api.redpacket.v1.redpacket_pb2 import CloseRainsResponse
from windfall.concurrency import finish_all
from windfall.errors import Outcome, QuotaExhausted, unwrap
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.runtime.sweep import resume_unfinished
from windfall.store import Database, Operator, Tx, View, log_action, metric_label
from windfall.store.catalog import PutDefinitionCommand


class EndCommand(NamedTuple):
    campaign: str
    refund_draws: bool
    validate_only: bool
    operator: Operator


class EndResult(NamedTuple):
    ending: Ending
    closed_activity_ids: list[str]
    closed_item_ids: list[str]
    stopped_lotteries: list[StoredLottery]


@metric_label("end")
def record_endings(tx: Tx, commands: list[EndCommand]) -> list[Outcome[EndResult]]:
    return tx.each(commands, _record_ending)


def _record_ending(tx: Tx, command: EndCommand) -> EndResult:
    campaign, refund_draws, validate_only, operator = command
    # A draft stays one, because users can see an activity that is closed.
    still_open = [
        each for each in activities.lock_campaign(tx, campaign) if each.state == pb.ACTIVITY_STATE_OPEN
    ]
    on_sale = [each for each in items.lock_campaign(tx, campaign) if each.state == pb.ITEM_STATE_OPEN]
    tx.lock(endings, [(campaign,)])
    before = tx.get(endings, (campaign,))
    if before and before.tried_at is not None:  # an earlier request must still get what it asked for
        refund_draws |= before.refund_draws
    ending = Ending(campaign, *operator, refund_draws, all_closed=False, created_at=tx.now, tried_at=tx.now)
    with tx.dry_run(discard=validate_only):
        stopped = stop_lotteries(tx, campaign, operator, refund=command.refund_draws)
        if before is None or still_open or on_sale or stopped or refund_draws > before.refund_draws:
            log_action(tx, operator, "end campaign", campaign=campaign, after={"refund_draws": refund_draws})
        for activity in still_open:
            activity.state = pb.ACTIVITY_STATE_CLOSED
            activities.put(tx, PutDefinitionCommand(activity, "", validate_only, operator))
        for item in on_sale:
            item.state = pb.ITEM_STATE_CLOSED
            items.put(tx, PutDefinitionCommand(item, "", validate_only, operator))
        (tx.put if before else tx.add)(endings, ending)
    return EndResult(ending, [activity.id for activity in still_open], [item.id for item in on_sale], stopped)


async def close_rains_and_rebates(
    app: App, campaign: str, operator: Operator, *, validate_only: bool = False
) -> tuple[CloseRainsResponse, CloseRebatesResponse]:
    """If one service is down, the other's are still closed."""
    by = admin_pb2.Operator(**operator._asdict())
    rains = asyncio.create_task(
        app.peers.redpacket.close_rains(campaign=campaign, operator=by, validate_only=validate_only)
    )
    rebates = asyncio.create_task(
        app.peers.rebate.close_rebates(campaign=campaign, operator=by, validate_only=validate_only)
    )
    await finish_all([rains, rebates])
    return rains.result(), rebates.result()


async def run_ending(app: App, ending: Ending) -> tuple[CloseRainsResponse, CloseRebatesResponse]:
    """The request's steps. An ending that refunds draws is left for the recovery worker to finish."""
    closed = await close_rains_and_rebates(app, ending.campaign, Operator(ending.actor, ending.reason))
    await _record_progress(app, ending, is_finished=not ending.refund_draws)
    if ending.refund_draws:
        await _refund_unused_draws(app, ending)
    return closed


async def resume_endings(app: App) -> bool:
    return await resume_unfinished(app, endings, partial(_resume_ending, app))


async def _resume_ending(app: App, ending: Ending) -> None:
    if not ending.all_closed:
        await run_ending(app, ending)
    elif not await _has_exchanges_under_way(app, ending.campaign):
        await _refund_unused_draws(app, ending)
        await _record_progress(app, ending, is_finished=True)


async def _has_exchanges_under_way(app: App, campaign: str) -> bool:
    def count(view: View) -> int:
        order = sku_orders.c
        where = order.tried_at >= 0, order.campaign == campaign, order.operation == "exchange"
        return view.count(sku_orders, *where, index=("tried_at",))

    return any(await asyncio.gather(*(shard.read(count) for shard in app.store.shards)))


async def _refund_unused_draws(app: App, ending: Ending) -> None:
    # One that an operator has reopened since is left alone.
    activity_ids = await find_activity_ids(app, ending.campaign, ActivityState.CLOSED)
    operator = Operator(ending.actor, ending.reason)

    def find_orders(view: View) -> list[SkuOrder]:
        return [order._replace(answer=b"") for order, _ in unused_exchanges(view, activity_ids, app.clock())]

    async def refund_on(shard: Database) -> None:
        orders = await shard.read_snapshot(find_orders)
        for start in range(0, len(orders), REFUNDS_AT_ONCE):
            commands = [RefundCommand(order, operator) for order in orders[start : start + REFUNDS_AT_ONCE]]
            outcomes = await shard.write_all(record_refunds, commands, critical=True)
            recorded = [unwrap(each).refund for each in outcomes if not isinstance(each, QuotaExhausted)]
            await finish_all(return_price(app, refund) for refund in recorded)

    await finish_all(map(refund_on, app.store.shards))


async def find_activity_ids(app: App, campaign: str, *states: ActivityState) -> list[str]:
    def read(view: View) -> list[str]:
        found = map(parse_activity, view.scan(activities.table, activities.table.c.campaign == campaign))
        return [activity.id for activity in found if activity.state in states]

    return await app.store.catalog.read_snapshot(read)


async def _record_progress(app: App, ending: Ending, *, is_finished: bool) -> None:
    def record(tx: Tx, stored: Ending) -> None:
        if stored.created_at == ending.created_at:  # or else a later request has taken over
            tx.put(
                endings, stored._replace(all_closed=True, tried_at=None if is_finished else stored.tried_at)
            )

    await rewrite_rows(app.store.catalog, endings, [(ending.campaign,)], record)
