"""Totals as a proto message."""

from collections import Counter

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.totals import Totals
from windfall.rpc import timestamp
from windfall.values import Micros


def totals_message(totals: Totals, begins: Micros | None = None) -> pb.Totals:
    return pb.Totals(
        begin_time=timestamp(begins),
        players=totals.players,
        draws=totals.wins.total(),
        prizes=[
            pb.PrizeTotal(prize_id=prize_id, wins=wins) for prize_id, wins in sorted(totals.wins.items())
        ],
        credit_paid=_credit_total_messages(totals.paid),
        exchanges=totals.exchanges,
        credit_spent=_credit_total_messages(totals.spent),
    )


def _credit_total_messages(amounts: Counter[str]) -> list[pb.CreditTotal]:
    return [pb.CreditTotal(unit=unit, amount=str(amount)) for unit, amount in sorted(amounts.items())]
