from typing import NamedTuple

from windfall.credit.domain import Entry, Purpose, Spender
from windfall.credit.posting import post, remember
from windfall.credit.tables import accounts, entries, spenders, verdicts
from windfall.errors import AlreadyRefunded, Outcome
from windfall.store import IdempotencyKey, Key, Tx, previous_result


class Refund(NamedTuple):
    request: IdempotencyKey
    user_id: str
    spend_request_id: str
    reason: str

    @property
    def key(self) -> Key:
        return self.user_id, self.request.origin, "refund", self.request.id

    @property
    def spend_key(self) -> Key:
        return self.user_id, self.request.origin, "spend", self.spend_request_id


class Refunded(NamedTuple):
    entry: Entry | None  # None if nothing had been spent
    replayed: bool


def refund(tx: Tx, refunds: list[Refund]) -> list[Outcome[Refunded]]:
    tx.claim(spenders, (Spender(each.user_id) for each in refunds))
    keys = [key for each in refunds for key in (each.key, each.spend_key)]
    tx.load(entries, keys)
    tx.load(verdicts, keys)
    spends = filter(None, (tx.get(entries, each.spend_key) for each in refunds))
    tx.lock(accounts, [(spend.user_id, spend.unit) for spend in spends])
    return tx.each(refunds, _refund)


def _refund(tx: Tx, command: Refund) -> Refunded:
    if entry := previous_result(tx, entries, command.key, command.request):
        return Refunded(entry, replayed=True)
    if previous_result(tx, verdicts, command.key, command.request):
        return Refunded(None, replayed=True)

    spend, judged = tx.get(entries, command.spend_key), tx.get(verdicts, command.spend_key)
    if spend is None:
        if not judged:
            remember(tx, command.spend_key, "cancelled")
        remember(tx, command.key, "void", command.request.digest)
        return Refunded(None, replayed=False)
    if judged:
        raise AlreadyRefunded(spend_request_id=command.spend_request_id)

    remember(tx, command.spend_key, "refunded")
    account = tx.one(accounts, (spend.user_id, spend.unit)).refund(-spend.amount, tx.now)
    purpose = Purpose(spend.source_kind, spend.source_id, spend.campaign, command.reason)
    return Refunded(post(tx, account, "refund", command.request, -spend.amount, purpose), replayed=False)
