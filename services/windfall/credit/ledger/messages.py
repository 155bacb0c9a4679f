"""A ledger entry as a proto."""

from typing import get_args

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.ledger import Entry, Operation
from windfall.credit.domain.lots import by_time
from windfall.rpc.expiry import expiring_messages
from windfall.values import user_and_company

_OPERATIONS = {name: pb.Operation.Value(f"OPERATION_{name.upper()}") for name in get_args(Operation)}


def entry_message(entry: Entry) -> pb.Entry:
    user_id, company_id = user_and_company(entry.user_id)
    message = pb.Entry(
        id=entry.id,
        user_id=user_id,
        company_id=company_id,
        unit=entry.unit,
        amount=entry.amount,
        balance=entry.balance,
        operation=_OPERATIONS[entry.operation],
        origin=entry.origin,
        request_id=entry.request_id,
        campaign=entry.campaign,
        reason=entry.reason,
        returned=bool(entry.spend_number) or entry.operation == "refund",
        shortfall_paid=entry.shortfall_paid,
    )
    # Every payment makes one of these, and a nested message that is passed in gets copied.
    message.source.kind, message.source.id = entry.source_kind, entry.source_id
    message.create_time.FromMicroseconds(entry.created_at)
    if entry.portions:
        message.expiring.extend(expiring_messages(by_time(entry.expiring)))
    return message
