"""PutRebate: stores the definition with copies of its awards, and updates the index of open rules."""

from collections.abc import Sequence
from typing import NamedTuple

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import Outcome
from windfall.rebate.domain.rules import AwardCopy, OpenRuleIndex
from windfall.rebate.listings import award_ids
from windfall.rebate.tables import award_copies, open_rule_indexes, rebates
from windfall.runtime import App
from windfall.runtime.awards import fetch_award
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition


class PutRebateCommand(NamedTuple):
    put: PutDefinitionCommand[pb.Rebate]
    awards: Sequence[AwardCopy] = ()


async def require_skus(app: App, rebate: pb.Rebate) -> None:
    if rebate.state == pb.REBATE_STATE_CLOSED:  # it must be possible to close one whose SKU was withdrawn
        return
    for sku_id in dict.fromkeys(each.sku.sku_id for each in rebate.rewards if each.HasField("sku")):
        await app.peers.activity.get_sku(sku_id=sku_id)


async def copy_awards(app: App, put: PutDefinitionCommand[pb.Rebate]) -> list[AwardCopy]:
    rebate, copies = put.message, []
    for award_id in award_ids(rebate) if rebate.state != pb.REBATE_STATE_CLOSED else ():
        if award := await fetch_award(app, award_id, missing_ok=put.validate_only):
            award.ClearField("metadata")
            copies.append(AwardCopy(rebate.id, award_id, award.SerializeToString(deterministic=True)))
    return copies


def put_rebates(tx: Tx, commands: list[PutRebateCommand]) -> list[Outcome[StoredDefinition[pb.Rebate]]]:
    tx.lock(rebates.table, ((each.put.message.id,) for each in commands))
    return tx.each(commands, _put_rebate)


def _put_rebate(tx: Tx, command: PutRebateCommand) -> StoredDefinition[pb.Rebate]:
    put = command.put
    rebate, before = put.message, tx.get(rebates.table, (put.message.id,))
    stored = rebates.put(tx, put)
    with tx.dry_run(discard=put.validate_only):
        if before:
            tx.put(
                open_rule_indexes, _lock_index(tx, rebates.read(before).message.behavior).without(rebate.id)
            )
        index = _lock_index(tx, rebate.behavior)
        if rebate.state == pb.REBATE_STATE_OPEN:
            tx.put(open_rule_indexes, index.including(rebate.id))
        # No copy is ever deleted, so a reader of the rebate's previous version still finds its awards.
        newer = [each for each in command.awards if tx.get(award_copies, award_copies.key_of(each)) != each]
        for copy in newer:
            tx.put(award_copies, copy)
        return rebates.with_new_awards(tx, put, stored, [each.award_id for each in newer])


def _lock_index(tx: Tx, behavior: str) -> OpenRuleIndex:
    """A missing row is added rather than claimed, so that a dry run leaves no row behind."""
    tx.lock(open_rule_indexes, [(behavior,)])
    return tx.get(open_rule_indexes, (behavior,)) or tx.add(open_rule_indexes, OpenRuleIndex(behavior))
