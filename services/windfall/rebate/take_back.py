"""Recovers what a reversal asks back. Credit and activity give every call one answer, so any may race."""

import logging

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.api.rebate.v1.events_pb2 import TakebackSettled
from windfall.errors import Unavailable, WindfallError
from windfall.rebate.deliver import deliver
from windfall.rebate.domain.orders import State
from windfall.rebate.domain.reversals import Takeback
from windfall.rebate.messages import takeback_message
from windfall.rebate.tables import rewards, takebacks
from windfall.runtime import App
from windfall.store import Tx

log = logging.getLogger(__name__)


async def take_back(app: App, takeback: Takeback) -> Takeback:
    """An unknown outcome leaves it unsettled, for the completer."""
    if takeback.tried_at is None:
        return takeback
    try:
        due, recovered = await _recover(app, takeback)
        settled = takeback._replace(tried_at=None, recovered=recovered, shortfall=due - recovered)
        return await app.store.of(takeback.user_id).write(settle, settled, critical=True)
    except WindfallError as error:
        log.warning("takeback %s stays unsettled: %s", takeback.id, error)
        return takeback


async def _recover(app: App, takeback: Takeback) -> tuple[int, int]:
    user_id, key = takeback.user_id, (takeback.user_id, takeback.order_id, takeback.reward_place)
    # The reward must arrive first, or its event could still pay it after nothing was found to take.
    reward = await deliver(app, await app.store.of(user_id).read(lambda view: view.one(rewards, key)))
    if reward.state == State.PENDING:
        raise Unavailable("its reward is still on its way")
    if reward.state == State.FAILED:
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
    )
    return takeback.due, reclaimed.amount


def settle(tx: Tx, settled: list[Takeback]) -> list[Takeback]:
    tx.lock(takebacks, map(takebacks.key_of, settled))
    for each in settled:
        if tx.one(takebacks, takebacks.key_of(each)).tried_at is not None:
            message = takeback_message(tx.put(takebacks, each))
            tx.emit(
                each.user_id, TakebackSettled(user_id=each.user_id, campaign=each.campaign, takeback=message)
            )
    return settled
