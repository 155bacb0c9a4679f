"""Locks are taken on activities before stock, and on a quota before its orders are read."""

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.domain.quota import Quota
from windfall.activity.domain.stock import Reservation, Stock
from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.catalog import Catalog
from windfall.store import Schema

schema = Schema("windfall.activity")

activities = Catalog(schema, "activities", Activity)
stock = schema.catalog("stock", Stock, key=("sku_id",))
reservations = schema.catalog("reservations", Reservation, key=("order_id",))

quotas = schema.shard("quotas", Quota, key=("user_id", "activity_id"))
draw_orders = schema.split(
    "draw_orders",
    DrawOrder,
    key=("user_id", "origin", "request_id"),
    indexes=[("id",), ("user_id", "activity_id", "first_number"), ("tried_at",)],
)
sku_orders = schema.split(
    "sku_orders", SkuOrder, key=("user_id", "origin", "operation", "request_id"), indexes=[("tried_at",)]
)
