"""Reading a request's period, and making a record's proto message."""

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.records import Record, RecordFilter, RecordKind
from windfall.rpc import Fields, timestamp

KIND_NUMBERS = {kind: pb.RecordKind.Value(f"RECORD_KIND_{kind.name}") for kind in RecordKind}

_COPIED_FIELDS = [
    name for name in Record._fields if name in pb.Record.DESCRIPTOR.fields_by_name and name != "kind"
]


def parse_period(fields: Fields) -> RecordFilter:
    begins, ends = fields.period()
    return RecordFilter(begins=begins, ends=ends)


def record_message(record: Record, *, is_rain: bool = False) -> pb.Record:
    return pb.Record(
        **{name: getattr(record, name) for name in _COPIED_FIELDS},
        kind=KIND_NUMBERS[record.kind],
        create_time=timestamp(record.created_at),
        count=record.quantity,
        rain=is_rain,
    )
