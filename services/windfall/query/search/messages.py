"""Reading a request's period, and making a record's proto message."""

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.records import Record, RecordFilter, RecordKind
from windfall.rpc import Fields, timestamp
from windfall.values.win_ids import REDEEMED

KIND_NUMBERS = {kind: pb.RecordKind.Value(f"RECORD_KIND_{kind.name}") for kind in RecordKind}

_COPIED_FIELDS = [
    name
    for name in Record._fields
    if name in pb.Record.DESCRIPTOR.fields_by_name and name not in ("kind", "sku_id")
]


def parse_period(fields: Fields) -> RecordFilter:
    begins, ends = fields.period()
    return RecordFilter(begins=begins, ends=ends)


def record_message(record: Record, *, is_rain: bool = False) -> pb.Record:
    copied = {name: getattr(record, name) for name in _COPIED_FIELDS}
    copied[_bought_field(record)] = record.sku_id
    return pb.Record(
        **copied,
        kind=KIND_NUMBERS[record.kind],
        create_time=timestamp(record.created_at),
        count=record.quantity,
        rain=is_rain,
    )


def _bought_field(record: Record) -> str:
    """The index keeps a SKU, an item or a lottery in one column, and a refund can be of any of them."""
    return "sku_id" if record.activity_id else "item_id" if record.id.startswith(REDEEMED) else "lottery_id"
