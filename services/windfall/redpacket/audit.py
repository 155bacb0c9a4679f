"""The audit's checks of packets, grabs and rains, against each other and against credit's ledger."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import LEDGER, freeze_facts
from windfall.redpacket.domain.free_shares import FreeShares
from windfall.redpacket.domain.packet import FUNDED, Grab, Packet, PacketState
from windfall.redpacket.domain.pages import SharePage, shares_on
from windfall.redpacket.domain.rain import FundingStage
from windfall.redpacket.rains.lookup import rain_as_packet
from windfall.redpacket.tables import frozen_users, fundings, grabs, packets, rains, send_records, share_pages
from windfall.store import Key, Table, View
from windfall.store.table import R

FUNDS = Check("packet-funds", "what funded a packet = grabbed + returned + remaining")
SHARES = Check("packet-shares", "a packet's shares are each at least 1, and sum to its total")
ONE_SHARE = Check("one-share", "a user has at most one share of a packet, and a won share is not free")
SUMMARIES = Check("packet-summaries", "a packet's counters and its luckiest agree with its grabs")
RECEIPTS = Check("packet-receipts", "every packet was made by one request")

RAINS = Check("rains", "a rain's parts hold its total and its shares", spans_databases=True)
ONE_PER_RAIN = Check("one-per-rain", "a user has at most one share of a rain")


class _PacketInfo(NamedTuple):
    """What the audit of a row needs from its packet. `unit` and `rain_id` are None if that is missing."""

    unit: str | None
    rain_id: str | None
    free: FreeShares


def audit(view: View) -> Iterator[Fact]:
    yield from freeze_facts(view, frozen_users)
    if view.is_catalog:
        yield from _rain_facts(view)
        return
    for packet in view.scan(packets):
        yield from _packet_facts(packet)
        # This replaces the facts that a checkpoint holds of its pages, even if those are gone.
        yield SHARES.finds((packet.id, "count"), _pages_of(packet.id), 0)
    for record in view.scan(send_records):
        yield RECEIPTS.finds((record.packet_id,), row_name(send_records, record))
    for info, pages in _by_packet(view, share_pages):
        for page in pages:
            yield from _page_facts(page, info.free)
    for info, own in _by_packet(view, grabs):
        yield from _grab_facts(own, *info)
    yield from _repeat_winners(view)


def _rain_facts(view: View) -> Iterator[Fact]:
    for funding in view.select(fundings, fundings.c.stage != FundingStage.REFUSED.value):
        whole = rain_as_packet(rains.read(view.one(rains.table, (funding.rain_id,))).message, funding)
        row, under_way = row_name(fundings, funding), funding.stage == FundingStage.RECORDED
        yield (LEDGER.allows if under_way else LEDGER.expects)(_payment(whole), row)
        for what, amount in (("total", whole.total), ("shares", whole.shares)):
            yield (RAINS.allows if under_way else RAINS.expects)((whole.id, what), row, amount)


def _payment(packet: Packet) -> Key:
    return packet.funder_id, "packet", packet.id, packet.unit, -packet.total


def _packet_facts(packet: Packet) -> Iterator[Fact]:
    row, key = row_name(packets, packet), (packet.id,)
    if packet.rain_id:
        yield RAINS.finds((packet.rain_id, "total"), row, packet.total)
        yield RAINS.finds((packet.rain_id, "shares"), row, packet.shares)
    else:
        yield RECEIPTS.expects(key, row)
        if packet.state != PacketState.REFUSED:
            yield (LEDGER.expects if packet.state in FUNDED else LEDGER.allows)(_payment(packet), row)
    if packet.state not in FUNDED:
        return
    yield FUNDS.expects(key, row, packet.total)
    pages = SHARES.allows if packet.sheds_pages else SHARES.expects  # release 0.1.0 kept them all
    yield pages((packet.id, "sum"), row, packet.total)
    yield pages((packet.id, "count"), row, packet.shares)
    yield SUMMARIES.expects((packet.id, "sum"), row, packet.grabbed_amount)
    yield SUMMARIES.expects((packet.id, "count"), row, packet.grabbed_count)
    if packet.grabbed_count:
        luckiest = packet.luckiest_user_id, packet.luckiest_amount, packet.luckiest_position
        yield SUMMARIES.expects((packet.id, "luckiest", *luckiest), row)
    if returned := packet.returned_amount:
        yield FUNDS.finds(key, row, returned)
        yield LEDGER.expects_eventually(
            (packet.funder_id, "packet_return", packet.public_id, packet.unit, returned),
            row,
            packet.closed_at,
        )


def _pages_of(packet_id: str) -> str:
    return f"{share_pages.name}({packet_id!r}, *)"


def _page_facts(page: SharePage, free: FreeShares) -> Iterator[Fact]:
    row, amounts = _pages_of(page.packet_id), shares_on(page.number, page.amounts)
    yield SHARES.finds((page.packet_id, "sum"), row, sum(amounts.values()))
    yield SHARES.finds((page.packet_id, "count"), row, len(amounts))
    if any(amount < 1 for amount in amounts.values()):
        yield SHARES.broken(row_name(share_pages, page), "has a share of less than 1")
    if free:
        yield FUNDS.finds((page.packet_id,), row, sum(amounts[share] for share in amounts if share in free))


def _grab_facts(own: list[Grab], unit: str | None, rain_id: str | None, free: FreeShares) -> Iterator[Fact]:
    for grab in own:
        row = row_name(grabs, grab)
        yield LEDGER.expects_eventually(
            (grab.user_id, "grab", rain_id or grab.packet_id, unit, grab.amount), row, grab.grabbed_at
        )
        if rain_id:
            yield ONE_PER_RAIN.finds_unique((rain_id, grab.user_id), row)
        if grab.share in free:
            yield ONE_SHARE.broken(row, "has a share that can be won again")

    best = min(own, key=lambda grab: (-grab.amount, grab.position))
    packet_id, total = best.packet_id, sum(grab.amount for grab in own)
    rows = f"{grabs.name}({packet_id!r}, *)"
    yield FUNDS.finds((packet_id,), rows, total)
    yield SUMMARIES.finds((packet_id, "sum"), rows, total)
    yield SUMMARIES.finds((packet_id, "count"), rows, len(own))
    yield SUMMARIES.finds((packet_id, "luckiest", best.user_id, best.amount, best.position), rows)


def _by_packet(view: View, table: Table[R]) -> Iterator[tuple[_PacketInfo, list[R]]]:
    for part, owners in zip(view.parts(table), view.parts(packets), strict=True):
        free = sa.case((owners.c.state == PacketState.OPENED.value, owners.c.free))
        query = (
            sa.select(owners.c.unit, owners.c.rain_id, free, part)
            .outerjoin_from(part, owners, part.c.packet_id == owners.c.id)
            .order_by(part.c.packet_id)
        )
        for (unit, rain_id, packed, _), own in groupby(view.stream(query), lambda row: row[:4]):
            yield (
                _PacketInfo(unit, rain_id, FreeShares(packed or b"")),
                [table.to_row(row[3:]) for row in own],
            )


def _repeat_winners(view: View) -> Iterator[Fact]:
    """The primary key prevents a second win within one table, but not across the parts of a split table."""
    if not (parts := view.parts(grabs)):  # an excerpt of other tables
        return
    every = sa.union_all(*(sa.select(p.c.packet_id, p.c.user_id) for p in parts)).subquery()
    repeats = sa.select(every).group_by(*every.c).having(sa.func.count() > 1)
    for packet_id, user_id in view.connection.execute(repeats).all():
        yield ONE_SHARE.broken(f"{grabs.name}({packet_id!r}, {user_id!r})", "is there more than once")
