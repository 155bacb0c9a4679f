"""Wires the red packet service's RPCs, workers, audit and reports together."""

from windfall.api.redpacket.v1.redpacket_pb2 import DESCRIPTOR
from windfall.redpacket.admin import rpc as admin_rpc
from windfall.redpacket.audit import audit
from windfall.redpacket.audit_recent import recent_rows
from windfall.redpacket.grabs import rpc as grabs_rpc
from windfall.redpacket.packets import rpc as packets_rpc
from windfall.redpacket.packets.close import expire_packets
from windfall.redpacket.packets.erasing import erase_greetings
from windfall.redpacket.packets.recovery import resume_sends
from windfall.redpacket.rains.recovery import resume_rains
from windfall.redpacket.repair import past_events
from windfall.redpacket.reports import figures, find_request
from windfall.redpacket.sources import describe_sources
from windfall.redpacket.summaries import SUMMARIES
from windfall.redpacket.tables import frozen_users, schema
from windfall.runtime import Service
from windfall.runtime.summarizer import Summarizer

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["RedPacketService"],
    [packets_rpc, grabs_rpc, admin_rpc],
    audit,
    workers=(resume_sends, resume_rains, expire_packets, Summarizer(*SUMMARIES)),
    calls=("credit",),
    figures=figures,
    find_request=find_request,
    describe_sources=describe_sources,
    past_events=past_events,
    recent_rows=recent_rows,
    apply_freezes=frozen_users.store_all,
    erase_user=erase_greetings,
)
