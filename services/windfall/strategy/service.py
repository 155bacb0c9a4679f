"""The strategy service's wiring."""

from windfall.allowances.budgets import watch_budget_holders
from windfall.api.strategy.v1.strategy_pb2 import DESCRIPTOR
from windfall.runtime import Service
from windfall.strategy.admin import rpc as admin_rpc
from windfall.strategy.audit import audit, limit_uses, recent_rows
from windfall.strategy.odds import rpc as odds_rpc
from windfall.strategy.reports import readings
from windfall.strategy.rolls import rpc as rolls_rpc
from windfall.strategy.stocks import rpc as stocks_rpc
from windfall.strategy.tables import schema
from windfall.strategy.versions import rpc as versions_rpc

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["StrategyService"],
    [rolls_rpc, odds_rpc, versions_rpc, admin_rpc, stocks_rpc],
    audit,
    workers=(watch_budget_holders,),
    calls=("activity", "award", "credit"),
    readings=readings,
    limit_uses=limit_uses,
    recent_rows=recent_rows,
)
