"""The saga of a void: mark the win, and then take back the credit that it paid."""

from functools import partial
from typing import Any

from windfall.api.credit.v1.credit_pb2 import ShortfallTerms, Source
from windfall.award.delivery.registry import KINDS
from windfall.award.delivery.restocking import order_restock, return_unit
from windfall.award.domain.remedies import Void
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import restocks, voids, wins
from windfall.award.wins.messages import credit_expiry
from windfall.concurrency import finish_all
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished, resume_unfinished
from windfall.store import Tx


def void_once(tx: Tx, win: Win, *, restock: bool, collect_shortfall: bool = False) -> Win:
    if restock:
        order_restock(tx, win)
    if win.state == WinState.VOIDED:
        return win
    void = Void(
        win.user_id,
        win.draw_id,
        win.campaign,
        previous_state=win.state,
        previous_update=win.updated_at,
        unit=win.unit,
        due=win.amount,
        created_at=tx.now,
        tried_at=tx.now if win.amount else None,
        collect_shortfall=collect_shortfall,
    )
    tx.add(voids, void)
    return win.void(tx.now, may_hold_reservation=KINDS[win.kind].can_compensate_pending)


async def finish_void(app: App, win: Win) -> None:
    """Runs whichever steps remain. If one service is down, the other's step is still made."""
    shard, key = app.store.of(win.user_id), wins.key_of(win)
    void, restock = await shard.read(lambda view: (view.one(voids, key), view.get(restocks, key)))
    await finish_all([take_back_credit(app, void), *([return_unit(app, restock)] if restock else [])])


async def take_back_credit(app: App, void: Void) -> None:
    if void.tried_at is None:
        return
    credit: dict[str, Any] = {
        "user_id": void.user_id,
        "unit": void.unit,
        "amount": void.due,
        "campaign": void.campaign,
    }
    # Pay it first, as its event does. Otherwise there could be nothing to take, and the event pay it later.
    win = await app.store.of(void.user_id).read(lambda view: view.one(wins, voids.key_of(void)))
    grant_id, expire_time = f"prize:{void.draw_id}", timestamp(credit_expiry(win))
    await app.peers.credit.grant(
        request_id=grant_id, source=Source(kind="prize", id=void.draw_id), expire_time=expire_time, **credit
    )
    reclaimed = await app.peers.credit.reclaim(
        request_id=f"void:{void.draw_id}",
        source=Source(kind="void", id=void.draw_id),
        grant_request_id=grant_id,
        shortfall=ShortfallTerms(
            reverse_time=timestamp(void.created_at), from_earnings=void.collect_shortfall
        ),
        **credit,
    )
    await mark_finished(
        app.store.of(void.user_id), voids, [void], recovered=reclaimed.amount, expired=reclaimed.expired
    )


async def resume_voids(app: App) -> bool:
    return await resume_unfinished(app, voids, partial(take_back_credit, app))
