"""The RPCs that define and read awards."""

from collections.abc import Collection

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery.registry import KINDS
from windfall.award.tables import awards
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.runtime import App
from windfall.runtime.units import declared_units
from windfall.settings import Settings
from windfall.values import MAX_AMOUNT


async def put_award(app: App, call: Call, request: pb.PutAwardRequest) -> pb.PutAwardResponse:
    fields = Fields(request)
    _normalise_award(fields.nested("award"), app.settings, await declared_units(app, fields))
    put = parse_put(call, fields, request.award)
    stored = await app.store.catalog.write(awards.put_all, put)
    return pb.PutAwardResponse(award=stored.message, etag=stored.etag, change=stored.change)


def _normalise_award(award: Fields, settings: Settings, units: Collection[str]) -> None:
    """Checks an award and fills in its defaults. Its kind does the same for its terms."""
    award.check_definition()
    unit = award.unit(units, "cost_unit")
    award.message.cost_unit = unit if award.number("cost", 0, MAX_AMOUNT) else ""
    if (name := award.message.WhichOneof("terms")) is None:
        *others, last = KINDS
        raise award.invalid("terms", f"is required: one of {', '.join(others)} and {last}")
    KINDS[name].normalise_award(award, settings, units)


async def get_award(app: App, call: Call, request: pb.GetAwardRequest) -> pb.GetAwardResponse:
    stored = await awards.get(app.store, Fields(request).id("award_id"))
    return pb.GetAwardResponse(award=stored.message, etag=stored.etag)


async def list_awards(app: App, call: Call, request: pb.ListAwardsRequest) -> pb.ListAwardsResponse:
    listed, token = await page_of_definitions(app.store, awards, request)
    return pb.ListAwardsResponse(awards=listed, next_page_token=token)
