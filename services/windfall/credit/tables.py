"""Every table of the credit service."""

from windfall.allowances import PoolTables
from windfall.credit.domain.ledger import Account, Entry, SpendLock, Verdict
from windfall.store import Schema

schema = Schema("windfall.credit")

_REQUEST_KEY = ("user_id", "origin", "operation", "request_id")

budgets = PoolTables(schema)
accounts = schema.shard("accounts", Account, key=("user_id", "unit"))
spend_locks = schema.shard("spenders", SpendLock, key=("user_id",))
entries = schema.split(
    "entries",
    Entry,
    key=_REQUEST_KEY,
    text=("reason",),
    indexes=[("user_id", "created_at", "unit", "number")],
)
verdicts = schema.shard("verdicts", Verdict, key=_REQUEST_KEY)
