"""Which units a request may name: those of the settings, and those that the credit service has been given."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from typing import Any

from windfall.errors import NotFound
from windfall.rpc import Fields
from windfall.runtime.service import App
from windfall.values import DEFAULT_UNIT, MAX_BATCH, id_problem

LookUp = Callable[[App, str], Awaitable[object]]
"""Raises NotFound unless the unit has been put."""


async def _ask_credit(app: App, unit: str) -> object:
    return await app.peers.credit.get_unit(unit_id=unit)


async def read_unit(app: App, fields: Fields, look_up: LookUp = _ask_credit) -> str:
    """A request's `unit`."""
    if (unit := fields.message.unit or DEFAULT_UNIT) in app.singleton(_known_units):
        return unit
    return fields.unit(await declared_units(app, fields, look_up))


async def declared_units(app: App, fields: Fields, look_up: LookUp = _ask_credit) -> Collection[str]:
    """The units to check a request against, wherever in it they are named."""
    known, request = app.singleton(_known_units), fields.message
    assumed = []
    if hasattr(request, "assumed_units"):
        listed = fields.ids("assumed_units", max_items=MAX_BATCH)
        assumed = listed if request.validate_only else []
    for unit in dict.fromkeys(_units_named_in(request)):
        if unit not in known and unit not in assumed and not id_problem(unit):
            try:
                await look_up(app, unit)
            except NotFound:
                break  # the request will be refused, so the others don't matter
            known[unit] = None
    return [*known, *assumed]


def _known_units(app: App) -> dict[str, None]:
    """A unit is never removed, so each is looked up once."""
    return dict.fromkeys(app.settings.units)


def _units_named_in(message: Any) -> Iterator[str]:
    for field, value in message.ListFields():
        if field.name in ("unit", "cost_unit"):
            yield value
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for each in value if field.is_repeated else [value]:
                yield from _units_named_in(each)
