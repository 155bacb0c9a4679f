"""The RPCs that add, withdraw, reserve and count an award's codes."""

import asyncio
from functools import partial

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.codes import changes
from windfall.award.codes.spellings import find_spellings
from windfall.award.delivery.code import IS_WAITING_FOR_CODE
from windfall.award.delivery.code_pool import FutureWin, allot_codes, free_codes
from windfall.award.domain.codes import MAX_CODES_PER_CALL, visible_code
from windfall.award.domain.wins import CALLED_OFF, WinState
from windfall.award.tables import WITHDRAWN, Code, awards, codes, wins
from windfall.concurrency import Batcher
from windfall.errors import unwrap
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store import View
from windfall.values import MAX_BATCH
from windfall.values.win_ids import MAX_QUANTITY

_STATES_WITH_A_CODE = [each.value for each in (WinState.PENDING, WinState.DELIVERED, *sorted(CALLED_OFF))]


async def add_codes(app: App, call: Call, request: pb.AddCodesRequest) -> pb.AddCodesResponse:
    fields = Fields(request)
    award_id, texts = fields.id("award_id"), fields.ids("codes", min_items=1, max_items=MAX_CODES_PER_CALL)
    for index, text in enumerate(texts):
        if not visible_code(text):
            raise fields.invalid(f"codes[{index}]", "has only invisible characters")
    spellings = await find_spellings(app, award_id, texts)
    command = changes.AddCodesCommand(
        award_id, spellings, call.operator(fields), request.restore_withdrawn, request.validate_only
    )
    result = await app.store.catalog.write(changes.add_codes, command)
    return pb.AddCodesResponse(**result._asdict())


async def withdraw_codes(app: App, call: Call, request: pb.WithdrawCodesRequest) -> pb.WithdrawCodesResponse:
    fields = Fields(request)
    award_id, texts = fields.id("award_id"), fields.ids("codes", min_items=1, max_items=MAX_CODES_PER_CALL)
    spellings = await find_spellings(app, award_id, texts)
    command = changes.WithdrawCodesCommand(
        award_id, texts, spellings, call.operator(fields), request.validate_only
    )
    result = await app.store.catalog.write(changes.withdraw_codes, command)
    return pb.WithdrawCodesResponse(
        withdrawn_count=result.withdrawn_count,
        already_withdrawn_count=result.already_withdrawn_count,
        given_codes=await _with_winners(app, award_id, result.given) if result.given else [],
        unknown_codes=result.unknown,
    )


async def _with_winners(app: App, award_id: str, given: list[Code]) -> list[pb.GivenCode]:
    """A code knows its draw but not its user, so the win may be in any database."""
    where = (
        wins.c.state.in_(_STATES_WITH_A_CODE),  # so that the index on state and award is used
        wins.c.award_id == award_id,
        wins.c.draw_id.in_([code.draw_id for code in given]),
    )
    found = await asyncio.gather(
        *(shard.read(lambda view: view.select(wins, *where)) for shard in app.store.shards)
    )
    users = {win.draw_id: win.user_id for rows in found for win in rows}
    return [
        pb.GivenCode(code=row.code, user_id=users.get(row.draw_id, ""), draw_id=row.draw_id) for row in given
    ]


async def get_code_pool(app: App, call: Call, request: pb.GetCodePoolRequest) -> pb.GetCodePoolResponse:
    award_id = (await awards.get(app.store, Fields(request).id("award_id"))).message.id
    its_codes, its_wins = codes.c.award_id == award_id, wins.c.award_id == award_id
    added, left, withdrawn, *waiting = await asyncio.gather(
        app.store.catalog.read(lambda view: view.count(codes, its_codes)),
        app.store.catalog.read(lambda view: view.count(codes, its_codes, codes.c.draw_id == "")),
        app.store.catalog.read(lambda view: view.count(codes, its_codes, codes.c.draw_id == WITHDRAWN)),
        *(
            shard.read(lambda view: view.count(wins, its_wins, IS_WAITING_FOR_CODE))
            for shard in app.store.shards
        ),
    )
    return pb.GetCodePoolResponse(
        codes_added=added, codes_left=left, codes_withdrawn=withdrawn, wins_waiting=sum(waiting)
    )


async def reserve_codes(app: App, call: Call, request: pb.ReserveCodesRequest) -> pb.ReserveCodesResponse:
    fields = Fields(request)
    award_id, draw_ids = fields.id("award_id"), fields.ids("draw_ids", min_items=1, max_items=MAX_QUANTITY)
    future = [FutureWin(draw_id, award_id, request.release) for draw_id in draw_ids]
    allotted = await app.store.catalog.write_all(allot_codes, future, critical=True)
    return pb.ReserveCodesResponse(reserved="" not in list(map(unwrap, allotted)))


async def count_free_codes(
    app: App, call: Call, request: pb.CountFreeCodesRequest
) -> pb.CountFreeCodesResponse:
    award_ids = Fields(request).ids("award_ids", min_items=1, max_items=MAX_BATCH)
    counts = await app.singleton(_code_counter).submit_all(award_ids, critical=True)
    return pb.CountFreeCodesResponse(counts=map(unwrap, counts))


def _code_counter(app: App) -> Batcher[str, int]:
    """In a rush for one item, its buyers share a read."""

    def count(award_ids: list[str], view: View) -> list[int]:
        counts = {id: len(free_codes(view, id, MAX_QUANTITY)) for id in set(award_ids)}
        return [counts[id] for id in award_ids]

    return Batcher(lambda award_ids: app.store.catalog.read(partial(count, award_ids)))
