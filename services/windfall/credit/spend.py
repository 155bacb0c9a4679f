from windfall.credit.domain import Spender
from windfall.credit.posting import Posted, Transfer, lock_accounts, post, remember
from windfall.credit.tables import accounts, entries, spenders, verdicts
from windfall.errors import InsufficientCredit, Outcome, RequestCancelled
from windfall.store import Tx, previous_result


def spend(tx: Tx, transfers: list[Transfer]) -> list[Outcome[Posted]]:
    tx.claim(spenders, (Spender(each.user_id) for each in transfers))
    lock_accounts(tx, transfers)
    tx.load(entries, (each.key("spend") for each in transfers))
    tx.load(verdicts, (each.key("spend") for each in transfers))
    return tx.each(transfers, _spend)


def _spend(tx: Tx, transfer: Transfer) -> Outcome[Posted]:
    request, user_id, unit, amount, purpose = transfer
    key = transfer.key("spend")
    if entry := previous_result(tx, entries, key, request):
        return Posted(entry, replayed=True)
    if (known := tx.get(verdicts, key)) and known.verdict == "cancelled":
        raise RequestCancelled(request_id=request.id)
    if refused := previous_result(tx, verdicts, key, request):
        raise InsufficientCredit(balance=refused.balance, needed=amount)

    account = tx.one(accounts, (user_id, unit))
    try:
        account = account.spend(amount, tx.now)
    except InsufficientCredit as refusal:
        remember(tx, key, "refused", request.digest, account.balance)
        return refusal  # returned, not raised, so that the verdict is committed
    return Posted(post(tx, account, "spend", request, -amount, purpose), replayed=False)
