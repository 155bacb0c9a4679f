"""PutRain: store the definition with a funding, then see the funding through."""

from typing import NamedTuple

from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.concurrency import shielded
from windfall.errors import InsufficientCredit, Outcome
from windfall.redpacket.domain.packet import DEFAULT_TTL, MAX_TTL
from windfall.redpacket.domain.rain import Funding, Stage, count_parts
from windfall.redpacket.rain.complete import finish
from windfall.redpacket.rain.definitions import Rain, as_packet
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import Tx
from windfall.store.catalog import Put, Stored

_MAY_CHANGE = {"title", "description", "image", "metadata"}


class Declare(NamedTuple):
    put: Put[pb.Rain]
    databases: int


async def put_rain(app: App, put: Put[pb.Rain]) -> Stored[pb.Rain]:
    stored, funding = await app.store.catalog.write(declare, Declare(put, app.settings.databases))
    if funding.stage == Stage.RECORDED and not put.validate_only:
        funding = await shielded(finish(app, Rain(as_packet(stored.message, funding), funding)))
    if funding.stage == Stage.REFUSED:
        raise InsufficientCredit(balance=funding.refused_balance, needed=stored.message.total)
    return stored


def declare(tx: Tx, commands: list[Declare]) -> list[Outcome[tuple[Stored[pb.Rain], Funding]]]:
    tx.lock(rains.table, [(each.put.message.id,) for each in commands])
    return tx.each(commands, _declare)


def _declare(tx: Tx, command: Declare) -> tuple[Stored[pb.Rain], Funding]:
    put, given = command.put, Fields(command.put.message, "rain.")
    before, known = tx.get(rains.table, (put.message.id,)), tx.get(fundings, (put.message.id,))
    stored = rains.put(tx, put)
    if before and known and known.stage != Stage.REFUSED:
        for field in pb.Rain.DESCRIPTOR.fields_by_name:
            was = getattr(rains.read(before).message, field)
            if field not in _MAY_CHANGE and was != getattr(put.message, field):
                raise given.invalid(field, "can't change once it is funded; close it, and declare another")
        return stored, known
    begins, ends = given.time("begin_time"), given.time("end_time")
    opens_at = max(begins or 0, tx.now)
    expires_at = (tx.now if begins is None else begins) + DEFAULT_TTL if ends is None else ends
    if expires_at <= tx.now:
        raise given.invalid("begin_time" if ends is None else "end_time", "is past: the rain would be over")
    if not 0 < expires_at - opens_at <= MAX_TTL:
        raise given.invalid("end_time", "must be within the 30 days after it opens")
    parts = count_parts(put.message.count, command.databases)
    funding = Funding(
        put.message.id, tx.new_id(), parts, opens_at, expires_at, created_at=tx.now, tried_at=tx.now
    )
    if not put.validate_only:
        tx.put(fundings, funding)
    return stored._replace(change=CHANGE_CREATED), funding
