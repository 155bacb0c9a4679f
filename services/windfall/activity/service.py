"""Wires the activity service's parts together for the runtime."""

from windfall.activity.admin import rpc as admin_rpc
from windfall.activity.audit import audit
from windfall.activity.draws import rpc as draws_rpc
from windfall.activity.draws.recovery import resume_draw_orders
from windfall.activity.events import SUBSCRIPTIONS
from windfall.activity.quota import rpc as quota_rpc
from windfall.activity.reports import figures, find_request, past_events, readings
from windfall.activity.skus import rpc as skus_rpc
from windfall.activity.skus.recovery import resume_sku_orders
from windfall.activity.tables import schema
from windfall.api.activity.v1.activity_pb2 import DESCRIPTOR
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["ActivityService"],
    [draws_rpc, skus_rpc, quota_rpc, admin_rpc],
    audit,
    SUBSCRIPTIONS,
    workers=(resume_draw_orders, resume_sku_orders),
    calls=("credit", "strategy"),
    figures=figures,
    find_request=find_request,
    readings=readings,
    past_events=past_events,
)
