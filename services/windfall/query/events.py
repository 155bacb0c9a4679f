"""The record that each event makes, if it makes one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from google.protobuf.message import Message

from windfall.api.activity.v1.events_pb2 import DrawFinished, SkuIssued
from windfall.api.award.v1.award_pb2 import WIN_STATE_COMPENSATED
from windfall.api.award.v1.events_pb2 import WinChanged
from windfall.api.redpacket.v1.events_pb2 import PacketGrabbed, PacketOpened
from windfall.events import Subscription
from windfall.query.domain.records import Kind, Record
from windfall.query.index import index_of
from windfall.runtime import App
from windfall.values import system_clock


def of_draw(event: DrawFinished) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        Kind.DRAW,
        event.draw_time.ToMicroseconds(),
        campaign=event.campaign,
        activity_id=event.activity_id,
        prize_id=event.prize_id,
        award_id=event.award.id,
        title=event.award.title,
        is_win=not event.award.HasField("nothing"),
        unit=event.unit,
        amount=event.amount,
    )


def of_exchange(event: SkuIssued) -> Record | None:
    if not event.price:
        return None
    return Record(
        event.user_id,
        event.order_id,
        Kind.EXCHANGE,
        event.order_time.ToMicroseconds(),
        campaign=event.campaign,
        activity_id=event.activity_id,
        sku_id=event.sku_id,
        unit=event.unit,
        amount=event.price,
        quantity=event.draws,
    )


def of_compensation(event: WinChanged) -> Record | None:
    win = event.win
    if win.state != WIN_STATE_COMPENSATED:
        return None
    return Record(
        win.user_id,
        f"{win.draw_id}-compensation",
        Kind.COMPENSATION,
        win.draw_time.ToMicroseconds(),
        campaign=win.campaign,
        activity_id=win.activity_id,
        prize_id=win.prize_id,
        award_id=win.award_id,
        title=win.title,
        unit=win.unit,
        amount=win.amount,
    )


def of_send(event: PacketOpened) -> Record | None:
    if event.rain_id:
        return None
    return Record(
        event.sender_id,
        event.packet_id,
        Kind.SEND,
        event.open_time.ToMicroseconds(),
        campaign=event.campaign,
        title=event.greeting,
        packet_id=event.packet_id,
        sender_id=event.sender_id,
        unit=event.unit,
        amount=event.total,
        quantity=event.count,
    )


def of_grab(event: PacketGrabbed) -> Record:
    return Record(
        event.user_id,
        f"{event.packet_id}-{event.position}",
        Kind.GRAB,
        event.grab_time.ToMicroseconds(),
        campaign=event.campaign,
        packet_id=event.rain_id or event.packet_id,
        sender_id=event.sender_id,
        unit=event.unit,
        amount=event.amount,
    )


_READERS: dict[type[Message], Callable[[Any], Record | None]] = {
    DrawFinished: of_draw,
    SkuIssued: of_exchange,
    WinChanged: of_compensation,
    PacketOpened: of_send,
    PacketGrabbed: of_grab,
}


def records_of(events: Iterable[Message]) -> list[Record]:
    now, records = system_clock(), (_READERS[type(event)](event) for event in events)
    return [record._replace(indexed_at=now) for record in records if record]


async def index_events(app: App, events: list[Any]) -> Sequence[object]:
    await index_of(app).put(records_of(events))
    return ()


SUBSCRIPTIONS = tuple(Subscription(event, index_events) for event in _READERS)
