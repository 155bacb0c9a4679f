"""The use case that takes credit back, for a reversal, a void or a clawback."""

from functools import partial
from typing import NamedTuple

from windfall.credit.domain.ledger import Account, Entry
from windfall.credit.domain.lots import Portion, Waiver
from windfall.credit.domain.shortfalls import ShortfallSpec
from windfall.credit.ledger.entries import post_entry
from windfall.credit.ledger.lots import Lots, expired_key
from windfall.credit.ledger.posting import TransferCommand, lock_accounts, log_transfer, record_verdict
from windfall.credit.ledger.shortfalls import record_shortfall
from windfall.credit.tables import entries, expired_lots, verdicts, waivers
from windfall.errors import Outcome
from windfall.store import Key, Tx, metric_label, previous_result


class ReclaimCommand(NamedTuple):
    transfer: TransferCommand
    shortfall: ShortfallSpec | None  # None writes off what the balance can't cover
    grant_request_id: str = ""  # the same origin's Grant that it undoes, if any

    @property
    def grant_key(self) -> Key:
        return self.transfer.user_id, self.transfer.idempotency_key.origin, "grant", self.grant_request_id

    @property
    def waiver_key(self) -> Key:
        return self.transfer.user_id, *self.transfer.idempotency_key[:2]


class ReclaimResult(NamedTuple):
    entry: Entry | None  # None if nothing was taken
    waived: int
    replayed: bool

    @property
    def amount(self) -> int:
        return -self.entry.amount if self.entry else 0


@metric_label("reclaim")
def reclaim_credit(tx: Tx, commands: list[ReclaimCommand]) -> list[Outcome[ReclaimResult]]:
    """Take back as much of each amount as the balance allows."""
    lots = lock_accounts(tx, [each.transfer for each in commands])
    keys = [each.transfer.row_key("reclaim") for each in commands]
    with tx.in_one_statement():
        tx.load(entries, keys + [each.grant_key for each in commands if each.grant_request_id])
        tx.load(verdicts, keys)
        tx.load(waivers, (each.waiver_key for each in commands))
    return tx.each(commands, partial(_reclaim, lots))


def _reclaim(lots: Lots, tx: Tx, command: ReclaimCommand) -> ReclaimResult:
    idempotency_key, user_id, unit, due, purpose, _, operator, *_ = command.transfer
    key = command.transfer.row_key("reclaim")
    entry = previous_result(tx, entries, key, idempotency_key)
    if entry or previous_result(tx, verdicts, key, idempotency_key):
        waiver = tx.get(waivers, command.waiver_key)
        return ReclaimResult(entry, waiver.amount if waiver else 0, replayed=True)
    account = lots.current((user_id, unit))
    grant = tx.get(entries, command.grant_key) if command.grant_request_id else None
    waived = _waive(tx, command, account, grant.expiring[0]) if grant and grant.portions else 0
    if command.shortfall and due - waived > account.balance:
        account = record_shortfall(tx, account, due, waived, purpose, command.shortfall)
    if amount := min(due - waived, account.balance):
        portions = lots.own_first(account, amount, grant.expiring) if grant else lots.soonest(account, amount)
        after = lots.take(account.spend(amount, tx.now), portions)
        entry = post_entry(tx, after, "reclaim", idempotency_key, -amount, purpose, portions=portions)
    else:
        record_verdict(tx, key, "void", idempotency_key.digest)
    if operator:
        log_transfer(
            tx, operator, "claw back credit", command.transfer, account.balance, account.balance - amount
        )
    return ReclaimResult(entry, waived, replayed=False)


def _waive(tx: Tx, command: ReclaimCommand, account: Account, granted: Portion) -> int:
    """Grants that share a lot share what has expired of it, and each expired point is waived once."""
    expired = tx.get(expired_lots, expired_key(account, granted))
    if expired is None or not (waived := min(expired.amount, command.transfer.amount)):
        return 0
    tx.put(expired_lots, expired._replace(amount=expired.amount - waived))
    tx.add(waivers, Waiver._make((*command.waiver_key, *expired[1:5], waived, tx.now)))
    return waived
