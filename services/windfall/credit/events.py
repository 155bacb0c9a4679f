"""The events that credit consumes: grabs, returned packets, rebates and prizes, which it must pay.

Each becomes a Grant with the idempotency key that its service would use in a call, so it is paid once.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import Message

from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed
from windfall.audit.shared import LEDGER
from windfall.credit.domain.ledger import Purpose
from windfall.credit.ledger.posting import TransferCommand, grant_credit
from windfall.credit.units.rules import current_rules
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.rpc.expiry import parse_expiring
from windfall.runtime import App
from windfall.store import Key
from windfall.values import MAX_AMOUNT, Micros, origin_of
from windfall.values.expiry import Expiring, total_of


class Payout(NamedTuple):
    """The credit that one event pays."""

    account: str
    unit: str
    amount: int
    campaign: str
    cause_id: str  # the packet, reward or draw, from which the request id is made
    shown_id: str = ""  # a rain's parts are paid one by one, but their entries show the rain's id
    spend_request_id: str = ""  # the Spend that funded the packet, if this account may have made it
    expires_at: Micros | None = None  # by the terms of a prize or a rebate
    expiring: Sequence[Expiring] = ()  # the times of the credit that paid for a packet
    is_passed_on: bool = False  # so it gets no time that it did not have
    funding_offset: int = 0


def _grab_payout(event: PacketGrabbed) -> Payout:
    # The events of release 0.1.0 name only the sender. The ledger decides whether the winner really paid.
    spend = _funding_request_id(event) if event.user_id in (event.funder_id, event.sender_id) else ""
    return Payout(
        event.user_id,
        event.unit,
        event.amount,
        event.campaign,
        event.packet_id,
        shown_id=event.rain_id,
        spend_request_id=spend,
        expiring=parse_expiring(event.expiring),
        is_passed_on=bool(event.funder_id),
        funding_offset=event.funding_offset,
    )


def _return_payout(event: PacketClosed) -> Payout | None:
    if not event.returned_amount:
        return None
    return Payout(
        Fields(event).account("funder_id", "funder_company_id"),
        event.unit,
        event.returned_amount,
        event.campaign,
        event.packet_id,
        shown_id=event.rain_id,
        spend_request_id=_funding_request_id(event),
        expiring=parse_expiring(event.expiring),
        is_passed_on=True,
        funding_offset=event.funding_offset,
    )


def _funding_request_id(event: PacketGrabbed | PacketClosed) -> str:
    """A rain is paid for once, under the funding id that each part's id holds: SLOT-FUNDING-NUMBER."""
    funding_id = event.packet_id.partition("-")[2].partition("-")[0] if event.rain_id else event.packet_id
    return f"packet:{funding_id}"


def _rebate_payout(event: CreditRewarded) -> Payout:
    return Payout(
        event.user_id, event.unit, event.amount, event.campaign, event.reward_id, expires_at=_expiry_of(event)
    )


def _prize_payout(event: CreditAwarded) -> Payout:
    return Payout(
        event.user_id, event.unit, event.amount, event.campaign, event.draw_id, expires_at=_expiry_of(event)
    )


def _expiry_of(event: CreditRewarded | CreditAwarded) -> Micros | None:
    return event.expire_time.ToMicroseconds() if event.HasField("expire_time") else None


# For each event: the service in whose name it is paid, the kind of its entry's source, and what it pays.
_PAYOUTS: dict[type[Message], tuple[str, str, Callable[[Any], Payout | None]]] = {
    PacketGrabbed: ("redpacket", "grab", _grab_payout),
    PacketClosed: ("redpacket", "packet_return", _return_payout),
    CreditRewarded: ("rebate", "rebate", _rebate_payout),
    CreditAwarded: ("award", "prize", _prize_payout),
}


async def pay(app: App, events: list[Message]) -> Sequence[object]:
    commands = [command for command in map(grant_for, events) if command]
    if rules := await current_rules(app):
        commands = [command._replace(rules=rules) for command in commands]
    return await app.store.write_all(grant_credit, commands, critical=True)


def grant_for(event: Message) -> TransferCommand | None:
    """None for an event that pays nothing."""
    service, kind, payout_of = _PAYOUTS[type(event)]
    payout = payout_of(event)
    return _grant_command(origin_of(service), kind, payout) if payout else None


def _expected_entry(event: Message) -> tuple[str, Key]:
    """The audit check and the key of the entry that this event should leave."""
    _, kind, payout_of = _PAYOUTS[type(event)]
    if (payout := payout_of(event)) is None:
        return LEDGER.name, ()
    source_id = payout.shown_id or payout.cause_id
    return LEDGER.name, (payout.account, kind, source_id, payout.unit, payout.amount)


def _grant_command(origin: str, kind: str, payout: Payout) -> TransferCommand:
    account, unit, amount = payout.account, payout.unit, payout.amount
    cause_id, expiring = payout.cause_id, payout.expiring
    if not (account and unit and cause_id and 0 < amount <= MAX_AMOUNT):
        raise InvalidArgument(field="event", problem="lacks a user, a unit, a source or a sound amount")
    if expiring and (total_of(expiring) > amount or min(each.amount for each in expiring) < 1):
        raise InvalidArgument(field="event", problem="has expiring parts that its amount can't hold")
    purpose = Purpose(kind, payout.shown_id or cause_id, payout.campaign)
    command = TransferCommand.of(
        origin, f"{kind}:{cause_id}", account, unit, amount, purpose, payout.expires_at
    )
    if payout.spend_request_id or expiring or payout.is_passed_on:
        return command._replace(
            spend_request_id=payout.spend_request_id,
            expiring=expiring,
            is_passed_on=payout.is_passed_on,
            funding_offset=payout.funding_offset,
        )
    return command


SUBSCRIPTIONS = tuple(Subscription(event, pay, _expected_entry) for event in _PAYOUTS)
