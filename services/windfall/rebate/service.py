"""Wires the rebate service's RPCs, workers, audit and reports together."""

from windfall.allowances.budgets import watch_budget_holders
from windfall.api.rebate.v1.rebate_pb2 import DESCRIPTOR
from windfall.rebate.admin import rpc as admin_rpc
from windfall.rebate.audit import audit
from windfall.rebate.audit_limits import limit_uses, limits
from windfall.rebate.audit_recent import recent_rows
from windfall.rebate.calendar import rpc as calendar_rpc
from windfall.rebate.make_ups import rpc as make_ups_rpc
from windfall.rebate.make_ups.saga import resume_make_ups
from windfall.rebate.repair import past_events
from windfall.rebate.reports import figures, find_request
from windfall.rebate.reversals import rpc as reversals_rpc
from windfall.rebate.reversals.recovery import resume_takebacks
from windfall.rebate.rewards import rpc as rewards_rpc
from windfall.rebate.rewards.recovery import resume_rewards
from windfall.rebate.sources import describe_sources
from windfall.rebate.summaries import SUMMARIES
from windfall.rebate.tables import frozen_users, rebates, schema
from windfall.rebate.tasks import rpc as tasks_rpc
from windfall.runtime import Service
from windfall.runtime.history import history_worker
from windfall.runtime.summarizer import Summarizer

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["RebateService"],
    [rewards_rpc, make_ups_rpc, calendar_rpc, tasks_rpc, reversals_rpc, admin_rpc],
    audit,
    workers=[
        resume_rewards,
        resume_takebacks,
        resume_make_ups,
        watch_budget_holders,
        history_worker(rebates.versions),
        Summarizer(*SUMMARIES),
    ],
    calls=("activity", "credit"),
    figures=figures,
    find_request=find_request,
    describe_sources=describe_sources,
    past_events=past_events,
    limits=limits,
    limit_uses=limit_uses,
    recent_rows=recent_rows,
    apply_freezes=frozen_users.store_all,
)
