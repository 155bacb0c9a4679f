"""Credit that other services owe. Each is a Grant under the key that its service would use in a call."""

from collections.abc import Sequence

from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed
from windfall.credit.domain import Purpose
from windfall.credit.grant import grant
from windfall.credit.posting import Transfer
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.runtime import App
from windfall.values import MAX_AMOUNT, origin_of


async def pay_grabs(app: App, events: list[PacketGrabbed]) -> Sequence[object]:
    owed = [(e.user_id, e.unit, e.amount, Purpose("grab", e.packet_id, e.campaign)) for e in events]
    return await _pay(app, "redpacket", owed)


async def pay_returns(app: App, events: list[PacketClosed]) -> Sequence[object]:
    owed = [
        (e.funder_id, e.unit, e.returned_amount, Purpose("packet_return", e.packet_id, e.campaign))
        for e in events
        if e.returned_amount
    ]
    return await _pay(app, "redpacket", owed)


async def pay_rebates(app: App, events: list[CreditRewarded]) -> Sequence[object]:
    owed = [(e.user_id, e.unit, e.amount, Purpose("rebate", e.reward_id, e.campaign)) for e in events]
    return await _pay(app, "rebate", owed)


async def pay_prizes(app: App, events: list[CreditAwarded]) -> Sequence[object]:
    owed = [(e.user_id, e.unit, e.amount, Purpose("prize", e.draw_id, e.campaign)) for e in events]
    return await _pay(app, "award", owed)


async def _pay(app: App, service: str, owed: list[tuple[str, str, int, Purpose]]) -> Sequence[object]:
    transfers = []
    for user_id, unit, amount, purpose in owed:
        if not (user_id and unit and purpose.source_id and 0 < amount <= MAX_AMOUNT):
            raise InvalidArgument(field="event", problem="lacks a user, a unit, a source or a sound amount")
        request_id = f"{purpose.source_kind}:{purpose.source_id}"
        transfers.append(Transfer.of(origin_of(service), request_id, user_id, unit, amount, purpose))
    return await app.store.write_all(grant, transfers, assured=True)


SUBSCRIPTIONS = (
    Subscription(PacketGrabbed, pay_grabs),
    Subscription(PacketClosed, pay_returns),
    Subscription(CreditRewarded, pay_rebates),
    Subscription(CreditAwarded, pay_prizes),
)
