"""The sagas that fund and close a rain. Requests and recovery workers may repeat any step, even at once."""

import asyncio

from windfall.concurrency import shielded
from windfall.errors import Unavailable, unwrap
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import Packet
from windfall.redpacket.domain.rain import Funding, FundingStage, split_into_parts
from windfall.redpacket.grabs.gate import GrabGate
from windfall.redpacket.packets.close import CloseCommand, close_packets
from windfall.redpacket.packets.funding import PaymentRefused, charge_funder, open_packet, split_into_pages
from windfall.redpacket.rains.lookup import RainWithFunding
from windfall.redpacket.tables import fundings, packets, rains
from windfall.runtime import App
from windfall.store import Operator, Tx, log_action, metric_label


async def close_rain(app: App, rain: RainWithFunding, operator: Operator) -> None:
    if rain.funding.stage == FundingStage.FUNDED:
        rain = rain._replace(funding=await _set_stage(app, rain.funding, FundingStage.CLOSING, operator))
    await shielded(advance_rain(app, rain))


async def advance_rain(app: App, rain: RainWithFunding) -> Funding:
    """Runs the remaining steps of the funding or the closing, if either is under way."""
    whole, funding = rain.whole, rain.funding
    if funding.stage == FundingStage.CLOSING:
        outcomes = await app.store.write_all(
            close_packets,
            list(map(CloseCommand, funding.part_ids)),
            slot=lambda each: slot_of_packet(each.packet_id),
            critical=True,
        )
        for outcome in outcomes:
            unwrap(outcome)
        return await _set_stage(app, funding, FundingStage.CLOSED)
    if funding.stage != FundingStage.RECORDED:
        return funding
    payment = await charge_funder(app, whole, funding.id)
    if isinstance(payment, PaymentRefused):
        return await _set_stage(app, funding._replace(refused_balance=payment.balance), FundingStage.REFUSED)
    for part in split_into_parts(whole._replace(expiring=payment.expiring), funding):
        await _open_part(app, part)
    return await _set_stage(app, funding, FundingStage.FUNDED)


async def _open_part(app: App, part: Packet) -> None:
    shard = app.store.at(slot_of_packet(part.id))
    # Splitting one part at a time bounds the memory, and saves the recovery worker from repeating the work.
    async with app.singleton(_split_lock):
        if await shard.get(packets, (part.id,)) is None:
            part = await shard.write(_record_parts, (part, await split_into_pages(app, part)), critical=True)
            await app.singleton(GrabGate).fill(part)


def _split_lock(app: App) -> asyncio.Lock:
    return asyncio.Lock()


@metric_label("open")
def _record_parts(tx: Tx, parts: list[tuple[Packet, list[bytes]]]) -> list[Packet]:
    return [
        tx.get(packets, (part.id,)) or tx.add(packets, open_packet(tx, part, pages, part.opened_at))
        for part, pages in parts
    ]


async def _set_stage(
    app: App, expected: Funding, stage: FundingStage, closed_by: Operator | None = None
) -> Funding:
    stored = await app.store.catalog.write(_record_stages, (expected, stage, closed_by), critical=True)
    if stored.id != expected.id:
        raise Unavailable("the rain was put again meanwhile; send the same request again")
    return stored


@metric_label("advance")
def _record_stages(tx: Tx, changes: list[tuple[Funding, FundingStage, Operator | None]]) -> list[Funding]:
    """Sets each stage only if the funding is still as expected. Returns the fundings as they now are."""
    tx.lock(rains.table, [(expected.rain_id,) for expected, _, _ in changes])

    def record_stage(expected: Funding, stage: FundingStage, closed_by: Operator | None) -> Funding:
        stored = tx.one(fundings, (expected.rain_id,))
        if (stored.id, stored.stage) != (expected.id, expected.stage):
            return stored
        if closed_by:
            campaign = tx.one(rains.table, (stored.rain_id,)).campaign
            before, after = {"state": "funded"}, {"state": "closed"}
            log_action(
                tx, closed_by, "close rain", stored.rain_id, campaign=campaign, before=before, after=after
            )
        return tx.put(
            fundings,
            expected._replace(stage=stage, tried_at=tx.now if stage == FundingStage.CLOSING else None),
        )

    return [record_stage(*change) for change in changes]
