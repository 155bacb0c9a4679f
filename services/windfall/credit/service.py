from windfall.api.credit.v1.credit_pb2 import DESCRIPTOR
from windfall.credit import rpc
from windfall.credit.audit import audit
from windfall.credit.events import SUBSCRIPTIONS
from windfall.credit.reports import figures, find_request
from windfall.credit.tables import schema
from windfall.runtime import Service

SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["CreditService"],
    [rpc],
    audit,
    SUBSCRIPTIONS,
    figures=figures,
    find_request=find_request,
)
