from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain import Entry
from windfall.rpc import timestamp

_OPERATIONS = {"grant": pb.OPERATION_GRANT, "spend": pb.OPERATION_SPEND, "refund": pb.OPERATION_REFUND}


def entry_message(entry: Entry) -> pb.Entry:
    return pb.Entry(
        id=entry.id,
        user_id=entry.user_id,
        unit=entry.unit,
        amount=entry.amount,
        balance=entry.balance,
        operation=_OPERATIONS[entry.operation],
        origin=entry.origin,
        request_id=entry.request_id,
        source=pb.Source(kind=entry.source_kind, id=entry.source_id),
        campaign=entry.campaign,
        reason=entry.reason,
        create_time=timestamp(entry.created_at),
    )
