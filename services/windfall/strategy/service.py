from windfall.api.strategy.v1.strategy_pb2 import DESCRIPTOR
from windfall.runtime import Service
from windfall.strategy import rpc
from windfall.strategy.audit import audit
from windfall.strategy.reports import readings
from windfall.strategy.tables import schema

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["StrategyService"],
    [rpc],
    audit,
    calls=("activity", "award", "credit"),
    readings=readings,
)
