"""Wires the award service together."""

from windfall.api.award.v1.award_pb2 import DESCRIPTOR
from windfall.award.admin import rpc as admin_rpc
from windfall.award.audit import audit
from windfall.award.delivery import rpc as delivery_rpc
from windfall.award.delivery.registry import KINDS
from windfall.award.events import SUBSCRIPTIONS
from windfall.award.reports import figures, find_request, past_events, readings
from windfall.award.tables import schema
from windfall.award.wins import rpc as wins_rpc
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["AwardService"],
    [wins_rpc, delivery_rpc, admin_rpc],
    audit,
    SUBSCRIPTIONS,
    workers=[worker for kind in KINDS.values() for worker in kind.workers],
    figures=figures,
    find_request=find_request,
    readings=readings,
    past_events=past_events,
)
