"""The events that award consumes: each one becomes a win."""

from collections.abc import Sequence
from typing import TypeAlias

from windfall.api.activity.v1.events_pb2 import DrawFinished, ItemRedeemed, LotteryWon
from windfall.api.rebate.v1.events_pb2 import AwardRewarded
from windfall.audit.shared import WINS
from windfall.award.delivery.registry import KINDS, deliver_pending
from windfall.award.domain.wins import Win
from windfall.award.wins.packed import is_archived_draw
from windfall.award.wins.record import RecordWinCommand, new_win, record_wins
from windfall.events import Subscription
from windfall.runtime import App
from windfall.store import Key

WinEvent: TypeAlias = DrawFinished | ItemRedeemed | AwardRewarded | LotteryWon


async def handle_new_wins(app: App, events: Sequence[WinEvent]) -> Sequence[object]:
    commands = [RecordWinCommand(win, KINDS[win.kind]) for win in map(_parse_win, events)]
    outcomes = await app.store.write_all(record_wins, commands, critical=True)
    await deliver_pending(app, [win for win in outcomes if isinstance(win, Win)])
    return outcomes


def _parse_win(event: WinEvent) -> Win:
    owed = event.user_id, event.draw_id, event.award, event.campaign, event.unit, event.amount
    if isinstance(event, AwardRewarded):
        return new_win(*owed, event.reward_time.ToMicroseconds(), prize_id=event.rebate_id)
    if isinstance(event, LotteryWon):
        return new_win(*owed, event.win_time.ToMicroseconds(), prize_id=event.lottery_id)
    if isinstance(event, ItemRedeemed):
        return new_win(*owed, event.redeem_time.ToMicroseconds(), prize_id=event.item_id)
    drawn_at, place = event.draw_time.ToMicroseconds(), (event.activity_id, event.draw_number, event.prize_id)
    return new_win(*owed, drawn_at, *place)


def _expected_win(event: WinEvent) -> tuple[str, Key]:
    return WINS.name, (event.user_id, event.draw_id, event.award.id, event.amount)


async def _is_archived(app: App, event: DrawFinished) -> bool:
    return await app.store.of(event.user_id).read(lambda view: is_archived_draw(view, event))


SUBSCRIPTIONS = (
    Subscription(DrawFinished, handle_new_wins, _expected_win, is_archived=_is_archived),
    Subscription(ItemRedeemed, handle_new_wins, _expected_win),
    Subscription(AwardRewarded, handle_new_wins, _expected_win),
    Subscription(LotteryWon, handle_new_wins, _expected_win),
)
