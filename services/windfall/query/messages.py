from collections import Counter

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.masks import masked, public_id
from windfall.query.domain.records import Kind, Record
from windfall.query.domain.totals import Totals
from windfall.rpc import timestamp
from windfall.values import Micros

KINDS = {kind: pb.RecordKind.Value(f"RECORD_KIND_{kind.name}") for kind in Kind}

_AS_THEY_ARE = [
    name for name in Record._fields if name in pb.Record.DESCRIPTOR.fields_by_name and name != "kind"
]


def record_message(record: Record) -> pb.Record:
    return pb.Record(
        **{name: getattr(record, name) for name in _AS_THEY_ARE},
        kind=KINDS[record.kind],
        create_time=timestamp(record.created_at),
        count=record.quantity,
    )


def totals_message(totals: Totals, begins: Micros | None = None) -> pb.Totals:
    return pb.Totals(
        begin_time=timestamp(begins),
        players=totals.players,
        draws=totals.wins.total(),
        prizes=[
            pb.PrizeTotal(prize_id=prize_id, wins=wins) for prize_id, wins in sorted(totals.wins.items())
        ],
        credit_paid=_by_unit(totals.paid),
        exchanges=totals.exchanges,
        credit_spent=_by_unit(totals.spent),
    )


def live_win(win: Record, *, public: bool) -> pb.LiveWin:
    return pb.LiveWin(
        id=public_id(win.id),
        masked_user_id=masked(win.user_id),
        user_id="" if public else win.user_id,
        draw_id="" if public else win.id,
        prize_id=win.prize_id,
        title=win.title,
        unit=win.unit,
        amount=win.amount,
        draw_time=timestamp(win.created_at),
    )


def _by_unit(amounts: Counter[str]) -> list[pb.CreditTotal]:
    return [pb.CreditTotal(unit=unit, amount=str(amount)) for unit, amount in sorted(amounts.items())]
