"""The use case that gives a Spend back, in whole or in part, or blocks one that has yet to arrive."""

from functools import partial
from typing import NamedTuple

from windfall.credit.domain.ledger import Entry, Purpose, SpendLock, Verdict
from windfall.credit.domain.lots import RulesByUnit, with_grace
from windfall.credit.ledger.lots import Lots
from windfall.credit.ledger.posting import record_verdict
from windfall.credit.ledger.shortfalls import UnpaidShortfalls
from windfall.credit.tables import accounts, entries, spend_locks, verdicts
from windfall.errors import (
    AlreadyRefunded,
    Outcome,
    RefundTooLarge,
)
from windfall.store import (
    IdempotencyKey,
    Key,
    Tx,
    metric_label,
    previous_result,
)
from windfall.values.expiry import slice_of


class RefundCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    spend_request_id: str
    reason: str
    amount: int | None = None  # None for all that is left
    rules: RulesByUnit | None = None

    @property
    def refund_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, "refund", self.idempotency_key.id

    @property
    def spend_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, "spend", self.spend_request_id


class RefundResult(NamedTuple):
    entry: Entry | None  # None if nothing had been spent
    replayed: bool


@metric_label("refund")
def refund_credit(tx: Tx, commands: list[RefundCommand]) -> list[Outcome[RefundResult]]:
    tx.lock_or_insert(spend_locks, (SpendLock(each.user_id) for each in commands))
    keys = [key for each in commands for key in (each.refund_key, each.spend_key)]
    tx.load(entries, keys)
    tx.load(verdicts, keys)
    spends = filter(None, (tx.get(entries, each.spend_key) for each in commands))
    account_keys = [(spend.user_id, spend.unit) for spend in spends]
    tx.lock(accounts, account_keys)
    lots = Lots(tx, account_keys, commands[-1].rules)
    return tx.each(commands, partial(_refund, lots, UnpaidShortfalls(tx, account_keys, lots)))


def _refund(lots: Lots, unpaid: UnpaidShortfalls, tx: Tx, command: RefundCommand) -> RefundResult:
    idempotency_key = command.idempotency_key
    if entry := previous_result(tx, entries, command.refund_key, idempotency_key):
        return RefundResult(entry, replayed=True)
    if previous_result(tx, verdicts, command.refund_key, idempotency_key):
        return RefundResult(None, replayed=True)

    spend, spend_verdict = tx.get(entries, command.spend_key), tx.get(verdicts, command.spend_key)
    if spend is None:
        if not spend_verdict:  # the Spend has not arrived, and must be refused if it ever does
            record_verdict(tx, command.spend_key, "cancelled")
        record_verdict(tx, command.refund_key, "void", idempotency_key.digest)
        return RefundResult(None, replayed=False)
    amount, left = _take_from_spend(tx, command, spend, spend_verdict)
    account = lots.current((spend.user_id, spend.unit)).refund(amount, tx.now)
    # What was taken last comes back first, so the account is as if the Spend had been smaller.
    portions = with_grace(
        slice_of(spend.expiring, left, amount), account.updated_at, lots.rules_of(spend.unit).grace
    )
    purpose = Purpose(spend.source_kind, spend.source_id, spend.campaign, command.reason)
    entry = unpaid.post_credit(account, "refund", idempotency_key, amount, purpose, spend, portions)
    return RefundResult(entry, replayed=False)


def _take_from_spend(
    tx: Tx, command: RefundCommand, spend: Entry, earlier: Verdict | None
) -> tuple[int, int]:
    """Returns the amount to give back, and what that leaves of the Spend, which it records."""
    left, refunds = (earlier.refundable, earlier.refunds) if earlier else (-spend.amount, 0)
    if not left:
        raise AlreadyRefunded(spend_request_id=command.spend_request_id)
    if (amount := command.amount or left) > left:
        raise RefundTooLarge(spend_request_id=command.spend_request_id, left=left, amount=amount)
    verdict = Verdict._make((*command.spend_key, 0, "refunded", 0, tx.now, left - amount, refunds + 1))
    (tx.put if earlier else tx.add)(verdicts, verdict)
    return amount, verdict.refundable
