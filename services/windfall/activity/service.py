from windfall.activity import rpc
from windfall.activity.announce import past_events
from windfall.activity.audit import audit
from windfall.activity.complete import complete_draws, complete_sku_orders
from windfall.activity.events import SUBSCRIPTIONS
from windfall.activity.reports import figures, find_request, readings
from windfall.activity.tables import schema
from windfall.api.activity.v1.activity_pb2 import DESCRIPTOR
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["ActivityService"],
    [rpc],
    audit,
    SUBSCRIPTIONS,
    workers=(complete_draws, complete_sku_orders),
    calls=("credit", "strategy"),
    figures=figures,
    find_request=find_request,
    readings=readings,
    past_events=past_events,
)
