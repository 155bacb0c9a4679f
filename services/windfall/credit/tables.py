"""Every table of the credit service."""

from windfall.allowances import PoolTables
from windfall.credit.domain.ledger import Account, Entry, SpendLock, Verdict
from windfall.credit.domain.shortfalls import Shortfall
from windfall.credit.domain.users import Erasure, FreezeRequest
from windfall.store import Schema
from windfall.store.freezes import FrozenUsers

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
    indexes=[("user_id", "created_at", "unit", "number"), ("created_at",)],
)
verdicts = schema.shard("verdicts", Verdict, key=_REQUEST_KEY, indexes=[("created_at",)])
shortfalls = schema.shard(  # locked by their account
    "shortfalls",
    Shortfall,
    key=("user_id", "unit", "id"),
    indexes=[("campaign", "reversed_at"), ("reversed_at",)],
)
frozen_users = FrozenUsers(schema)
freeze_requests = schema.shard(  # locked by their user's row in `frozen_users`
    "freeze_requests",
    FreezeRequest,
    key=_REQUEST_KEY,
    text=("reason",),
    indexes=[("tried_at",), ("created_at",)],
)
erasures = schema.shard("erasures", Erasure, key=("user_id", "origin", "request_id"), indexes=[("tried_at",)])
