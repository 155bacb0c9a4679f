"""From a Rain message to the packet that it stands for."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound
from windfall.redpacket.domain.ids import could_be_packet_id
from windfall.redpacket.domain.packet import Packet
from windfall.redpacket.domain.rain import MAX_RAIN_SHARES, Funding
from windfall.redpacket.messages import SPLITS
from windfall.redpacket.requests import cut_of
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Fields
from windfall.runtime import App


class Rain(NamedTuple):
    whole: Packet
    funding: Funding


def normalise(given: Fields, units: Collection[str]) -> None:
    if could_be_packet_id(given.id("id")):
        raise given.invalid("id", "is shaped like a packet's id")
    given.optional_id("campaign")
    given.display()
    given.text("greeting")
    funder = given.account("funder_id", "funder_company_id")
    rain: pb.Rain = given.message
    rain.sender_id = given.optional_id("sender_id", funder.strip())
    rain.unit = given.unit(units)
    terms = cut_of(given)
    terms.check("rain.", MAX_RAIN_SHARES)
    rain.split, rain.min_share = SPLITS[terms.split], terms.least


def as_packet(rain: pb.Rain, funding: Funding) -> Packet:
    stored = Fields(rain)
    return Packet(
        rain.id,
        rain.sender_id,
        stored.account("funder_id", "funder_company_id"),
        rain.unit,
        **cut_of(stored)._asdict(),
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


async def find_rain(app: App, rain_id: str) -> Rain:
    # The funding is read first: once it is funded, the terms can no longer change.
    funding = await app.store.catalog.get(fundings, (rain_id,))
    if funding is None or not funding.is_funded:
        raise NotFound(kind="packet", id=rain_id)
    return Rain(as_packet((await rains.get(app.store, rain_id)).message, funding), funding)
