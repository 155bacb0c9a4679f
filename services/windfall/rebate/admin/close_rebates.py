"""Closing all the rebates of a campaign that is being ended."""

from typing import NamedTuple

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import Outcome, unwrap
from windfall.rebate.admin.put_rebate import PutRebateCommand, put_rebates
from windfall.rebate.tables import rebates
from windfall.store import Operator, Tx
from windfall.store.catalog import PutDefinitionCommand


class CloseRebatesCommand(NamedTuple):
    campaign: str
    validate_only: bool
    operator: Operator


class CloseRebatesResult(NamedTuple):
    closed_ids: list[str]
    found_count: int


def close_campaigns(tx: Tx, commands: list[CloseRebatesCommand]) -> list[Outcome[CloseRebatesResult]]:
    return tx.each(commands, _close_campaign)


def _close_campaign(tx: Tx, command: CloseRebatesCommand) -> CloseRebatesResult:
    found = rebates.lock_campaign(tx, command.campaign)
    still_open = [rebate for rebate in found if rebate.state == pb.REBATE_STATE_OPEN]
    for rebate in still_open:
        rebate.state = pb.REBATE_STATE_CLOSED
    puts = [
        PutRebateCommand(PutDefinitionCommand(rebate, "", command.validate_only, command.operator))
        for rebate in still_open
    ]
    return CloseRebatesResult([unwrap(each).message.id for each in put_rebates(tx, puts)], len(found))
