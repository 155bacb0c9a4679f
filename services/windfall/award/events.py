from collections.abc import Sequence

from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.award.domain import Kind, Win
from windfall.award.record import record
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.runtime import App


async def record_wins(app: App, events: list[DrawFinished]) -> Sequence[object]:
    return await app.store.write_all(record, [_win(event) for event in events], assured=True)


def _win(event: DrawFinished) -> Win:
    kind = event.award.WhichOneof("terms")
    if kind is None:  # as it is for a kind from a newer release, whose dead letter can be replayed later
        raise InvalidArgument(field="award.terms", problem="is missing or of an unknown kind")
    return Win(
        user_id=event.user_id,
        draw_id=event.draw_id,
        activity_id=event.activity_id,
        campaign=event.campaign,
        draw_number=event.draw_number,
        prize_id=event.prize_id,
        award_id=event.award.id,
        kind=Kind(kind),
        title=event.award.title,
        terms=event.award.SerializeToString(),
        unit=event.unit,
        amount=event.amount,
        drawn_at=event.draw_time.ToMicroseconds(),
    )


SUBSCRIPTIONS = (Subscription(DrawFinished, record_wins),)
