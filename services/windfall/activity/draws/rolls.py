"""Rolling orders. The strategy service rolls those whose results depend on stock or a budget."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import NamedTuple

from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER, DrawOrder
from windfall.activity.draws.messages import pack_results, roll_request
from windfall.activity.draws.results import RolledOrder
from windfall.activity.draws.specs import DrawOrderSpec, version_with_seed
from windfall.activity.tables import draw_orders
from windfall.api.strategy.v1.strategy_pb2 import BatchRollResponse, RollRequest, RollResponse
from windfall.errors import Internal, Outcome, SeedRevealed, Transient
from windfall.raffle.codec import PICKERS, decode_state, encode_state
from windfall.raffle.domain.decide import next_state
from windfall.raffle.domain.draws import Draw, RuleState
from windfall.raffle.domain.sequences import DrawSequence, decide_without_stock
from windfall.raffle.domain.versions import Plan, Version
from windfall.raffle.results import RollResult, roll_response
from windfall.runtime import App
from windfall.values.sizes import KIB, MIB, chunks
from windfall.wire import from_error_message

log = logging.getLogger(__name__)

BYTES_PER_CALL = 3 * MIB
_DRAW_BYTES = BYTES_PER_CALL // 10_000 + 1  # a draw counts as this much, as BatchRoll takes at most 10,000
# Every order stores the rule state that it leaves, so a large one is handled one order at a time.
MAX_SMALL_STATE_BYTES = 8 * KIB

_made_under = attrgetter("created_at", "strategy_id", "version", "campaign", "budgeted", "day")


class OrderGroup(NamedTuple):
    """One user's consecutive orders, which the strategy service rolls as one sequence of draws."""

    orders: list[DrawOrder]
    rule_state: bytes  # before the first
    plan: Plan | None = None  # with several orders, it gives the rule state between them


def roll_without_stock(
    spec: DrawOrderSpec, order: DrawOrder, rule_state: bytes | None
) -> RollResponse | None:
    """The results of a new order, or None if the strategy service must roll it."""
    if spec.published is None or rule_state is None or len(rule_state) > MAX_SMALL_STATE_BYTES:
        return None
    sequence = _sequence(spec.published.version, order, decode_state(rule_state), spec.blacklisted)
    if not (result := decide_without_stock(sequence)):
        return None
    return roll_response(RollResult(spec.published, sequence.first_draw, result.decisions, result.state))


def _sequence(version: Version, order: DrawOrder, state: RuleState, blacklisted: bool) -> DrawSequence:
    first = Draw(
        order.activity_id,
        order.user_id,
        order.first_number,
        order.earlier_today,
        state,
        blacklisted,
        order.day,
    )
    return DrawSequence(version, first, order.draw_ids, order.budgeted)


async def next_group(app: App, unfinished: Sequence[DrawOrder], rule_state: bytes) -> OrderGroup:
    """The first of a user's unfinished orders, with those that the same transaction recorded after it.

    Another attempt may roll them one at a time, as release 0.1.0 does, after the blacklist has changed. So no
    order may take stock because of a rule state that an earlier one in its group has yet to record.
    """
    _, alike = next(groupby(unfinished, _made_under))
    orders = next(chunks(alike, attrgetter("draws"), MAX_DRAWS_PER_ORDER))
    if len(orders) == 1 or len(rule_state) > MAX_SMALL_STATE_BYTES:
        return OrderGroup(orders[:1], rule_state)
    if not (published := await version_with_seed(app, orders[0].strategy_id, orders[0].version)):
        return OrderGroup(orders[:1], rule_state)
    plan = published.version.plan
    if plan.pity or plan.counted_wins:
        orders = list(_before_any_stock(published.version, orders, decode_state(rule_state))) or orders[:1]
    return OrderGroup(orders, rule_state, plan)


def _before_any_stock(version: Version, orders: list[DrawOrder], state: RuleState) -> Iterator[DrawOrder]:
    for order in orders:
        if not (result := decide_without_stock(_sequence(version, order, state, blacklisted=False))):
            return
        state = result.state
        yield order


async def roll_groups(app: App, batch: list[OrderGroup]) -> list[Outcome[list[RolledOrder]]]:
    """Ask the strategy service what each group has won, in as few calls as will do."""
    requests = [(group, roll_request(group.orders, group.rule_state)) for group in batch]
    calls = chunks(
        requests, lambda pair: max(pair[1].ByteSize(), len(pair[1].draw_ids) * _DRAW_BYTES), BYTES_PER_CALL
    )
    return list(chain(*await asyncio.gather(*(_roll_together(app, some) for some in calls))))


async def _roll_together(
    app: App, batch: list[tuple[OrderGroup, RollRequest]]
) -> list[Outcome[list[RolledOrder]]]:
    """If the results are large, a call decides only the first groups, and the next call takes the rest."""
    outcomes: dict[int, Outcome[list[RolledOrder]]] = {}
    left = list(range(len(batch)))
    while left:
        reply = await app.peers.strategy.batch_roll(requests=[batch[index][1] for index in left])
        for index, result in zip(left, reply.results, strict=True):
            outcomes[index] = await _parse_roll(app, batch[index][0], result)
        put_off = [index for index in left if isinstance(outcomes[index], Transient)]
        left = put_off if len(put_off) < len(left) else []
    return list(outcomes.values())


async def _parse_roll(
    app: App, group: OrderGroup, result: BatchRollResponse.Result
) -> Outcome[list[RolledOrder]]:
    orders = group.orders
    if result.HasField("response"):
        results = _results_by_order(group, result.response)
        return [
            RolledOrder(order, await pack_results(own)) for order, own in zip(orders, results, strict=True)
        ]
    error = from_error_message(result.error)
    if isinstance(error, Transient):
        return error
    if isinstance(error, SeedRevealed):  # a reveal waits for every order, so someone else finished these
        keys = [draw_orders.key_of(order) for order in orders]
        stored = await app.store.of(orders[0].user_id).get_all(draw_orders, keys)
        if all(each and each.state == "finished" for each in stored):
            return [RolledOrder(each, each.results) for each in stored if each]
    # The quota is spent and the order stands, so the caller must not take this for a refusal.
    log.error("draw order %s can't be rolled: %s", orders[0].id, error)
    return Internal()


def _results_by_order(group: OrderGroup, response: RollResponse) -> Iterator[RollResponse]:
    if group.plan is None or len(group.orders) == 1:
        yield response
        return
    state, rolls = decode_state(group.rule_state), iter(response.rolls)
    for order in group.orders:
        own = list(islice(rolls, order.draws))
        for roll in own:
            state = next_state(group.plan, state, PICKERS[roll.decision.picker], roll.award.id, order.day)
        yield RollResponse(rolls=own, rule_state=encode_state(state))
