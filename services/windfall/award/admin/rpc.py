"""The RPCs that define awards and manage their pools of codes."""

import asyncio

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery import code_pool
from windfall.award.delivery.code import IS_WAITING_FOR_CODE
from windfall.award.delivery.registry import KINDS
from windfall.award.tables import awards, codes, wins
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.settings import Settings
from windfall.store.catalog import PutDefinitionCommand
from windfall.values import MAX_AMOUNT


async def put_award(app: App, call: Call, request: pb.PutAwardRequest) -> pb.PutAwardResponse:
    fields = Fields(request)
    _normalise_award(fields.nested("award"), app.settings)
    put = PutDefinitionCommand(request.award, fields.optional_id("etag"), request.validate_only)
    stored = await app.store.catalog.write(awards.put_all, put)
    return pb.PutAwardResponse(award=stored.message, etag=stored.etag, change=stored.change)


def _normalise_award(award: Fields, settings: Settings) -> None:
    """Checks an award and fills in its defaults. Its kind does the same for its terms."""
    award.id("id")
    award.optional_id("campaign")
    award.check_display_fields()
    unit = award.unit(settings.units, "cost_unit")
    award.message.cost_unit = unit if award.number("cost", 0, MAX_AMOUNT) else ""
    if (name := award.message.WhichOneof("terms")) is None:
        *others, last = KINDS
        raise award.invalid("terms", f"is required: one of {', '.join(others)} and {last}")
    KINDS[name].normalise_award(award, settings)


async def get_award(app: App, call: Call, request: pb.GetAwardRequest) -> pb.GetAwardResponse:
    stored = await awards.get(app.store, Fields(request).id("award_id"))
    return pb.GetAwardResponse(award=stored.message, etag=stored.etag)


async def add_codes(app: App, call: Call, request: pb.AddCodesRequest) -> pb.AddCodesResponse:
    fields = Fields(request)
    command = code_pool.AddCodesCommand(
        fields.id("award_id"), fields.ids("codes", min_items=1, max_items=code_pool.MAX_CODES_PER_CALL)
    )
    return pb.AddCodesResponse(added_count=await app.store.catalog.write(code_pool.add_codes, command))


async def get_code_pool(app: App, call: Call, request: pb.GetCodePoolRequest) -> pb.GetCodePoolResponse:
    award_id = (await awards.get(app.store, Fields(request).id("award_id"))).message.id
    its_codes, its_wins = codes.c.award_id == award_id, wins.c.award_id == award_id
    added, left, *waiting = await asyncio.gather(
        app.store.catalog.read(lambda view: view.count(codes, its_codes)),
        app.store.catalog.read(lambda view: view.count(codes, its_codes, codes.c.draw_id == "")),
        *(
            shard.read(lambda view: view.count(wins, its_wins, IS_WAITING_FOR_CODE))
            for shard in app.store.shards
        ),
    )
    return pb.GetCodePoolResponse(codes_added=added, codes_left=left, wins_waiting=sum(waiting))
