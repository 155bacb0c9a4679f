from windfall.api.award.v1.award_pb2 import DESCRIPTOR
from windfall.award import rpc
from windfall.award.audit import audit
from windfall.award.call_webhooks import call_webhooks
from windfall.award.events import SUBSCRIPTIONS
from windfall.award.expire import expire_unclaimed
from windfall.award.give_codes import finish_codes, serve_waiting
from windfall.award.reports import figures, find_request, past_events, readings
from windfall.award.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["AwardService"],
    [rpc],
    audit,
    SUBSCRIPTIONS,
    workers=(finish_codes, serve_waiting, expire_unclaimed, call_webhooks),
    figures=figures,
    find_request=find_request,
    readings=readings,
    past_events=past_events,
)
