from collections.abc import Sequence

from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.audit.shared import WINS
from windfall.award.domain.wins import Kind, State, Win
from windfall.award.give_codes import give_codes
from windfall.award.record import record
from windfall.errors import InvalidArgument
from windfall.events import Subscription
from windfall.runtime import App
from windfall.store import Key


async def record_wins(app: App, events: list[DrawFinished]) -> Sequence[object]:
    recorded = await app.store.write_all(record, [_win(event) for event in events], critical=True)
    if owed := [
        w for w in recorded if isinstance(w, Win) and (w.kind, w.state) == (Kind.CODE, State.PENDING)
    ]:
        await give_codes(app, owed)
    return recorded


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
        cost=event.award.cost,
        cost_unit=event.award.cost_unit,
        claim_within=event.award.physical.claim_within.ToMicroseconds(),
    )


def _effect(event: DrawFinished) -> tuple[str, Key]:
    return WINS.name, (event.user_id, event.draw_id, event.award.id, event.amount)


SUBSCRIPTIONS = (Subscription(DrawFinished, record_wins, _effect),)
