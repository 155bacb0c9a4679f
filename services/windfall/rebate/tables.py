from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.catalog import Catalog
from windfall.rebate.domain.orders import Cause, Member, Order, Reward
from windfall.rebate.domain.rules import Roster
from windfall.store import Schema

schema = Schema("windfall.rebate")

rebates = Catalog(schema, "rebates", Rebate)
rosters = schema.catalog("rosters", Roster, key=("behavior",), text=("lines",))

members = schema.shard("members", Member, key=("user_id",))
orders = schema.split("orders", Order, key=Cause._fields, unique=[("user_id", "number")])
rewards = schema.split("rewards", Reward, key=("user_id", "order_id", "place"), indexes=[("tried_at",)])
