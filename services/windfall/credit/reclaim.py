from typing import NamedTuple

from windfall.credit.posting import Transfer, lock_accounts, post, remember
from windfall.credit.tables import accounts, entries, verdicts
from windfall.errors import Outcome
from windfall.store import Tx, previous_result


class Reclaimed(NamedTuple):
    amount: int
    replayed: bool


def reclaim(tx: Tx, transfers: list[Transfer]) -> list[Outcome[Reclaimed]]:
    lock_accounts(tx, transfers)
    return tx.each(transfers, _reclaim)


def _reclaim(tx: Tx, transfer: Transfer) -> Reclaimed:
    request, user_id, unit, due, purpose = transfer
    key = transfer.key("reclaim")
    if entry := previous_result(tx, entries, key, request):
        return Reclaimed(-entry.amount, replayed=True)
    if previous_result(tx, verdicts, key, request):
        return Reclaimed(0, replayed=True)
    account = tx.one(accounts, (user_id, unit))
    if amount := min(due, account.balance):
        post(tx, account.spend(amount, tx.now), "reclaim", request, -amount, purpose)
    else:
        remember(tx, key, "void", request.digest)
    return Reclaimed(amount, replayed=False)
