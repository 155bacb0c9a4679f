"""Takes a reward back by calling credit, activity or award, and records how much was recovered.

Each service gives a repeated call the same result, so requests and recovery workers may race.
"""

import logging

from windfall.api.award.v1.award_pb2 import AWARD_KIND_CODE, WIN_STATE_DELIVERED
from windfall.api.credit.v1.credit_pb2 import ShortfallTerms, Source
from windfall.api.rebate.v1.events_pb2 import TakebackSettled
from windfall.errors import Unavailable, WindfallError
from windfall.rebate.domain.orders import RewardState
from windfall.rebate.domain.reversals import Takeback
from windfall.rebate.reversals.messages import takeback_message
from windfall.rebate.rewards.delivery import deliver_reward
from windfall.rebate.tables import rewards, takebacks
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.store import Tx, metric_label

log = logging.getLogger(__name__)


async def take_back_reward(app: App, takeback: Takeback) -> Takeback:
    """An unknown outcome leaves the takeback unsettled, for the recovery worker."""
    if takeback.tried_at is None:
        return takeback
    try:
        due, recovered = await _request_takeback(app, takeback)
        settled = takeback._replace(tried_at=None, recovered=recovered, shortfall=due - recovered)
        return await app.store.of(takeback.user_id).write(record_takebacks, settled, critical=True)
    except WindfallError as error:
        log.warning("takeback %s stays unsettled: %s", takeback.id, error)
        return takeback


async def _request_takeback(app: App, takeback: Takeback) -> tuple[int, int]:
    """Returns how much was due, and how much of that was recovered."""
    user_id, key = takeback.user_id, (takeback.user_id, takeback.order_id, takeback.reward_place)
    reward = await app.store.of(user_id).read(lambda view: view.one(rewards, key))
    if takeback.win_id:
        return 1, int(await _void_win(app, takeback, collect_shortfall=reward.collect_shortfall))
    # Deliver the reward first. Otherwise the takeback could find nothing, and the event pay it afterwards.
    reward = await deliver_reward(app, reward)
    if reward.state == RewardState.PENDING:
        raise Unavailable("its reward is still on its way")
    if reward.state == RewardState.FAILED:
        return 0, 0
    if reward.sku_id:
        draws = await app.peers.activity.revoke_draws(user_id=user_id, grant_request_id=reward.request_id)
        return draws.granted, draws.revoked
    reclaimed = await app.peers.credit.reclaim(
        request_id=f"reversal:{takeback.id}",
        user_id=user_id,
        unit=takeback.unit,
        amount=takeback.due,
        campaign=takeback.campaign,
        source=Source(kind="reversal", id=takeback.id),
        grant_request_id=reward.request_id,
        shortfall=ShortfallTerms(
            reverse_time=timestamp(takeback.created_at), from_earnings=reward.collect_shortfall
        ),
    )
    return takeback.due - reclaimed.expired, reclaimed.amount


async def _void_win(app: App, takeback: Takeback, *, collect_shortfall: bool) -> bool:
    """Returns whether the user keeps none of it. Until the win is recorded, this raises NotFound."""
    reply = await app.peers.award.void_win(
        request_id=f"reversal:{takeback.id}",
        user_id=takeback.user_id,
        draw_id=takeback.win_id,
        reason="the behaviour that earned it was reversed",
        collect_shortfall=collect_shortfall,
    )
    win, void = reply.win, reply.win.void
    was_shown = win.kind == AWARD_KIND_CODE and void.previous_state == WIN_STATE_DELIVERED
    return not (void.shortfall or void.may_have_arrived or was_shown)


@metric_label("settle")
def record_takebacks(tx: Tx, settled: list[Takeback]) -> list[Takeback]:
    tx.lock(takebacks, map(takebacks.key_of, settled))
    for each in settled:
        if tx.one(takebacks, takebacks.key_of(each)).tried_at is not None:
            message = takeback_message(tx.put(takebacks, each))
            tx.emit(
                each.user_id, TakebackSettled(user_id=each.user_id, campaign=each.campaign, takeback=message)
            )
    return settled
