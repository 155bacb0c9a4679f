"""Every table of the credit service."""

from typing import NamedTuple

from windfall.allowances import PoolTables
from windfall.api.credit.v1.credit_pb2 import Unit
from windfall.credit.domain.ledger import Account, Entry, SpendLock, Verdict
from windfall.credit.domain.lots import ExpiredLot, Lot, Waiver
from windfall.credit.domain.shortfalls import Shortfall
from windfall.credit.domain.users import Erasure, FreezeRequest
from windfall.store import Schema
from windfall.store.catalog import Catalog
from windfall.store.freezes import FrozenUsers
from windfall.values import Micros


class UnitRulesRow(NamedTuple):
    """A copy of what a unit's definition says of expiry, which is small enough to read often."""

    unit: str
    expiry: bytes
    grace: Micros
    remind_before: Micros


schema = Schema("windfall.credit")

_REQUEST_KEY = ("user_id", "origin", "operation", "request_id")

budgets = PoolTables(schema)
units = Catalog(schema, "units", Unit)
unit_rules = schema.catalog("unit_rules", UnitRulesRow, key=("unit",))
accounts = schema.shard("accounts", Account, key=("user_id", "unit"))
spend_locks = schema.shard("spenders", SpendLock, key=("user_id",))
entries = schema.split(
    "entries",
    Entry,
    key=_REQUEST_KEY,
    text=("reason", "portions"),
    indexes=[("user_id", "created_at", "unit", "number"), ("created_at",)],
)
verdicts = schema.shard("verdicts", Verdict, key=_REQUEST_KEY, indexes=[("created_at",)])
shortfalls = schema.shard(  # locked by their account
    "shortfalls",
    Shortfall,
    key=("user_id", "unit", "id"),
    indexes=[("campaign", "reversed_at"), ("reversed_at",)],
)
# These three are locked by their account.
lots = schema.shard("lots", Lot, key=Lot._fields[:6], indexes=[("due_at",)])
expired_lots = schema.shard("expired_lots", ExpiredLot, key=ExpiredLot._fields[:5])
waivers = schema.shard("waivers", Waiver, key=Waiver._fields[:3], indexes=[("created_at",)])
frozen_users = FrozenUsers(schema)
freeze_requests = schema.shard(  # locked by their user's row in `frozen_users`
    "freeze_requests",
    FreezeRequest,
    key=_REQUEST_KEY,
    text=("reason",),
    indexes=[("tried_at",), ("created_at",)],
)
erasures = schema.shard("erasures", Erasure, key=("user_id", "origin", "request_id"), indexes=[("tried_at",)])
