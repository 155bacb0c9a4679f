from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import Outcome
from windfall.rebate.domain.rules import Roster
from windfall.rebate.tables import rebates, rosters
from windfall.runtime import App
from windfall.store import Tx
from windfall.store.catalog import Put, Stored


async def require_skus(app: App, rebate: pb.Rebate) -> None:
    if rebate.state == pb.REBATE_STATE_CLOSED:  # it must be possible to close one whose SKU was withdrawn
        return
    for sku_id in dict.fromkeys(each.sku.sku_id for each in rebate.rewards if each.HasField("sku")):
        await app.peers.activity.get_sku(sku_id=sku_id)


def put_rebates(tx: Tx, puts: list[Put[pb.Rebate]]) -> list[Outcome[Stored[pb.Rebate]]]:
    tx.lock(rebates.table, ((each.message.id,) for each in puts))
    return tx.each(puts, _put)


def _put(tx: Tx, put: Put[pb.Rebate]) -> Stored[pb.Rebate]:
    rebate, before = put.message, tx.get(rebates.table, (put.message.id,))
    stored = rebates.put(tx, put)
    with tx.dry_run(discard=put.validate_only):
        if before:
            tx.put(rosters, _roster(tx, rebates.read(before).message.behavior).without(rebate.id))
        roster = _roster(tx, rebate.behavior)
        if rebate.state == pb.REBATE_STATE_OPEN:
            tx.put(rosters, roster.including(rebate.id))
    return stored


def _roster(tx: Tx, behavior: str) -> Roster:
    """Locked. A new one is added rather than claimed, so that a dry run leaves no row."""
    tx.lock(rosters, [(behavior,)])
    return tx.get(rosters, (behavior,)) or tx.add(rosters, Roster(behavior))
