"""The ledger's four use cases. Each posts an entry, or records a verdict that says why it posted none."""

from typing import NamedTuple, Self

from windfall.api.credit.v1.events_pb2 import EntryPosted
from windfall.credit.domain.ledger import Account, Entry, Operation, Purpose, SpendLock, Verdict, VerdictKind
from windfall.credit.ledger.messages import entry_message
from windfall.credit.tables import accounts, entries, spend_locks, verdicts
from windfall.errors import AlreadyRefunded, InsufficientCredit, Outcome, RequestCancelled
from windfall.store import IdempotencyKey, Key, Tx, digest, metric_label, previous_result


class TransferCommand(NamedTuple):
    """A Grant, a Spend or a Reclaim."""

    idempotency_key: IdempotencyKey
    user_id: str
    unit: str
    amount: int
    purpose: Purpose

    @classmethod
    def of(cls, origin: str, request_id: str, user_id: str, unit: str, amount: int, purpose: Purpose) -> Self:
        idempotency_key = IdempotencyKey(origin, request_id, digest(unit, amount, *purpose))
        return cls(idempotency_key, user_id, unit, amount, purpose)

    def row_key(self, operation: Operation) -> Key:
        """The key of its entry, and of its verdict."""
        return self.user_id, self.idempotency_key.origin, operation, self.idempotency_key.id


class TransferResult(NamedTuple):
    entry: Entry
    replayed: bool


@metric_label("grant")
def grant_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[TransferResult]]:
    _lock_accounts(tx, commands)
    tx.load(entries, (each.row_key("grant") for each in commands))
    return tx.each(commands, _grant)


def _grant(tx: Tx, command: TransferCommand) -> TransferResult:
    idempotency_key, user_id, unit, amount, purpose = command
    if entry := previous_result(tx, entries, command.row_key("grant"), idempotency_key):
        return TransferResult(entry, replayed=True)
    account = tx.one(accounts, (user_id, unit)).grant(amount, tx.now)
    return TransferResult(_post_entry(tx, account, "grant", idempotency_key, amount, purpose), replayed=False)


@metric_label("spend")
def spend_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[TransferResult]]:
    tx.lock_or_insert(spend_locks, (SpendLock(each.user_id) for each in commands))
    _lock_accounts(tx, commands)
    tx.load(entries, (each.row_key("spend") for each in commands))
    tx.load(verdicts, (each.row_key("spend") for each in commands))
    return tx.each(commands, _spend)


def _spend(tx: Tx, command: TransferCommand) -> Outcome[TransferResult]:
    idempotency_key, user_id, unit, amount, purpose = command
    key = command.row_key("spend")
    if entry := previous_result(tx, entries, key, idempotency_key):
        return TransferResult(entry, replayed=True)
    if (row := tx.get(verdicts, key)) and row.verdict == "cancelled":  # its Refund arrived first
        raise RequestCancelled(request_id=idempotency_key.id)
    if refused := previous_result(tx, verdicts, key, idempotency_key):
        raise InsufficientCredit(balance=refused.balance, needed=amount)

    account = tx.one(accounts, (user_id, unit))
    try:
        account = account.spend(amount, tx.now)
    except InsufficientCredit as refusal:
        _record_verdict(tx, key, "refused", idempotency_key.digest, account.balance)
        return refusal  # returned, not raised, so that the verdict is committed
    entry = _post_entry(tx, account, "spend", idempotency_key, -amount, purpose)
    return TransferResult(entry, replayed=False)


class RefundCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    spend_request_id: str
    reason: str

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
    tx.lock(accounts, [(spend.user_id, spend.unit) for spend in spends])
    return tx.each(commands, _refund)


def _refund(tx: Tx, command: RefundCommand) -> RefundResult:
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
    if spend_verdict:
        raise AlreadyRefunded(spend_request_id=command.spend_request_id)

    _record_verdict(tx, command.spend_key, "refunded")
    account = tx.one(accounts, (spend.user_id, spend.unit)).refund(-spend.amount, tx.now)
    purpose = Purpose(spend.source_kind, spend.source_id, spend.campaign, command.reason)
    entry = _post_entry(tx, account, "refund", idempotency_key, -spend.amount, purpose)
    return RefundResult(entry, replayed=False)


class ReclaimResult(NamedTuple):
    amount: int
    replayed: bool


@metric_label("reclaim")
def reclaim_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[ReclaimResult]]:
    """Take back as much of each amount as the balance allows."""
    _lock_accounts(tx, commands)
    return tx.each(commands, _reclaim)


def _reclaim(tx: Tx, command: TransferCommand) -> ReclaimResult:
    idempotency_key, user_id, unit, max_amount, purpose = command
    key = command.row_key("reclaim")
    if entry := previous_result(tx, entries, key, idempotency_key):
        return ReclaimResult(-entry.amount, replayed=True)
    if previous_result(tx, verdicts, key, idempotency_key):
        return ReclaimResult(0, replayed=True)
    account = tx.one(accounts, (user_id, unit))
    if amount := min(max_amount, account.balance):
        _post_entry(tx, account.spend(amount, tx.now), "reclaim", idempotency_key, -amount, purpose)
    else:
        _record_verdict(tx, key, "void", idempotency_key.digest)
    return ReclaimResult(amount, replayed=False)


def _lock_accounts(tx: Tx, commands: list[TransferCommand]) -> None:
    tx.lock_or_insert(accounts, (Account(each.user_id, each.unit) for each in commands))


def _post_entry(
    tx: Tx,
    account: Account,
    operation: Operation,
    idempotency_key: IdempotencyKey,
    amount: int,
    purpose: Purpose,
) -> Entry:
    """Write the entry, its event and the account together. The account already includes the amount."""
    entry = Entry(
        account.user_id,
        idempotency_key.origin,
        operation,
        idempotency_key.id,
        idempotency_key.digest,
        tx.new_id(),
        account.unit,
        amount,
        account.balance,
        account.entries,
        account.updated_at,
        *purpose,
    )
    tx.put(accounts, account)
    tx.emit(entry.user_id, EntryPosted(entry=entry_message(entry)))
    return tx.add(entries, entry)


def _record_verdict(tx: Tx, key: Key, kind: VerdictKind, request_digest: int = 0, balance: int = 0) -> None:
    tx.add(verdicts, Verdict._make((*key, request_digest, kind, balance, tx.now)))
