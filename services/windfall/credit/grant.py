from windfall.credit.posting import Posted, Transfer, lock_accounts, post
from windfall.credit.tables import accounts, entries
from windfall.errors import Outcome
from windfall.store import Tx, previous_result


def grant(tx: Tx, transfers: list[Transfer]) -> list[Outcome[Posted]]:
    lock_accounts(tx, transfers)
    tx.load(entries, (each.key("grant") for each in transfers))
    return tx.each(transfers, _grant)


def _grant(tx: Tx, transfer: Transfer) -> Posted:
    request, user_id, unit, amount, purpose = transfer
    if entry := previous_result(tx, entries, transfer.key("grant"), request):
        return Posted(entry, replayed=True)
    account = tx.one(accounts, (user_id, unit)).grant(amount, tx.now)
    return Posted(post(tx, account, "grant", request, amount, purpose), replayed=False)
