"""The rebate service's tables.

A user's row in `rebate_users` is the lock for their orders, caps, tasks, make-ups and reversals. A
transaction locks that row first, and then any rewards or budget allowances.
"""

from windfall.allowances import allowance_table
from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.rebate.domain.caps import Usage
from windfall.rebate.domain.make_ups import DayClaim, MakeUp
from windfall.rebate.domain.orders import OrderKey, RebateOrder, RebateUser, Reward
from windfall.rebate.domain.reversals import Reversal, ReversalTotal, Takeback
from windfall.rebate.domain.rules import AwardCopy, OpenRuleIndex
from windfall.rebate.domain.tasks import Progress, Step
from windfall.store import Schema
from windfall.store.catalog import Catalog
from windfall.store.freezes import FrozenUsers

schema = Schema("windfall.rebate")

rebates = Catalog(schema, "rebates", Rebate, keep_history=True)
open_rule_indexes = schema.catalog("rosters", OpenRuleIndex, key=("behavior",), text=("lines",))
award_copies = schema.catalog("award_copies", AwardCopy, key=("rebate_id", "award_id"))

rebate_users = schema.shard("members", RebateUser, key=("user_id",))
orders = schema.split(
    "orders", RebateOrder, key=OrderKey._fields, unique=[("user_id", "number")], indexes=[("created_at",)]
)
rewards = schema.split(
    "rewards", Reward, key=("user_id", "order_id", "place"), indexes=[("tried_at",), ("created_at",)]
)
usages = schema.shard("usages", Usage, key=Usage._fields[:-1])
allowances = allowance_table(schema)
reversal_totals = schema.shard("undone", ReversalTotal, key=("user_id", "origin", "report_id"))
reversals = schema.shard("reversals", Reversal, key=("user_id", "origin", "request_id"))
takebacks = schema.shard(
    "takebacks", Takeback, key=("user_id", "reversal_id", "place"), indexes=[("tried_at",), ("created_at",)]
)
task_progress = schema.split(
    "task_progress", Progress, key=("user_id", "rebate_id", "span"), indexes=[("updated_at",)]
)
task_steps = schema.split("task_steps", Step, key=("user_id", "order_id", "place"), indexes=[("updated_at",)])
make_ups = schema.shard(
    "make_ups",
    MakeUp,
    key=("user_id", "origin", "request_id"),
    text=("rule_ids",),
    indexes=[("tried_at",), ("updated_at",)],
)
day_claims = schema.shard("day_claims", DayClaim, key=("user_id", "behavior", "day"))
frozen_users = FrozenUsers(schema)
