"""Grant and Spend. Each posts an entry, or records a verdict that says why it posted none."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

from windfall.credit.domain.ledger import Account, Entry, Operation, Purpose, SpendLock, Verdict, VerdictKind
from windfall.credit.domain.lots import CALLER, Portion, RulesByUnit, new_portions
from windfall.credit.ledger.entries import post_entry
from windfall.credit.ledger.lots import Lots
from windfall.credit.ledger.shortfalls import UnpaidShortfalls
from windfall.credit.tables import accounts, entries, frozen_users, spend_locks, verdicts
from windfall.errors import (
    InsufficientCredit,
    InvalidArgument,
    Outcome,
    RequestCancelled,
)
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
from windfall.values import Micros, is_ours, user_and_company
from windfall.values.expiry import Expiring, ExpiryRule, slice_of, total_of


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
    # The rest are for a Grant. What is not `expiring` gets its unit's expiry, unless it is passed on.
    expiring: Sequence[Expiring] = ()
    is_passed_on: bool = False  # it is a user's credit, which keeps the times that it had
    funding_offset: int = 0  # where in that user's Spend it starts
    rules: RulesByUnit | None = None

    @classmethod
    def of(
        cls,
        origin: str,
        request_id: str,
        user_id: str,
        unit: str,
        amount: int,
        purpose: Purpose,
        expires_at: Micros | None = None,
    ) -> Self:
        if expires_at is None:
            return cls(
                IdempotencyKey(origin, request_id, digest(unit, amount, *purpose)),
                user_id,
                unit,
                amount,
                purpose,
            )
        idempotency_key = IdempotencyKey(origin, request_id, digest(unit, amount, *purpose, expires_at))
        return cls(idempotency_key, user_id, unit, amount, purpose, expiring=[Expiring(expires_at, amount)])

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
    lots = Lots(tx, account_keys, commands[-1].rules)
    return tx.each(commands, partial(_grant, lots, UnpaidShortfalls(tx, account_keys, lots)))


def _grant(lots: Lots, unpaid: UnpaidShortfalls, tx: Tx, command: TransferCommand) -> TransferResult:
    idempotency_key, user_id, unit, amount, purpose, spend_request_id, operator, *_ = command
    if entry := previous_result(tx, entries, command.row_key("grant"), idempotency_key):
        return TransferResult(entry, replayed=True)
    account = lots.current((user_id, unit))
    spend = tx.get(entries, command.spend_key) if spend_request_id else None
    account = account.refund(amount, tx.now) if spend else account.grant(amount, tx.now)
    default = None if command.is_passed_on else lots.rules_of(unit).expiry
    portions = _granted_portions(command, default, spend, tx.now) if command.expiring or default else ()
    entry = unpaid.post_credit(account, "grant", idempotency_key, amount, purpose, spend, portions)
    if operator:
        log_transfer(tx, operator, "fund company", command, account.balance - amount, account.balance)
    return TransferResult(entry, replayed=False)


def _granted_portions(
    command: TransferCommand, default: ExpiryRule | None, spend: Entry | None, now: Micros
) -> list[Portion]:
    if spend and spend.portions:  # it rejoins the lots that it left
        return slice_of(spend.expiring, command.funding_offset, command.amount)
    parts, from_caller = list(command.expiring), not is_ours(command.idempotency_key.origin)
    if from_caller and parts and parts[0].expires_at <= now:  # only now, because a late retry is replayed
        raise InvalidArgument(field="expire_time", problem="is not in the future")
    user_id, _ = user_and_company(command.user_id)
    if default and user_id and (rest := command.amount - total_of(parts)):
        parts.append(Expiring(default.expires_at(now), rest))
    kind = CALLER if from_caller else command.purpose.source_kind
    portions = new_portions(parts, command.purpose.campaign, kind)
    # A share doesn't say whether it has had its grace, and two friends must not renew it by turns.
    return [each._replace(first_expiry=0) for each in portions] if command.is_passed_on else portions


@metric_label("spend")
def spend_credit(tx: Tx, commands: list[TransferCommand]) -> list[Outcome[TransferResult]]:
    tx.lock_or_insert(spend_locks, (SpendLock(each.user_id) for each in commands))
    lots = lock_accounts(tx, commands)
    with tx.in_one_statement():
        tx.load(entries, (each.row_key("spend") for each in commands))
        tx.load(verdicts, (each.row_key("spend") for each in commands))
        frozen_users.load(tx, (each.user_id for each in commands if not is_ours(each.idempotency_key.origin)))
    return tx.each(commands, partial(_spend, lots))


def _spend(lots: Lots, tx: Tx, command: TransferCommand) -> Outcome[TransferResult]:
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
    account = lots.current((user_id, unit))
    try:
        account = account.spend(amount, tx.now)
    except InsufficientCredit as refusal:
        record_verdict(tx, key, "refused", idempotency_key.digest, account.balance)
        return refusal  # returned, not raised, so that the verdict is committed
    portions = lots.soonest(account, amount)
    entry = post_entry(
        tx, lots.take(account, portions), "spend", idempotency_key, -amount, purpose, portions=portions
    )
    return TransferResult(entry, replayed=False)


def log_transfer(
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


def lock_accounts(tx: Tx, commands: list[TransferCommand]) -> Lots:
    tx.lock_or_insert(accounts, (Account(each.user_id, each.unit) for each in commands))
    return Lots(tx, ((each.user_id, each.unit) for each in commands))


def record_verdict(tx: Tx, key: Key, kind: VerdictKind, request_digest: int = 0, balance: int = 0) -> None:
    user_id, origin, operation, request_id = key
    tx.add(verdicts, Verdict(user_id, origin, operation, request_id, request_digest, kind, balance, tx.now))
