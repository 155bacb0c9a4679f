"""Wires the credit service's parts together for the runtime."""

from windfall.api.credit.v1.credit_pb2 import DESCRIPTOR
from windfall.credit.audit import audit
from windfall.credit.audit_recent import recent_rows
from windfall.credit.budgets import rpc as budgets_rpc
from windfall.credit.budgets.audit import limits
from windfall.credit.budgets.pool import budget_versions, resume_budgets
from windfall.credit.events import SUBSCRIPTIONS
from windfall.credit.ledger import rpc as ledger_rpc
from windfall.credit.ledger.expiring import expire_lots
from windfall.credit.repair import are_applied
from windfall.credit.reports import figures, find_request
from windfall.credit.summaries import SUMMARIES
from windfall.credit.tables import schema
from windfall.credit.units import rpc as units_rpc
from windfall.credit.users import rpc as users_rpc
from windfall.credit.users.erasing import erase_notes, resume_erasures
from windfall.credit.users.freezing import resume_freezes
from windfall.runtime import Service
from windfall.runtime.history import history_worker
from windfall.runtime.summarizer import Summarizer

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["CreditService"],
    [ledger_rpc, units_rpc, budgets_rpc, users_rpc],
    audit,
    SUBSCRIPTIONS,
    workers=(
        expire_lots,
        resume_budgets,
        resume_freezes,
        resume_erasures,
        history_worker(budget_versions),
        Summarizer(*SUMMARIES),
    ),
    figures=figures,
    find_request=find_request,
    are_applied=are_applied,
    limits=limits,
    recent_rows=recent_rows,
    erase_user=erase_notes,
)
