"""Records shortfalls, and pays them in the transaction that posts the credit, before it can be spent."""

from collections import defaultdict
from collections.abc import Sequence

from windfall.credit.domain.ledger import Account, Entry, Operation, Purpose
from windfall.credit.domain.lots import Portion
from windfall.credit.domain.shortfalls import Shortfall, ShortfallSpec, allocate
from windfall.credit.ledger.entries import post_entry
from windfall.credit.ledger.lots import Lots
from windfall.credit.tables import accounts, shortfalls
from windfall.store import IdempotencyKey, Key, Tx
from windfall.values import origin_of
from windfall.values.expiry import slice_of


def record_shortfall(
    tx: Tx, account: Account, due: int, waived: int, purpose: Purpose, spec: ShortfallSpec
) -> Account:
    """Keeps the part of `due` that is not waived or covered. The caller then takes the balance."""
    unpaid = due - waived - account.balance
    source = purpose.source_kind, purpose.source_id, purpose.campaign
    tx.add(
        shortfalls,
        Shortfall(
            account.user_id, account.unit, tx.new_id(), *source, due, unpaid, account.entries, *spec, waived
        ),
    )
    return tx.put(accounts, account._replace(shortfall=account.shortfall + unpaid))


class UnpaidShortfalls:
    """The shortfalls of a batch's accounts, which the batch has locked. Most batches have none to read."""

    def __init__(self, tx: Tx, account_keys: list[tuple[str, str]], lots: Lots) -> None:
        self._tx, self._lots = tx, lots
        self._keys: dict[tuple[str, str], list[Key]] = defaultdict(list)
        if users := {key[0] for key in account_keys if tx.one(accounts, key).shortfall}:
            for row in tx.select(shortfalls, shortfalls.c.user_id.in_(users), shortfalls.c.unpaid > 0):
                self._keys[row.user_id, row.unit].append(shortfalls.key_of(row))
            tx.load(shortfalls, (key for keys in self._keys.values() for key in keys))

    def post_credit(
        self,
        account: Account,
        operation: Operation,
        idempotency_key: IdempotencyKey,
        amount: int,
        purpose: Purpose,
        spend: Entry | None,
        portions: Sequence[Portion],
    ) -> Entry:
        """Posts an entry that adds credit, one for each shortfall that it pays, and one for each lot that has
        arrived expired. The account already includes the amount. `spend` is the entry by which the credit
        left, or None if it is newly earned."""
        tx, spend_number = self._tx, spend.number if spend else 0
        if not (account.shortfall or portions):
            return post_entry(tx, account, operation, idempotency_key, amount, purpose, spend_number)
        account = self._lots.add(account, portions)
        owed = (tx.one(shortfalls, key) for key in self._keys[account.user_id, account.unit])
        payments = allocate(owed, amount, spend_number)
        total = sum(paid for _, paid in payments)
        entry = post_entry(
            tx, account, operation, idempotency_key, amount, purpose, spend_number, total, portions
        )
        offset = 0
        for shortfall, paid in payments:
            account = self._pay(account, shortfall, paid, slice_of(portions, offset, paid), entry)
            offset += paid
        self._lots.current(account[:2])
        return entry

    def _pay(
        self, account: Account, shortfall: Shortfall, amount: int, portions: list[Portion], cause: Entry
    ) -> Account:
        tx = self._tx
        tx.put(shortfalls, shortfall._replace(unpaid=shortfall.unpaid - amount))
        account = account.spend(amount, tx.now)._replace(shortfall=account.shortfall - amount)
        account = self._lots.take(account, portions)
        idempotency_key = IdempotencyKey(origin_of("credit"), f"{cause.id}:{shortfall.id}", digest=0)
        purpose = Purpose(shortfall.source_kind, shortfall.source_id, shortfall.campaign)
        post_entry(tx, account, "reclaim", idempotency_key, -amount, purpose, portions=portions)
        return account
