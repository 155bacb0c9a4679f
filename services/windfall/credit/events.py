"""Credit that other services owe. Each is a Grant under the key that its service would use in a call."""

from collections.abc import Sequence
from typing import NamedTuple

from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed
from windfall.credit.domain import Purpose
from windfall.credit.grant import grant
from windfall.credit.posting import Transfer
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.values import MAX_AMOUNT, origin_of


class Owed(NamedTuple):
    account: str
    unit: str
    amount: int
    campaign: str
    cause_id: str
    shown_id: str = ""  # a rain's parts are paid one by one, and shown under the rain's id


async def pay_grabs(app: App, events: list[PacketGrabbed]) -> Sequence[object]:
    owed = [Owed(e.user_id, e.unit, e.amount, e.campaign, e.packet_id, e.rain_id) for e in events]
    return await _pay(app, "redpacket", "grab", owed)


async def pay_returns(app: App, events: list[PacketClosed]) -> Sequence[object]:
    owed = [
        Owed(_funder(e), e.unit, e.returned_amount, e.campaign, e.packet_id, e.rain_id)
        for e in events
        if e.returned_amount
    ]
    return await _pay(app, "redpacket", "packet_return", owed)


async def pay_rebates(app: App, events: list[CreditRewarded]) -> Sequence[object]:
    owed = [Owed(e.user_id, e.unit, e.amount, e.campaign, e.reward_id) for e in events]
    return await _pay(app, "rebate", "rebate", owed)


async def pay_prizes(app: App, events: list[CreditAwarded]) -> Sequence[object]:
    owed = [Owed(e.user_id, e.unit, e.amount, e.campaign, e.draw_id) for e in events]
    return await _pay(app, "award", "prize", owed)


def _funder(event: PacketClosed) -> str:
    return Fields(event).account("funder_id", "funder_company_id")


async def _pay(app: App, service: str, kind: str, owed: list[Owed]) -> Sequence[object]:
    origin, transfers = origin_of(service), []
    for account, unit, amount, campaign, cause_id, shown_id in owed:
        if not (account and unit and cause_id and 0 < amount <= MAX_AMOUNT):
            raise InvalidArgument(field="event", problem="lacks a user, a unit, a source or a sound amount")
        purpose = Purpose(kind, shown_id or cause_id, campaign)
        transfers.append(Transfer.of(origin, f"{kind}:{cause_id}", account, unit, amount, purpose))
    return await app.store.write_all(grant, transfers, assured=True)


SUBSCRIPTIONS = (
    Subscription(PacketGrabbed, pay_grabs),
    Subscription(PacketClosed, pay_returns),
    Subscription(CreditRewarded, pay_rebates),
    Subscription(CreditAwarded, pay_prizes),
)
