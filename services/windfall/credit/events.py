"""The events that credit consumes: grabs, returned packets, rebates and prizes, which it must pay.

Each becomes a Grant with the idempotency key that its service would use in a call, so it is paid once.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from google.protobuf.message import Message

from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed
from windfall.audit.shared import LEDGER
from windfall.credit.domain.ledger import Purpose
from windfall.credit.ledger.posting import TransferCommand, grant_credit
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import Key
from windfall.values import MAX_AMOUNT, origin_of

M = TypeVar("M", bound=Message)


class Payout(NamedTuple):
    """The credit that one event pays."""

    account: str
    unit: str
    amount: int
    campaign: str
    cause_id: str  # the packet, reward or draw, from which the request id is made
    shown_id: str = ""  # a rain's parts are paid one by one, but their entries show the rain's id


def _grab_payout(event: PacketGrabbed) -> Payout:
    return Payout(event.user_id, event.unit, event.amount, event.campaign, event.packet_id, event.rain_id)


def _return_payout(event: PacketClosed) -> Payout | None:
    if not event.returned_amount:
        return None
    funder = Fields(event).account("funder_id", "funder_company_id")
    return Payout(funder, event.unit, event.returned_amount, event.campaign, event.packet_id, event.rain_id)


def _rebate_payout(event: CreditRewarded) -> Payout:
    return Payout(event.user_id, event.unit, event.amount, event.campaign, event.reward_id)


def _prize_payout(event: CreditAwarded) -> Payout:
    return Payout(event.user_id, event.unit, event.amount, event.campaign, event.draw_id)


def _subscribe(
    event_type: type[M], service: str, kind: str, payout_of: Callable[[M], Payout | None]
) -> Subscription[App, M]:
    async def pay(app: App, events: list[M]) -> Sequence[object]:
        commands = [_grant_command(origin_of(service), kind, each) for each in map(payout_of, events) if each]
        return await app.store.write_all(grant_credit, commands, critical=True)

    def effect(event: M) -> tuple[str, Key]:
        """The audit check and the key of the entry that this event should leave."""
        if (payout := payout_of(event)) is None:
            return LEDGER.name, ()
        source_id = payout.shown_id or payout.cause_id
        return LEDGER.name, (payout.account, kind, source_id, payout.unit, payout.amount)

    return Subscription(event_type, pay, effect)


def _grant_command(origin: str, kind: str, payout: Payout) -> TransferCommand:
    account, unit, amount, campaign, cause_id, shown_id = payout
    if not (account and unit and cause_id and 0 < amount <= MAX_AMOUNT):
        raise InvalidArgument(field="event", problem="lacks a user, a unit, a source or a sound amount")
    purpose = Purpose(kind, shown_id or cause_id, campaign)
    return TransferCommand.of(origin, f"{kind}:{cause_id}", account, unit, amount, purpose)


SUBSCRIPTIONS = (
    _subscribe(PacketGrabbed, "redpacket", "grab", _grab_payout),
    _subscribe(PacketClosed, "redpacket", "packet_return", _return_payout),
    _subscribe(CreditRewarded, "rebate", "rebate", _rebate_payout),
    _subscribe(CreditAwarded, "award", "prize", _prize_payout),
)
