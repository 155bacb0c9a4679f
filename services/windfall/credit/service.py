"""Wires the credit service's parts together for the runtime."""

from windfall.api.credit.v1.credit_pb2 import DESCRIPTOR
from windfall.credit.audit import audit
from windfall.credit.budgets import rpc as budgets_rpc
from windfall.credit.events import SUBSCRIPTIONS
from windfall.credit.ledger import rpc as ledger_rpc
from windfall.credit.reports import figures, find_request
from windfall.credit.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["CreditService"],
    [ledger_rpc, budgets_rpc],
    audit,
    SUBSCRIPTIONS,
    figures=figures,
    find_request=find_request,
)
