"""The draw saga: record the order, roll it, and record the results.

Nothing is ever compensated. A recorded order fixes all that its rolls depend on, so a retry or the recovery
worker can resume it, even at the same time: all of them roll the same results, and the first to record wins.
"""

import asyncio
from collections import defaultdict
from functools import partial
from weakref import WeakValueDictionary

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.quota import Quota
from windfall.activity.draws.cap import cap_refiller
from windfall.activity.draws.messages import results_of
from windfall.activity.draws.steps import (
    DrawOrderCommand,
    DrawOrderResult,
    read_specs,
    record_orders,
    record_results,
    roll_orders,
)
from windfall.activity.tables import draw_orders, quotas
from windfall.concurrency import Batcher, shielded
from windfall.errors import Outcome, Overloaded, WindfallError, unwrap
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Key, View


class DrawSaga:
    """Runs the steps for many orders at a time. Concurrent callers share each read, roll and commit."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._spec_reader = Batcher(partial(read_specs, app))
        self._roller = Batcher(partial(roll_orders, app), name="activity roll")
        self._user_locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()
        self._orders_in_progress = 0

    async def run(self, commands: list[DrawOrderCommand]) -> list[Outcome[DrawOrderResult]]:
        # Once an order is recorded its steps are never refused for load, so any refusal must come first.
        if self._orders_in_progress >= self._app.settings.lane_room:
            return [Overloaded()] * len(commands)
        outcomes = await self._record_orders(commands)
        recorded = [each for each in outcomes if not isinstance(each, WindfallError)]
        finished = await shielded(self._roll_in_sequence(recorded))

        def with_results(outcome: Outcome[DrawOrderResult]) -> Outcome[DrawOrderResult]:
            if isinstance(outcome, WindfallError):
                return outcome
            order = finished[outcome.order.id]
            return order if isinstance(order, WindfallError) else DrawOrderResult(order, outcome.replayed)

        return list(map(with_results, outcomes))

    async def _record_orders(self, commands: list[DrawOrderCommand]) -> list[Outcome[DrawOrderResult]]:
        """Step 1. If a database's allowance of the draw cap runs out, it is refilled and the write rerun."""
        store = self._app.store
        specs = await self._spec_reader.submit_all([each.activity_id for each in commands])
        return await self._app.singleton(cap_refiller).run(
            list(zip(commands, specs, strict=True)),
            partial(store.write_all, record_orders, slot=lambda pair: slot_of(pair[0].user_id)),
            holder=lambda pair: store.of(pair[0].user_id).position,
        )

    async def _roll_and_record_results(
        self, ready: list[tuple[DrawOrder, bytes]]
    ) -> list[Outcome[DrawOrder]]:
        """Steps 2 and 3, for orders that each come with the rule state to roll from."""
        rolls = await self._roller.submit_all(ready, critical=True)
        rolled = [each for each in rolls if not isinstance(each, WindfallError)]
        finished = iter(
            await self._app.store.write_all(
                record_results, rolled, slot=lambda pair: slot_of(pair[0].user_id), critical=True
            )
        )
        return [each if isinstance(each, WindfallError) else next(finished) for each in rolls]

    async def _roll_in_sequence(self, recorded: list[DrawOrderResult]) -> dict[str, Outcome[DrawOrder]]:
        """Returns each order with its results, by id.

        A roll starts from the rule state that the user's previous draw left, such as their progress towards
        a pity prize. Usually that is known, and the order is rolled at once. Otherwise it waits its turn.
        """
        finished: dict[str, Outcome[DrawOrder]] = {}
        ready: dict[str, tuple[DrawOrder, bytes]] = {}
        waiting: dict[Key, list[DrawOrder]] = defaultdict(list)
        for order, _, rule_state in recorded:
            if order.state == "finished":
                finished[order.id] = order
            elif rule_state is None:
                waiting[order.quota_key].append(order)
            else:
                ready[order.id] = order, rule_state
        self._orders_in_progress += len(recorded)
        try:
            finished.update(
                zip(ready, await self._roll_and_record_results(list(ready.values())), strict=True)
            )
            for resumed in await asyncio.gather(*map(self.resume_orders, waiting.values())):
                finished.update(resumed)
        finally:
            self._orders_in_progress -= len(recorded)
        return finished

    async def resume_orders(self, orders: list[DrawOrder]) -> dict[str, Outcome[DrawOrder]]:
        """Run steps 2 and 3 for one user's orders, oldest first, starting with any unfinished before them."""
        finished: dict[str, Outcome[DrawOrder]] = {}
        shard = self._app.store.of(orders[0].user_id)
        # Without the lock, each of a user's concurrent calls would repeat the work of all the others.
        async with self._user_locks.setdefault(orders[0].quota_key, asyncio.Lock()):
            try:
                quota, backlog = await shard.read(partial(_read_backlog, orders))
                rule_state = quota.rule_state
                for order in backlog:
                    if order.state != "finished":
                        [outcome] = await self._roll_and_record_results([(order, rule_state)])
                        order = unwrap(outcome)
                    rule_state = results_of(order).rule_state
                    finished[order.id] = order
            except WindfallError as error:
                return {order.id: finished.get(order.id, error) for order in orders}
        return finished


def _read_backlog(orders: list[DrawOrder], view: View) -> tuple[Quota, list[DrawOrder]]:
    """The quota is read first, so the orders can only be further along than it says."""
    user_id, activity_id = orders[0].quota_key
    quota = view.one(quotas, (user_id, activity_id))
    numbers = [order.first_number for order in orders]
    backlog = view.select(
        draw_orders,
        draw_orders.c.user_id == user_id,
        draw_orders.c.activity_id == activity_id,
        draw_orders.c.first_number.between(min(quota.settled_through + 1, *numbers), max(numbers)),
        slot=slot_of(user_id),
        order_by=[draw_orders.c.first_number],
    )
    return quota, backlog
