"""The RPCs that read lotteries, their entrants and their winners."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial

from windfall.activity.domain.lottery import Entrant, Replacement
from windfall.activity.lottery.catalog import StoredLottery, find_lottery, find_with_definition
from windfall.activity.lottery.entrant_list import BY_ALIAS, HAS_TICKETS
from windfall.activity.lottery.messages import entrant_message, state_number, status_message, winner_message
from windfall.activity.lottery.replacing import find_winners
from windfall.activity.tables import entrants, lotteries, lottery_winners, replacements
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.raffle.domain.lottery import replacement_place
from windfall.rpc import Call, Fields, Page
from windfall.rpc.definitions import page_of_definitions
from windfall.runtime import App
from windfall.store import View


async def get_lottery(app: App, call: Call, request: pb.GetLotteryRequest) -> pb.GetLotteryResponse:
    fields = Fields(request)
    lottery_id, user_id = fields.id("lottery_id"), fields.optional_id("user_id", call.user_id)
    lottery, row = await find_with_definition(app, lottery_id)
    entrant = await app.store.of(user_id).get(entrants, (lottery_id, user_id)) if user_id else None
    entries = await _read_entries(app, user_id, [entrant]) if entrant and entrant.tickets else []
    return pb.GetLotteryResponse(
        lottery=lotteries.read(row).message,
        etag=row.etag,
        status=await read_status(app, lottery),
        entry=entries[0] if entries else None,
    )


async def read_status(app: App, lottery: StoredLottery) -> pb.LotteryStatus:
    run, taken = lottery.run, replacements.c
    replaceable = max(run.entrant_count - replacement_place(run.committed_tiers, 1), 0)

    def read_given_up(view: View) -> list[Replacement]:
        return view.select(replacements, taken.lottery_id == run.lottery_id, taken.number > replaceable)

    given_up = await app.store.catalog.read(read_given_up) if run.replacements > replaceable else []
    return status_message(lottery, app.clock(), Counter(each.tier_id for each in given_up))


async def list_lotteries(app: App, call: Call, request: pb.ListLotteriesRequest) -> pb.ListLotteriesResponse:
    listed, token = await page_of_definitions(app.store, lotteries, request)
    states = await _read_states(app, [each.id for each in listed])
    listings = [pb.LotteryListing(lottery=each, state=states[each.id]) for each in listed]
    return pb.ListLotteriesResponse(lotteries=listings, next_page_token=token)


async def list_lottery_entrants(
    app: App, call: Call, request: pb.ListLotteryEntrantsRequest
) -> pb.ListLotteryEntrantsResponse:
    lottery_id, page = Fields(request).id("lottery_id"), Page(request)
    await find_lottery(app, lottery_id)
    where = entrants.c.lottery_id == lottery_id, HAS_TICKETS
    rows, token = await page.fetch(app.store.shards, entrants, *where, order=["alias"], index=BY_ALIAS)
    return pb.ListLotteryEntrantsResponse(
        entrants=(entrant_message(row, call.user_id) for row in rows), next_page_token=token
    )


async def list_lottery_winners(
    app: App, call: Call, request: pb.ListLotteryWinnersRequest
) -> pb.ListLotteryWinnersResponse:
    lottery_id, page = Fields(request).id("lottery_id"), Page(request)
    await find_lottery(app, lottery_id)
    where = lottery_winners.c.lottery_id == lottery_id
    rows, token = await page.fetch(app.store.catalog, lottery_winners, where, order=["place"])
    return pb.ListLotteryWinnersResponse(
        winners=(winner_message(row, call.user_id) for row in rows), next_page_token=token
    )


async def list_lottery_entries(
    app: App, call: Call, request: pb.ListLotteryEntriesRequest
) -> pb.ListLotteryEntriesResponse:
    user_id = Fields(request).id("user_id")
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        entrants,
        entrants.c.user_id == user_id,
        HAS_TICKETS,
        order=["lottery_id"],
        index=("user_id", "lottery_id"),
    )
    entries = await _read_entries(app, user_id, rows) if rows else []
    return pb.ListLotteryEntriesResponse(entries=entries, next_page_token=token)


async def _read_entries(app: App, user_id: str, rows: Sequence[Entrant]) -> list[pb.LotteryEntry]:
    ids = [row.lottery_id for row in rows]
    states = await _read_states(app, ids)  # first, so that no winner sees a drawn lottery without their win
    winners = await app.store.catalog.read(partial(find_winners, user_id, ids))
    won = {each.lottery_id: winner_message(each) for each in winners}
    return [
        pb.LotteryEntry(entrant=entrant_message(row), state=states[id], winner=won.get(id))
        for row, id in zip(rows, ids, strict=True)
    ]


async def _read_states(app: App, lottery_ids: list[str]) -> dict[str, pb.LotteryState.ValueType]:
    found = await asyncio.gather(*(find_lottery(app, id) for id in lottery_ids))
    return {each.spec.id: state_number(each, app.clock()) for each in found}
