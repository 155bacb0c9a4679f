"""Wires the activity service's parts together for the runtime."""

from windfall.activity.admin import rpc as admin_rpc
from windfall.activity.audit import audit
from windfall.activity.audit_limits import limit_uses, limits
from windfall.activity.audit_recent import recent_rows
from windfall.activity.draws import drawn_versions
from windfall.activity.draws import rpc as draws_rpc
from windfall.activity.draws.cap import resume_caps
from windfall.activity.draws.recovery import resume_draw_orders
from windfall.activity.ending import rpc as ending_rpc
from windfall.activity.ending.saga import resume_endings
from windfall.activity.events import SUBSCRIPTIONS
from windfall.activity.lottery import reading as lottery_reading
from windfall.activity.lottery import rpc as lottery_rpc
from windfall.activity.lottery.workers import resume_lotteries, resume_replacements, run_due_lotteries
from windfall.activity.quota import rpc as quota_rpc
from windfall.activity.repair import are_applied, past_events
from windfall.activity.reports import figures, find_request, readings
from windfall.activity.shop import rpc as shop_rpc
from windfall.activity.sku_orders.recovery import resume_sku_orders
from windfall.activity.sku_orders.refunds import resume_refunds
from windfall.activity.skus import rpc as skus_rpc
from windfall.activity.sources import describe_sources
from windfall.activity.summaries import SUMMARIES
from windfall.activity.tables import activities, frozen_users, schema
from windfall.api.activity.v1.activity_pb2 import DESCRIPTOR
from windfall.runtime import Service
from windfall.runtime.history import history_worker
from windfall.runtime.summarizer import Summarizer

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["ActivityService"],
    [
        draws_rpc,
        drawn_versions,
        skus_rpc,
        quota_rpc,
        shop_rpc,
        lottery_rpc,
        lottery_reading,
        admin_rpc,
        ending_rpc,
    ],
    audit,
    SUBSCRIPTIONS,
    workers=(
        resume_draw_orders,
        resume_sku_orders,
        resume_refunds,
        resume_endings,
        run_due_lotteries,
        resume_lotteries,
        resume_replacements,
        resume_caps,
        history_worker(activities.versions),
        Summarizer(*SUMMARIES),
    ),
    calls=("credit", "strategy"),
    figures=figures,
    find_request=find_request,
    describe_sources=describe_sources,
    readings=readings,
    past_events=past_events,
    are_applied=are_applied,
    limits=limits,
    limit_uses=limit_uses,
    recent_rows=recent_rows,
    apply_freezes=frozen_users.store_all,
)
