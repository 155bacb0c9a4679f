"""Wires the award service together."""

from windfall.api.award.v1.award_pb2 import DESCRIPTOR
from windfall.award.admin import rpc as admin_rpc
from windfall.award.audit import audit, recent_rows
from windfall.award.codes import rpc as codes_rpc
from windfall.award.delivery import rpc as delivery_rpc
from windfall.award.delivery.registry import KINDS
from windfall.award.delivery.releasing import apply_freezes
from windfall.award.delivery.restocking import resume_restocks
from windfall.award.events import SUBSCRIPTIONS
from windfall.award.privacy import erase_wins, lapse_addresses
from windfall.award.remedies import rpc as remedies_rpc
from windfall.award.remedies.voiding import resume_voids
from windfall.award.repair import are_applied, past_events
from windfall.award.reports import figures, find_request, readings
from windfall.award.sources import describe_sources
from windfall.award.summaries import SUMMARIES
from windfall.award.tables import schema
from windfall.award.wins import rpc as wins_rpc
from windfall.runtime import Service
from windfall.runtime.summarizer import Summarizer

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["AwardService"],
    [wins_rpc, delivery_rpc, remedies_rpc, codes_rpc, admin_rpc],
    audit,
    SUBSCRIPTIONS,
    workers=[
        *(worker for kind in KINDS.values() for worker in kind.workers),
        resume_voids,
        resume_restocks,
        lapse_addresses,
        Summarizer(*SUMMARIES),
    ],
    figures=figures,
    find_request=find_request,
    describe_sources=describe_sources,
    readings=readings,
    past_events=past_events,
    recent_rows=recent_rows,
    are_applied=are_applied,
    apply_freezes=apply_freezes,
    erase_user=erase_wins,
)
