"""The rains among what a funder has sent. The index has no record of one, as each part has its own event."""

from collections.abc import Sequence
from typing import Any

from windfall.api.redpacket.v1.redpacket_pb2 import FundedRain
from windfall.query.domain.records import Record, RecordKind
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.values import user_and_company


async def find_rain_records(app: App, funder: str, after: Sequence[Any], limit: int) -> list[Record]:
    """Like a search of the index: the newest first, starting after a position."""
    user_id, company_id = user_and_company(funder)
    moment, id = after or (None, "")
    reply = await app.peers.redpacket.find_funded_rains(
        funder_id=user_id,
        funder_company_id=company_id,
        limit=limit,
        before_time=timestamp(moment),
        before_id=id,
    )
    return list(map(_rain_record, reply.rains))


def _rain_record(funded: FundedRain) -> Record:
    rain = funded.rain
    return Record(
        rain.funder_id,
        rain.id,
        RecordKind.SEND,
        funded.create_time.ToMicroseconds(),
        campaign=rain.campaign,
        title=rain.title or rain.greeting,
        packet_id=rain.id,
        sender_id=rain.sender_id,
        unit=rain.unit,
        amount=rain.total,
        quantity=rain.count,
    )
