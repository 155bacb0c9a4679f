"""Credit that other services owe. Each is a Grant under the key that its service would use in a call."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from google.protobuf.message import Message

from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed
from windfall.audit.shared import LEDGER
from windfall.credit.domain import Purpose
from windfall.credit.grant import grant
from windfall.credit.posting import Transfer
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import Key
from windfall.values import MAX_AMOUNT, origin_of

M = TypeVar("M", bound=Message)


class Owed(NamedTuple):
    account: str
    unit: str
    amount: int
    campaign: str
    cause_id: str
    shown_id: str = ""  # a rain's parts are paid one by one, and shown under the rain's id


def _grab(event: PacketGrabbed) -> Owed:
    return Owed(event.user_id, event.unit, event.amount, event.campaign, event.packet_id, event.rain_id)


def _return(event: PacketClosed) -> Owed | None:
    if not event.returned_amount:
        return None
    funder = Fields(event).account("funder_id", "funder_company_id")
    return Owed(funder, event.unit, event.returned_amount, event.campaign, event.packet_id, event.rain_id)


def _rebate(event: CreditRewarded) -> Owed:
    return Owed(event.user_id, event.unit, event.amount, event.campaign, event.reward_id)


def _prize(event: CreditAwarded) -> Owed:
    return Owed(event.user_id, event.unit, event.amount, event.campaign, event.draw_id)


def _paying(
    event: type[M], service: str, kind: str, owed: Callable[[M], Owed | None]
) -> Subscription[App, M]:
    async def pay(app: App, events: list[M]) -> Sequence[object]:
        transfers = [_transfer(origin_of(service), kind, each) for each in map(owed, events) if each]
        return await app.store.write_all(grant, transfers, critical=True)

    def effect(one: M) -> tuple[str, Key]:
        if (due := owed(one)) is None:
            return LEDGER.name, ()
        return LEDGER.name, (due.account, kind, due.shown_id or due.cause_id, due.unit, due.amount)

    return Subscription(event, pay, effect)


def _transfer(origin: str, kind: str, owed: Owed) -> Transfer:
    account, unit, amount, campaign, cause_id, shown_id = owed
    if not (account and unit and cause_id and 0 < amount <= MAX_AMOUNT):
        raise InvalidArgument(field="event", problem="lacks a user, a unit, a source or a sound amount")
    purpose = Purpose(kind, shown_id or cause_id, campaign)
    return Transfer.of(origin, f"{kind}:{cause_id}", account, unit, amount, purpose)


SUBSCRIPTIONS = (
    _paying(PacketGrabbed, "redpacket", "grab", _grab),
    _paying(PacketClosed, "redpacket", "packet_return", _return),
    _paying(CreditRewarded, "rebate", "rebate", _rebate),
    _paying(CreditAwarded, "award", "prize", _prize),
)
