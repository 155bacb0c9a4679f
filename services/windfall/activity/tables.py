"""Every table of the activity service.

To avoid deadlocks, a transaction locks `activities`, `stock`, `pools` and `publications` in that order in the
catalog, and `quotas` before `slices` in a user database. A draw shares its lock on `fences`, and takes it
together with its quotas. That can deadlock only while a fence is being created or raised, and is retried.

The lock on a user's quota also guards their orders and purchases, except that an item's purchases guard their
own redemptions. An item is locked before its stock. A recovery worker locks only the order's own row, to
update its `tried_at`. It does no harm if another writer overwrites that.

A lottery is locked before its run, and then its winners. In a user database, its fence is locked before its
entrants, and an entrant guards their entries.
"""

from windfall.activity.domain.activity import Pause
from windfall.activity.domain.draws import DrawOrder, DrawTally, VersionFence
from windfall.activity.domain.items import ItemAward
from windfall.activity.domain.lottery import Entrant, EntryFence, LotteryRun, Replacement, TierAward, Winner
from windfall.activity.domain.quota import Quota
from windfall.activity.domain.refunds import Ending, Refund
from windfall.activity.domain.sku_orders import Purchases, SkuOrder
from windfall.activity.domain.stock import SkuStock
from windfall.allowances import PoolTables, allowance_table
from windfall.api.activity.v1.activity_pb2 import Activity, Item
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.raffle.domain.reservations import Reservation
from windfall.sharding import slot_of
from windfall.store import Schema
from windfall.store.catalog import Catalog
from windfall.store.freezes import FrozenUsers

schema = Schema("windfall.activity")

activities = Catalog(schema, "activities", Activity, keep_history=True)
items = Catalog(schema, "items", Item, keep_history=True)
item_awards = schema.catalog("item_awards", ItemAward, key=("item_id",))
pauses = schema.catalog("pauses", Pause, key=("activity_id",), text=("reason",))
draw_caps = PoolTables(schema)
stock = schema.catalog("stock", SkuStock, key=("sku_id",), text=("pace",))
reservations = schema.catalog("reservations", Reservation, key=("order_id",), indexes=[("updated_at",)])

fences = schema.everywhere("fences", VersionFence, lambda fence: fence, key=("strategy_id",))
allowances = allowance_table(schema)
tallies = schema.everywhere("tallies", DrawTally, key=DrawTally._fields[:-1])

quotas = schema.shard("quotas", Quota, key=("user_id", "activity_id"))
purchases = schema.shard("purchases", Purchases, key=("user_id", "sku_id"))
draw_orders = schema.split(
    "draw_orders",
    DrawOrder,
    key=("user_id", "origin", "request_id"),
    indexes=[("id",), ("user_id", "activity_id", "first_number"), ("tried_at",), ("created_at",)],
)
sku_orders = schema.split(
    "sku_orders",
    SkuOrder,
    key=("user_id", "origin", "operation", "request_id"),
    text=("extra_prices",),
    indexes=[("tried_at",), ("revoked_at", "created_at")],
)
refunds = schema.shard(
    "refunds",
    Refund,
    key=("user_id", "order_id", "number"),
    text=("extra_amounts",),
    indexes=[("tried_at",), ("created_at",), ("campaign",)],
)
endings = schema.catalog("endings", Ending, key=("campaign",), text=("reason",), indexes=[("tried_at",)])
frozen_users = FrozenUsers(schema)

lotteries = Catalog(schema, "lotteries", Lottery)
lottery_runs = schema.catalog(
    "lottery_runs",
    LotteryRun,
    key=("lottery_id",),
    text=("tiers", "public_value"),
    indexes=[("due_at",), ("tried_at",)],
)
tier_awards = schema.catalog("tier_awards", TierAward, key=("lottery_id", "tier_id"))
lottery_winners = schema.catalog(
    "lottery_winners",
    Winner,
    key=("lottery_id", "place"),
    indexes=[("user_id", "lottery_id"), ("created_at",)],
)
replacements = schema.catalog(
    "replacements", Replacement, key=("lottery_id", "number"), text=("reason",), indexes=[("tried_at",)]
)
entry_fences = schema.everywhere("entry_fences", EntryFence, lambda fence: fence, key=("lottery_id",))
# A lottery's rows are next to each other, because a draw reads them all.
entrants = schema.shard(
    "entrants",
    Entrant,
    key=("lottery_id", "user_id"),
    indexes=[("lottery_id", "alias"), ("user_id", "lottery_id"), ("updated_at",)],
    route=lambda key: slot_of(key[1]),
)
