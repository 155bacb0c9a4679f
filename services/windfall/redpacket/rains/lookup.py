"""Reads a rain's definition and funding, and presents the whole rain as one packet."""

from typing import NamedTuple

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound
from windfall.redpacket.domain.packet import Packet
from windfall.redpacket.domain.rain import Funding
from windfall.redpacket.packets.messages import parse_split_spec
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import View


class RainWithFunding(NamedTuple):
    whole: Packet
    funding: Funding
    audience: tuple[str, ...]  # the segments that it is limited to


def with_funding(rain: pb.Rain, funding: Funding) -> RainWithFunding:
    return RainWithFunding(rain_as_packet(rain, funding), funding, tuple(rain.segments))


def rain_as_packet(rain: pb.Rain, funding: Funding) -> Packet:
    stored = Fields(rain)
    spec = parse_split_spec(stored)
    return Packet(
        rain.id,
        rain.sender_id,
        stored.account("funder_id", "funder_company_id"),
        rain.unit,
        total=spec.total,
        shares=spec.shares,
        split=spec.split,
        least=spec.min_share,
        most=spec.max_share,
        greeting=rain.greeting,
        campaign=rain.campaign,
        ttl_micros=funding.expires_at - funding.opens_at,
        scope_id="",
        recipients=0,
        rain_id=rain.id,
        created_at=funding.created_at,
        tried_at=None,
        opened_at=funding.opens_at,
    )


def read_rain(view: View, rain_id: str) -> RainWithFunding:
    funding, definition = view.one(fundings, (rain_id,)), rains.read(view.one(rains.table, (rain_id,)))
    return with_funding(definition.message, funding)


async def find_rain(app: App, rain_id: str) -> RainWithFunding:
    # The funding is read first: once the rain is funded, its definition can no longer change.
    funding = await app.store.catalog.get(fundings, (rain_id,))
    if funding is None or not funding.is_funded:
        raise NotFound(kind="packet", id=rain_id)
    return with_funding((await rains.get(app.store, rain_id)).message, funding)
