"""The events that query consumes, and the record that each becomes in the index and the live feed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from google.protobuf.message import Message

from windfall.api.activity.v1.events_pb2 import (
    DrawFinished,
    ItemRedeemed,
    LotteryEntered,
    LotteryWon,
    OrderRefunded,
    SkuIssued,
)
from windfall.api.award.v1.award_pb2 import WIN_STATE_COMPENSATED, WIN_STATE_VOIDED
from windfall.api.award.v1.events_pb2 import AwardGranted, WinChanged
from windfall.api.rebate.v1.events_pb2 import AwardRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketGrabbed, PacketOpened
from windfall.events import Subscription
from windfall.query.domain.records import Record, RecordKind
from windfall.query.feed.feeds import Feeds
from windfall.query.index import index_of
from windfall.query.index.archive import without_archived
from windfall.query.index.removals import put_records
from windfall.runtime import App
from windfall.values import system_clock


def _draw_record(event: DrawFinished) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        RecordKind.DRAW,
        event.draw_time.ToMicroseconds(),
        campaign=event.campaign,
        activity_id=event.activity_id,
        prize_id=event.prize_id,
        award_id=event.award.id,
        title=event.award.title,
        is_win=not event.award.HasField("nothing"),
        is_blacklisted=event.blacklisted,
        cost=event.award.cost,
        cost_unit=event.award.cost_unit,
        unit=event.unit,
        amount=event.amount,
    )


def _exchange_record(event: SkuIssued) -> Record | None:
    if not event.price:
        return None
    return Record(
        event.user_id,
        event.order_id,
        RecordKind.EXCHANGE,
        event.order_time.ToMicroseconds(),
        campaign=event.campaign,
        activity_id=event.activity_id,
        sku_id=event.sku_id,
        unit=event.unit,
        amount=event.price,
        quantity=event.draws,
    )


def _refund_record(event: OrderRefunded) -> Record:
    return Record(
        event.user_id,
        f"{event.draw_id or event.order_id}-refund",
        RecordKind.REFUND,
        event.refund_time.ToMicroseconds(),
        campaign=event.campaign,
        activity_id=event.activity_id,
        sku_id=event.sku_id or event.item_id or event.lottery_id,
        unit=event.amounts[0].unit,
        amount=event.amounts[0].amount,
        quantity=event.count,
    )


def _redemption_record(event: ItemRedeemed) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        RecordKind.REDEMPTION,
        event.redeem_time.ToMicroseconds(),
        campaign=event.campaign,
        award_id=event.award.id,
        title=event.award.title,
        sku_id=event.item_id,
        unit=event.prices[0].unit,
        amount=event.prices[0].amount,
        quantity=1,
    )


def _entry_record(event: LotteryEntered) -> Record:
    return Record(
        event.user_id,
        event.order_id,
        RecordKind.ENTRY,
        event.enter_time.ToMicroseconds(),
        campaign=event.campaign,
        sku_id=event.lottery_id,
        unit=event.prices[0].unit if event.prices else "",
        amount=event.prices[0].amount if event.prices else 0,
        quantity=event.tickets,
    )


def _lottery_record(event: LotteryWon) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        RecordKind.LOTTERY,
        event.win_time.ToMicroseconds(),
        campaign=event.campaign,
        prize_id=event.tier_id,
        award_id=event.award.id,
        title=event.award.title,
        sku_id=event.lottery_id,
        unit=event.unit,
        amount=event.amount,
    )


def _grant_record(event: AwardGranted) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        RecordKind.GRANT,
        event.grant_time.ToMicroseconds(),
        campaign=event.campaign,
        award_id=event.award_id,
        title=event.title,
        unit=event.unit,
        amount=event.amount,
    )


def _reward_record(event: AwardRewarded) -> Record:
    return Record(
        event.user_id,
        event.draw_id,
        RecordKind.REWARD,
        event.reward_time.ToMicroseconds(),
        campaign=event.campaign,
        prize_id=event.rebate_id,
        award_id=event.award.id,
        title=event.award.title,
        unit=event.unit,
        amount=event.amount,
    )


_KINDS_BY_STATE = {WIN_STATE_COMPENSATED: RecordKind.COMPENSATION, WIN_STATE_VOIDED: RecordKind.VOID}


def _changed_win_record(event: WinChanged) -> Record | None:
    win = event.win
    if (kind := _KINDS_BY_STATE.get(win.state)) is None:
        return None
    return Record(
        win.user_id,
        f"{win.draw_id}-{kind}",
        kind,
        win.draw_time.ToMicroseconds(),
        campaign=win.campaign,
        activity_id=win.activity_id,
        prize_id=win.prize_id,
        award_id=win.award_id,
        title=win.title,
        unit=win.unit,
        amount=win.amount,
    )


def _send_record(event: PacketOpened) -> Record | None:
    if event.rain_id:
        return None
    return Record(
        event.sender_id,
        event.packet_id,
        RecordKind.SEND,
        event.open_time.ToMicroseconds(),
        campaign=event.campaign,
        title=event.greeting,
        packet_id=event.packet_id,
        sender_id=event.sender_id,
        unit=event.unit,
        amount=event.total,
        quantity=event.count,
    )


def _grab_record(event: PacketGrabbed) -> Record:
    return Record(
        event.user_id,
        f"{event.packet_id}-{event.position}",
        RecordKind.GRAB,
        event.grab_time.ToMicroseconds(),
        campaign=event.campaign,
        packet_id=event.rain_id or event.packet_id,
        sender_id=event.sender_id,
        unit=event.unit,
        amount=event.amount,
    )


_RECORD_MAKERS: dict[type[Message], Callable[[Any], Record | None]] = {
    DrawFinished: _draw_record,
    SkuIssued: _exchange_record,
    ItemRedeemed: _redemption_record,
    LotteryEntered: _entry_record,
    LotteryWon: _lottery_record,
    OrderRefunded: _refund_record,
    WinChanged: _changed_win_record,
    AwardGranted: _grant_record,
    AwardRewarded: _reward_record,
    PacketOpened: _send_record,
    PacketGrabbed: _grab_record,
}


def to_records(events: Iterable[Message]) -> list[Record]:
    now, records = system_clock(), (_RECORD_MAKERS[type(event)](event) for event in events)
    return [record._replace(indexed_at=now) for record in records if record]


async def index_events(app: App, events: list[Any]) -> Sequence[object]:
    await put_records(
        app.store, index_of(app), await without_archived(app.store, to_records(events), app.clock())
    )
    return ()


async def publish_wins(app: App, draws: list[DrawFinished]) -> Sequence[object]:
    wins: dict[str, list[Record]] = defaultdict(list)
    feeds = app.singleton(Feeds)
    for record in await feeds.without_removed([each for each in map(_draw_record, draws) if each.is_win]):
        wins[record.activity_id].append(record)
    for activity_id, activity_wins in wins.items():
        feeds.feed_of(activity_id).publish(activity_wins)
    return ()


# A packet's event is keyed by its funder, but its record is the sender's.
_USERS: dict[type[Message], Callable[[Any], str]] = {PacketOpened: lambda event: event.sender_id}

SUBSCRIPTIONS = tuple(Subscription(event, index_events, user=_USERS.get(event)) for event in _RECORD_MAKERS)
BROADCASTS = (Subscription(DrawFinished, publish_wins),)
