"""The draw saga: record the order and, if it meets stock or a budget, roll it and record the results.

Nothing is ever compensated. A recorded order fixes all that its rolls depend on, so a retry or the recovery
worker can resume it, even at the same time: all of them roll the same results, and the first to record wins.
"""

import asyncio
from collections import defaultdict
from functools import partial
from weakref import WeakValueDictionary

from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER, DrawOrder
from windfall.activity.domain.quota import Quota
from windfall.activity.draws.cap import cap_refiller
from windfall.activity.draws.messages import results_of
from windfall.activity.draws.orders import DrawOrderCommand, DrawOrderResult, record_orders
from windfall.activity.draws.results import record_results
from windfall.activity.draws.rolls import OrderGroup, next_group, roll_groups
from windfall.activity.draws.specs import SpecRequest, read_specs
from windfall.activity.tables import draw_orders, quotas
from windfall.concurrency import Batcher, FairLimit, after_first_write, current_caller, shielded
from windfall.errors import Outcome, Overloaded, WindfallError, unwrap
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Key, View


class DrawSaga:
    """Runs the steps for many orders at a time. Concurrent callers share each read, roll and commit."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._spec_reader = Batcher(partial(read_specs, app))
        self._roller = Batcher(partial(roll_groups, app), name="activity roll")
        self._user_locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()
        self._orders_in_progress = FairLimit(app.settings.lane_room)

    async def run(self, commands: list[DrawOrderCommand]) -> list[Outcome[DrawOrderResult]]:
        # Once an order is recorded its steps are never refused for load, so any refusal must come first.
        if not self._orders_in_progress.has_room(current_caller.get().name, len(commands)):
            return [Overloaded()] * len(commands)
        outcomes = await self._record_orders(commands)
        unfinished = [
            each for each in outcomes if isinstance(each, DrawOrderResult) and each.order.state != "finished"
        ]
        if not unfinished:
            return outcomes
        finished = await shielded(self._roll_in_sequence(unfinished))

        def with_results(outcome: Outcome[DrawOrderResult]) -> Outcome[DrawOrderResult]:
            if isinstance(outcome, WindfallError):
                return outcome
            order = finished.get(outcome.order.id, outcome.order)
            if isinstance(order, WindfallError):
                return after_first_write(order)
            return DrawOrderResult(order, outcome.replayed)

        return list(map(with_results, outcomes))

    async def _record_orders(self, commands: list[DrawOrderCommand]) -> list[Outcome[DrawOrderResult]]:
        """Step 1. If a database's allowance of the draw cap runs out, it is refilled and the write rerun."""
        store = self._app.store
        specs = await self._spec_reader.submit_all(
            [SpecRequest(each.activity_id, each.segments, each.user_id) for each in commands]
        )
        return await self._app.singleton(cap_refiller).run(
            list(zip(commands, specs, strict=True)),
            partial(store.write_all, record_orders, slot=lambda pair: slot_of(pair[0].user_id)),
            holder=lambda pair: store.of(pair[0].user_id).position,
        )

    async def _roll_and_record_results(self, groups: list[OrderGroup]) -> list[Outcome[list[DrawOrder]]]:
        """Steps 2 and 3."""
        rolls = await self._roller.submit_all(groups, critical=True)
        rolled = [each for each in rolls if not isinstance(each, WindfallError)]
        finished = iter(
            await self._app.store.write_all(
                record_results, rolled, slot=lambda own: slot_of(own[0].order.user_id), critical=True
            )
        )
        return [each if isinstance(each, WindfallError) else next(finished) for each in rolls]

    async def _roll_in_sequence(self, recorded: list[DrawOrderResult]) -> dict[str, Outcome[DrawOrder]]:
        """Returns each order with its results, by id.

        A roll starts from the rule state that the user's previous draw left, such as their progress towards
        a pity prize. Usually that is known, and the order is rolled at once. Otherwise it waits its turn.
        """
        finished: dict[str, Outcome[DrawOrder]] = {}
        ready: dict[str, OrderGroup] = {}
        waiting: dict[Key, list[DrawOrder]] = defaultdict(list)
        for order, _, rule_state in recorded:
            if rule_state is None:
                waiting[order.quota_key].append(order)
            else:
                ready[order.id] = OrderGroup([order], rule_state)
        caller = current_caller.get().name
        self._orders_in_progress.add(caller, len(recorded))
        try:
            for id, outcome in zip(
                ready, await self._roll_and_record_results([*ready.values()]), strict=True
            ):
                finished[id] = outcome if isinstance(outcome, WindfallError) else outcome[0]
            for resumed in await asyncio.gather(*map(self.resume_orders, waiting.values())):
                finished.update(resumed)
        finally:
            self._orders_in_progress.remove(caller, len(recorded))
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
                while not all(order.id in finished for order in orders):
                    done = backlog[:1]
                    if done[0].state != "finished":
                        group = await next_group(self._app, backlog, rule_state)
                        [outcome] = await self._roll_and_record_results([group])
                        done = unwrap(outcome)
                    rule_state, backlog = results_of(done[-1]).rule_state, backlog[len(done) :]
                    finished.update((order.id, order) for order in done)
            except WindfallError as error:
                return {order.id: finished.get(order.id, error) for order in orders}
        return finished


def _read_backlog(orders: list[DrawOrder], view: View) -> tuple[Quota, list[DrawOrder]]:
    """The quota is read first, so the orders can only be further along than it says. They go on far enough to
    hold the whole group of the last."""
    user_id, activity_id = orders[0].quota_key
    quota = view.one(quotas, (user_id, activity_id))
    numbers = [order.first_number for order in orders]
    first, last = min(quota.settled_through + 1, *numbers), max(numbers) + MAX_DRAWS_PER_ORDER - 1
    backlog = view.select(
        draw_orders,
        draw_orders.c.user_id == user_id,
        draw_orders.c.activity_id == activity_id,
        draw_orders.c.first_number.between(first, last),
        slot=slot_of(user_id),
        order_by=[draw_orders.c.first_number],
    )
    return quota, backlog
