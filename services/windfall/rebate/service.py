"""Wires the rebate service's RPCs, workers, audit and reports together."""

from windfall.api.rebate.v1.rebate_pb2 import DESCRIPTOR
from windfall.rebate.admin import rpc as admin_rpc
from windfall.rebate.audit import audit
from windfall.rebate.reports import figures, find_request
from windfall.rebate.reversals import rpc as reversals_rpc
from windfall.rebate.reversals.recovery import resume_takebacks
from windfall.rebate.rewards import rpc as rewards_rpc
from windfall.rebate.rewards.recovery import resume_rewards
from windfall.rebate.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["RebateService"],
    [rewards_rpc, reversals_rpc, admin_rpc],
    audit,
    workers=[resume_rewards, resume_takebacks],
    calls=("activity", "credit"),
    figures=figures,
    find_request=find_request,
)
