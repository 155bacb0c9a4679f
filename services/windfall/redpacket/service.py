from windfall.api.redpacket.v1.redpacket_pb2 import DESCRIPTOR
from windfall.redpacket import rpc
from windfall.redpacket.audit import audit
from windfall.redpacket.complete import complete_sends
from windfall.redpacket.expire import expire_packets
from windfall.redpacket.history import past_events
from windfall.redpacket.rain.complete import complete_rains
from windfall.redpacket.reports import figures, find_request
from windfall.redpacket.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["RedPacketService"],
    [rpc],
    audit,
    workers=(complete_sends, complete_rains, expire_packets),
    calls=("credit",),
    figures=figures,
    find_request=find_request,
    past_events=past_events,
)
