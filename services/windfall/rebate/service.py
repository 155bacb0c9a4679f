from windfall.api.rebate.v1.rebate_pb2 import DESCRIPTOR
from windfall.rebate import rpc
from windfall.rebate.audit import audit
from windfall.rebate.complete import complete_rewards, complete_takebacks
from windfall.rebate.reports import figures, find_request
from windfall.rebate.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["RebateService"],
    [rpc],
    audit,
    workers=[complete_rewards, complete_takebacks],
    calls=("activity", "credit"),
    figures=figures,
    find_request=find_request,
)
