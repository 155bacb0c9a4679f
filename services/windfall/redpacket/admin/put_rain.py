"""PutRain: checks the definition, stores it with a funding row, then runs the funding saga."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.concurrency import shielded
from windfall.errors import InsufficientCredit, Outcome
from windfall.redpacket.domain.ids import could_be_packet_id
from windfall.redpacket.domain.packet import DEFAULT_TTL, MAX_TTL
from windfall.redpacket.domain.rain import MAX_RAIN_SHARES, Funding, FundingStage, count_parts
from windfall.redpacket.packets.messages import SPLITS, parse_split_spec
from windfall.redpacket.rains.lookup import with_funding
from windfall.redpacket.rains.saga import advance_rain
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Fields
from windfall.rpc.segments import read_audience
from windfall.runtime import App
from windfall.store import Tx, log_action, metric_label
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition

_DISPLAY_FIELDS = {"title", "description", "image", "metadata"}


class PutRainCommand(NamedTuple):
    put: PutDefinitionCommand[pb.Rain]
    databases: int


def normalise_rain(fields: Fields, units: Collection[str]) -> None:
    """Checks the rain, and fills in its defaults."""
    if could_be_packet_id(fields.id("id")):
        raise fields.invalid("id", "is shaped like a packet's id")
    fields.check_definition()
    fields.text("greeting")
    read_audience(fields)
    for name in ("begin_time", "end_time"):  # before it is put, as the log can't hold a malformed time
        fields.time(name)
    funder = fields.account("funder_id", "funder_company_id")
    rain: pb.Rain = fields.message
    rain.sender_id = fields.optional_id("sender_id", funder.strip())
    rain.unit = fields.unit(units)
    split = parse_split_spec(fields)
    split.validate("rain.", MAX_RAIN_SHARES)
    rain.split, rain.min_share = SPLITS[split.split], split.min_share


async def store_and_fund_rain(app: App, put: PutDefinitionCommand[pb.Rain]) -> StoredDefinition[pb.Rain]:
    stored, funding = await app.store.catalog.write(record_rains, PutRainCommand(put, app.settings.databases))
    if funding.stage == FundingStage.RECORDED and not put.validate_only:
        funding = await shielded(advance_rain(app, with_funding(stored.message, funding)))
    if funding.stage == FundingStage.REFUSED:
        raise InsufficientCredit(balance=funding.refused_balance, needed=stored.message.total)
    return stored


@metric_label("declare")
def record_rains(
    tx: Tx, commands: list[PutRainCommand]
) -> list[Outcome[tuple[StoredDefinition[pb.Rain], Funding]]]:
    tx.lock(rains.table, [(each.put.message.id,) for each in commands])
    return tx.each(commands, _record_rain)


def _record_rain(tx: Tx, command: PutRainCommand) -> tuple[StoredDefinition[pb.Rain], Funding]:
    put, fields = command.put, Fields(command.put.message, "rain.")
    old_row, old_funding = tx.get(rains.table, (put.message.id,)), tx.get(fundings, (put.message.id,))
    stored = rains.put(tx, put)
    if old_row and old_funding and old_funding.stage != FundingStage.REFUSED:
        for field in pb.Rain.DESCRIPTOR.fields_by_name:
            old_value = getattr(rains.read(old_row).message, field)
            if field not in _DISPLAY_FIELDS and old_value != getattr(put.message, field):
                raise fields.invalid(field, "can't change once it is funded; close it, and declare another")
        return stored, old_funding
    begins, ends = fields.time("begin_time"), fields.time("end_time")
    opens_at = max(begins or 0, tx.now)
    expires_at = (tx.now if begins is None else begins) + DEFAULT_TTL if ends is None else ends
    if expires_at <= tx.now:
        raise fields.invalid("begin_time" if ends is None else "end_time", "is past: the rain would be over")
    if not 0 < expires_at - opens_at <= MAX_TTL:
        raise fields.invalid("end_time", "must be within the 30 days after it opens")
    parts = count_parts(put.message.count, command.databases)
    funding = Funding(
        put.message.id, tx.new_id(), parts, opens_at, expires_at, created_at=tx.now, tried_at=tx.now
    )
    if not put.validate_only:
        tx.put(fundings, funding)
        # If its last funding was refused, the catalog has logged nothing, as it logs only changes.
        if stored.change == CHANGE_UNCHANGED:
            rain = put.message
            after = {"total": rain.total, "unit": rain.unit}
            log_action(tx, put.operator, "put rain", rain.id, campaign=rain.campaign, after=after)
    return stored._replace(change=CHANGE_CREATED), funding
