"""The RPCs that declare and read units."""

import asyncio

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.lots import NO_RULES
from windfall.credit.tables import UnitRulesRow, unit_rules, units
from windfall.credit.units import rules
from windfall.errors import Outcome
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.rpc.expiry import normalise_expiry
from windfall.runtime import App
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.values import DAY, SECOND

MAX_SPAN = 3650 * DAY


async def put_unit(app: App, call: Call, request: pb.PutUnitRequest) -> pb.PutUnitResponse:
    fields = Fields(request)
    unit = fields.nested("unit")
    unit.check_definition()
    normalise_expiry(unit, app.settings.timezone.key)
    for name in ("grace_period", "remind_before"):
        unit.duration(name, SECOND, MAX_SPAN)
    stored, has_new_rules = await app.store.catalog.write(put_units, parse_put(call, fields, request.unit))
    if has_new_rules:
        await asyncio.sleep(rules.MAX_AGE_SECONDS)
    return pb.PutUnitResponse(unit=stored.message, etag=stored.etag, change=stored.change)


def put_units(
    tx: Tx, puts: list[PutDefinitionCommand[pb.Unit]]
) -> list[Outcome[tuple[StoredDefinition[pb.Unit], bool]]]:
    """Also returns whether each unit's rules have changed."""
    return tx.each(puts, _put_unit)


def _put_unit(tx: Tx, put: PutDefinitionCommand[pb.Unit]) -> tuple[StoredDefinition[pb.Unit], bool]:
    stored, unit = units.put(tx, put), put.message
    row = UnitRulesRow(
        unit.id,
        unit.expiry.SerializeToString(),
        unit.grace_period.ToMicroseconds(),
        unit.remind_before.ToMicroseconds() or NO_RULES.remind_before,
    )
    before = tx.get(unit_rules, (unit.id,)) or UnitRulesRow(unit.id, b"", *NO_RULES[1:])
    if has_new_rules := row != before and not put.validate_only:
        tx.put(unit_rules, row)
    return stored, has_new_rules


async def get_unit(app: App, call: Call, request: pb.GetUnitRequest) -> pb.GetUnitResponse:
    stored = await units.get(app.store, Fields(request).id("unit_id"))
    return pb.GetUnitResponse(unit=stored.message, etag=stored.etag)


async def list_units(app: App, call: Call, request: pb.ListUnitsRequest) -> pb.ListUnitsResponse:
    listed, token = await page_of_definitions(app.store, units, request)
    return pb.ListUnitsResponse(units=listed, next_page_token=token)
