"""The EndCampaign RPC."""

from functools import partial

from windfall.activity.domain.activity import ActivityState
from windfall.activity.ending.saga import (
    EndCommand,
    close_rains_and_rebates,
    find_activity_ids,
    record_endings,
    run_ending,
)
from windfall.activity.ending.unused import DrawsTotals
from windfall.activity.lottery.ending import finish_stopping
from windfall.activity.tables import items, lotteries
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.concurrency import finish_all, shielded
from windfall.errors import NotFound
from windfall.rpc import Call, Fields
from windfall.runtime import App


async def end_campaign(app: App, call: Call, request: pb.EndCampaignRequest) -> pb.EndCampaignResponse:
    fields = Fields(request)
    campaign, operator = fields.id("campaign"), call.operator(fields)
    rehearse = partial(close_rains_and_rebates, app, campaign, operator, validate_only=True)
    activity_ids = await find_activity_ids(app, campaign, *ActivityState)
    has_others = await app.store.catalog.read(
        lambda view: any(
            view.count(each.table, each.table.c.campaign == campaign) for each in (items, lotteries)
        )
    )
    if not (activity_ids or has_others or any(each.found_count for each in await rehearse())):
        raise NotFound(kind="campaign", id=campaign)
    command = EndCommand(campaign, request.refund_draws, request.validate_only, operator)
    ending, closed_activity_ids, closed_item_ids, stopped = await app.store.catalog.write(
        record_endings, command
    )
    rains, rebates = await (rehearse() if request.validate_only else shielded(run_ending(app, ending)))
    if not request.validate_only:
        await shielded(finish_all(finish_stopping(app, each) for each in stopped))

    unused, refunded = DrawsTotals(), DrawsTotals()
    left = refunded if request.validate_only and request.refund_draws else unused
    for shard in app.store.shards:
        await shard.read_snapshot(partial(left.add_unused, activity_ids, app.clock()))
        await shard.read_snapshot(partial(refunded.add_refunded, campaign))
    return pb.EndCampaignResponse(
        closed_activity_ids=closed_activity_ids,
        closed_item_ids=closed_item_ids,
        closed_lottery_ids=[spec.id for spec, run in stopped if run.state != "cancelled"],
        cancelled_lottery_ids=[spec.id for spec, run in stopped if run.state == "cancelled"],
        closed_rain_ids=rains.closed_ids,
        closed_rebate_ids=rebates.closed_ids,
        unused=unused.messages(),
        refunded=refunded.messages(),
    )
