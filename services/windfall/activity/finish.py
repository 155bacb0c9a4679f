"""Finishing draw orders. A user's orders finish in turn, as each roll needs the rule state of the last."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.quota import Quota
from windfall.activity.messages import rolls_of
from windfall.activity.roll import Run, roll
from windfall.activity.settle import Rolled, settle
from windfall.activity.tables import draw_orders, quotas
from windfall.concurrency import Batcher
from windfall.errors import Outcome, WindfallError, unwrap
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Key, View


class Turn(NamedTuple):
    order: DrawOrder
    rule_state: bytes | None = None  # known only if no earlier order was unfinished

    @classmethod
    def of(cls, order: DrawOrder, quota: Quota) -> "Turn":
        return cls(order, quota.rule_state if order.first_number == quota.settled_through + 1 else None)


class Finisher:
    """Any number of these may work on one order: they roll alike, and the first to settle it wins."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.unfinished = 0
        self._rolls = Batcher(partial(roll, app), name="activity roll")
        self._queues: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    async def finish(self, turns: list[Turn]) -> dict[str, Outcome[DrawOrder]]:
        """Each order with its results, by id."""
        self.unfinished += len(turns)
        try:
            return await self._finish(turns)
        finally:
            self.unfinished -= len(turns)

    async def _finish(self, turns: list[Turn]) -> dict[str, Outcome[DrawOrder]]:
        outcomes: dict[str, Outcome[DrawOrder]] = {}
        ready: dict[str, Run] = {}
        behind: dict[Key, list[DrawOrder]] = defaultdict(list)
        for order, rule_state in turns:
            if order.state == "finished":
                outcomes[order.id] = order
            elif rule_state is None:
                behind[order.owner].append(order)
            else:
                ready[order.id] = Run(order, rule_state)
        outcomes.update(zip(ready, await self._play(list(ready.values())), strict=True))
        for caught_up in await asyncio.gather(*map(self._catch_up, behind.values())):
            outcomes.update(caught_up)
        return outcomes

    async def _play(self, runs: list[Run]) -> list[Outcome[DrawOrder]]:
        rolled = await self._rolls.submit_all(runs, critical=True)
        sound = [each for each in rolled if isinstance(each, Rolled)]
        settled = iter(await self._app.store.write_all(settle, sound, critical=True))
        return [next(settled) if isinstance(each, Rolled) else each for each in rolled]

    async def _catch_up(self, wanted: list[DrawOrder]) -> dict[str, Outcome[DrawOrder]]:
        """Finish one user's orders, and whichever are unfinished before them."""
        user_id, _ = owner = wanted[0].owner
        done: dict[str, Outcome[DrawOrder]] = {}
        # Without the queue, each of a user's concurrent calls would redo all the others' work.
        async with self._queues.setdefault(owner, asyncio.Lock()):
            try:
                quota, orders = await self._app.store.of(user_id).read(partial(_backlog, wanted))
                rule_state = quota.rule_state
                for order in orders:
                    if order.state != "finished":
                        [outcome] = await self._play([Run(order, rule_state)])
                        order = unwrap(outcome)
                    rule_state = rolls_of(order).rule_state
                    done[order.id] = order
            except WindfallError as error:
                return {order.id: done.get(order.id, error) for order in wanted}
        return done


def _backlog(wanted: list[DrawOrder], view: View) -> tuple[Quota, list[DrawOrder]]:
    """The quota is read first, so the orders can only be further along than it says."""
    user_id, activity_id = wanted[0].owner
    quota = view.one(quotas, (user_id, activity_id))
    numbers = [order.first_number for order in wanted]
    orders = view.select(
        draw_orders,
        draw_orders.c.user_id == user_id,
        draw_orders.c.activity_id == activity_id,
        draw_orders.c.first_number.between(min(quota.settled_through + 1, *numbers), max(numbers)),
        slot=slot_of(user_id),
        order_by=[draw_orders.c.first_number],
    )
    return quota, orders
