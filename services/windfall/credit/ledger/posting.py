"""The ledger's use cases. Each posts an entry, or records a verdict that says why it posted none."""

from functools import partial
from typing import NamedTuple, Self

from windfall.credit.domain.ledger import Account, Entry, Operation, Purpose, SpendLock, Verdict, VerdictKind
from windfall.credit.domain.shortfalls import ShortfallSpec
from windfall.credit.ledger.entries import post_entry
from windfall.credit.ledger.shortfalls import UnpaidShortfalls, record_shortfall
from windfall.credit.tables import accounts, entries, frozen_users, spend_locks, verdicts
from windfall.errors import AlreadyRefunded, InsufficientCredit, Outcome, RefundTooLarge, RequestCancelled
from windfall.store import (
    IdempotencyKey,
    Key,
    Operator,
    Tx,
    digest,
    log_action,
    metric_label,
    previous_result,
)
from windfall.values import is_ours, user_and_company


class TransferCommand(NamedTuple):
    """A Grant, a Spend or a Reclaim."""

    idempotency_key: IdempotencyKey
    user_id: str
    unit: str
    amount: int
    purpose: Purpose
    # For a Grant: the same origin's Spend whose credit this gives back, if the account made that Spend.
    spend_request_id: str = ""
    operator: Operator | None = None  # set if it is for the operators' log

    @classmethod
    def of(cls, origin: str, request_id: str, user_id: str, unit: str, amount: int, purpose: Purpose) -> Self:
        idempotency_key = IdempotencyKey(origin, request_id, digest(unit, amount, *purpose))
        return cls(idempotency_key, user_id, unit, amount, purpose)

    def row_key(self, operation: Operation) -> Key:
        """The key of its entry, and of its verdict."""
        return self.user_id, self.idempotency_key.origin, operation, self.idempotency_key.id

    @property
    def spend_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, "spend", self.spend_request_id


class TransferResult(NamedTuple):
    entry: Entry
    replayed: bool


@metric_label("grant")
def grant_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[TransferResult]]:
    account_keys = [(each.user_id, each.unit) for each in commands]
    tx.lock(accounts, account_keys)
    # A new account is written once, with its balance. It has no entries to look for.
    new = {key for key in account_keys if tx.get(accounts, key) is None}
    for key in new:
        tx.add(accounts, Account(*key))
    tx.expect_missing(
        entries, (each.row_key("grant") for each in commands if (each.user_id, each.unit) in new)
    )
    spend_keys = [each.spend_key for each in commands if each.spend_request_id]
    tx.load(entries, [each.row_key("grant") for each in commands] + spend_keys)
    return tx.each(commands, partial(_grant, UnpaidShortfalls(tx, account_keys)))


def _grant(unpaid: UnpaidShortfalls, tx: Tx, command: TransferCommand) -> TransferResult:
    idempotency_key, user_id, unit, amount, purpose, spend_request_id, operator = command
    if entry := previous_result(tx, entries, command.row_key("grant"), idempotency_key):
        return TransferResult(entry, replayed=True)
    account = tx.one(accounts, (user_id, unit))
    spend = tx.get(entries, command.spend_key) if spend_request_id else None
    account = account.refund(amount, tx.now) if spend else account.grant(amount, tx.now)
    entry = unpaid.post_credit(account, "grant", idempotency_key, amount, purpose, spend)
    if operator:
        _log_transfer(tx, operator, "fund company", command, account.balance - amount, account.balance)
    return TransferResult(entry, replayed=False)


@metric_label("spend")
def spend_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[TransferResult]]:
    tx.lock_or_insert(spend_locks, (SpendLock(each.user_id) for each in commands))
    _lock_accounts(tx, commands)
    with tx.in_one_statement():
        tx.load(entries, (each.row_key("spend") for each in commands))
        tx.load(verdicts, (each.row_key("spend") for each in commands))
        frozen_users.load(tx, (each.user_id for each in commands if not is_ours(each.idempotency_key.origin)))
    return tx.each(commands, _spend)


def _spend(tx: Tx, command: TransferCommand) -> Outcome[TransferResult]:
    idempotency_key, user_id, unit, amount, purpose, *_ = command
    key = command.row_key("spend")
    if entry := previous_result(tx, entries, key, idempotency_key):
        return TransferResult(entry, replayed=True)
    if (row := tx.get(verdicts, key)) and row.verdict == "cancelled":  # its Refund arrived first
        raise RequestCancelled(request_id=idempotency_key.id)
    if refused := previous_result(tx, verdicts, key, idempotency_key):
        raise InsufficientCredit(balance=refused.balance, needed=amount)
    if not is_ours(idempotency_key.origin):  # an exchange or a send that has begun must be able to finish
        frozen_users.refuse_if_frozen(tx, user_id)
    account = tx.one(accounts, (user_id, unit))
    try:
        account = account.spend(amount, tx.now)
    except InsufficientCredit as refusal:
        _record_verdict(tx, key, "refused", idempotency_key.digest, account.balance)
        return refusal  # returned, not raised, so that the verdict is committed
    entry = post_entry(tx, account, "spend", idempotency_key, -amount, purpose)
    return TransferResult(entry, replayed=False)


class RefundCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    spend_request_id: str
    reason: str
    amount: int | None = None  # None for all that is left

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
    return tx.each(commands, partial(_refund, UnpaidShortfalls(tx, account_keys)))


def _refund(unpaid: UnpaidShortfalls, tx: Tx, command: RefundCommand) -> RefundResult:
    idempotency_key = command.idempotency_key
    if entry := previous_result(tx, entries, command.refund_key, idempotency_key):
        return RefundResult(entry, replayed=True)
    if previous_result(tx, verdicts, command.refund_key, idempotency_key):
        return RefundResult(None, replayed=True)

    spend, spend_verdict = tx.get(entries, command.spend_key), tx.get(verdicts, command.spend_key)
    if spend is None:
        if not spend_verdict:  # the Spend has not arrived, and must be refused if it ever does
            _record_verdict(tx, command.spend_key, "cancelled")
        _record_verdict(tx, command.refund_key, "void", idempotency_key.digest)
        return RefundResult(None, replayed=False)
    amount = _take_from_spend(tx, command, spend, spend_verdict)
    account = tx.one(accounts, (spend.user_id, spend.unit)).refund(amount, tx.now)
    purpose = Purpose(spend.source_kind, spend.source_id, spend.campaign, command.reason)
    entry = unpaid.post_credit(account, "refund", idempotency_key, amount, purpose, spend)
    return RefundResult(entry, replayed=False)


def _take_from_spend(tx: Tx, command: RefundCommand, spend: Entry, earlier: Verdict | None) -> int:
    """Returns the amount to give back, and records what that leaves of the Spend."""
    left, refunds = (earlier.refundable, earlier.refunds) if earlier else (-spend.amount, 0)
    if not left:
        raise AlreadyRefunded(spend_request_id=command.spend_request_id)
    if (amount := command.amount or left) > left:
        raise RefundTooLarge(spend_request_id=command.spend_request_id, left=left, amount=amount)
    verdict = Verdict._make((*command.spend_key, 0, "refunded", 0, tx.now, left - amount, refunds + 1))
    (tx.put if earlier else tx.add)(verdicts, verdict)
    return amount


class ReclaimCommand(NamedTuple):
    transfer: TransferCommand
    shortfall: ShortfallSpec | None  # None writes off what the balance can't cover


class ReclaimResult(NamedTuple):
    entry: Entry | None  # None if the balance was 0
    replayed: bool

    @property
    def amount(self) -> int:
        return -self.entry.amount if self.entry else 0


@metric_label("reclaim")
def reclaim_credit(tx: Tx, commands: list[ReclaimCommand]) -> list[Outcome[ReclaimResult]]:
    """Take back as much of each amount as the balance allows."""
    _lock_accounts(tx, [each.transfer for each in commands])
    return tx.each(commands, _reclaim)


def _reclaim(tx: Tx, command: ReclaimCommand) -> ReclaimResult:
    idempotency_key, user_id, unit, due, purpose, _, operator = command.transfer
    key = command.transfer.row_key("reclaim")
    if entry := previous_result(tx, entries, key, idempotency_key):
        return ReclaimResult(entry, replayed=True)
    if previous_result(tx, verdicts, key, idempotency_key):
        return ReclaimResult(None, replayed=True)
    account = tx.one(accounts, (user_id, unit))
    if command.shortfall and due > account.balance:
        account = record_shortfall(tx, account, due, purpose, command.shortfall)
    if amount := min(due, account.balance):
        entry = post_entry(tx, account.spend(amount, tx.now), "reclaim", idempotency_key, -amount, purpose)
    else:
        _record_verdict(tx, key, "void", idempotency_key.digest)
    if operator:
        _log_transfer(
            tx, operator, "claw back credit", command.transfer, account.balance, account.balance - amount
        )
    return ReclaimResult(entry, replayed=False)


def _log_transfer(
    tx: Tx, operator: Operator, action: str, transfer: TransferCommand, before: int, after: int
) -> None:
    user_id, company_id = user_and_company(transfer.user_id)
    log_action(
        tx,
        operator,
        action,
        company_id,
        campaign=transfer.purpose.campaign,
        user_id=user_id,
        before={"balance": before},
        after={"balance": after, "amount": transfer.amount, "unit": transfer.unit},
    )


def _lock_accounts(tx: Tx, commands: list[TransferCommand]) -> None:
    tx.lock_or_insert(accounts, (Account(each.user_id, each.unit) for each in commands))


def _record_verdict(tx: Tx, key: Key, kind: VerdictKind, request_digest: int = 0, balance: int = 0) -> None:
    user_id, origin, operation, request_id = key
    tx.add(verdicts, Verdict(user_id, origin, operation, request_id, request_digest, kind, balance, tx.now))
