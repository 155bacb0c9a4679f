"""Draw: take quota and record an order, then finish the order."""

import asyncio
from functools import partial
from typing import NamedTuple

from windfall.activity.cap import cap_key, refills, take_from_cap
from windfall.activity.definitions import find_activity
from windfall.activity.domain.activity import Activity
from windfall.activity.domain.draws import DrawOrder, order_id
from windfall.activity.domain.quota import Quota
from windfall.activity.drain import hold_fences
from windfall.activity.finish import Finisher, Turn
from windfall.activity.tables import draw_orders, fences, quotas, slices
from windfall.allowances import LocalAllowance
from windfall.concurrency import Batcher, shielded
from windfall.errors import Outcome, Overloaded, Unavailable, WindfallError
from windfall.runtime import App
from windfall.runtime.admission import admitted
from windfall.sharding import slot_of
from windfall.store import IdempotencyKey, Key, Tx, previous_result


class Draw(NamedTuple):
    request: IdempotencyKey
    user_id: str
    activity_id: str
    draws: int

    @property
    def key(self) -> Key:
        return self.user_id, self.request.origin, self.request.id


class Terms(NamedTuple):
    """What a new order would be made under."""

    activity: Activity
    version: int
    budgeted: bool


class Attempt(NamedTuple):
    draw: Draw
    terms: Outcome[Terms]  # a failure waits until the request is known not to be a replay

    @property
    def user_id(self) -> str:
        return self.draw.user_id


class Recorded(NamedTuple):
    turn: Turn
    replayed: bool


class Drawn(NamedTuple):
    order: DrawOrder
    replayed: bool


async def draw_all(app: App, draws: list[Draw]) -> list[Outcome[Drawn]]:
    return await admitted(
        app,
        "draw",
        draws,
        partial(_draw_all, app),
        lambda each: app.store.of(each.user_id).get(draw_orders, each.key),
    )


async def _draw_all(app: App, draws: list[Draw]) -> list[Outcome[Drawn]]:
    if (
        app.singleton(Finisher).unfinished >= app.settings.lane_room
    ):  # later steps are never refused, so stop here
        return [Overloaded()] * len(draws)
    terms = await app.singleton(_terms_reader).submit_all([each.activity_id for each in draws])
    recorded = await app.singleton(refills).run(
        list(map(Attempt, draws, terms)),
        partial(app.store.write_all, record),
        holder=lambda each: app.store.of(each.user_id).position,
    )
    turns = [each.turn for each in recorded if not isinstance(each, WindfallError)]
    finished = await shielded(app.singleton(Finisher).finish(turns))

    def answer(each: Outcome[Recorded]) -> Outcome[Drawn]:
        if isinstance(each, WindfallError):
            return each
        order = finished[each.turn.order.id]
        return order if isinstance(order, WindfallError) else Drawn(order, each.replayed)

    return list(map(answer, recorded))


def record(tx: Tx, attempts: list[Attempt]) -> list[Outcome[Recorded]]:
    activities = [terms.activity for _, terms in attempts if isinstance(terms, Terms)]
    hold_fences(tx, [activity.strategy_id for activity in activities])
    tx.lock(quotas, [(draw.user_id, draw.activity_id) for draw, _ in attempts])
    purse = LocalAllowance(tx, slices, [cap_key(each.id) for each in activities if each.draw_cap is not None])
    tx.load(draw_orders, [draw.key for draw, _ in attempts])
    return tx.each(attempts, partial(_record, purse))


def _record(purse: LocalAllowance, tx: Tx, attempt: Attempt) -> Outcome[Recorded]:
    draw, terms = attempt
    request, user_id, activity_id, count = draw
    known = tx.get(quotas, (user_id, activity_id))
    quota = known or Quota(user_id, activity_id)
    if order := previous_result(tx, draw_orders, draw.key, request):
        return Recorded(Turn.of(order, quota), replayed=True)
    if isinstance(terms, WindfallError):
        return terms

    activity, version, budgeted = terms
    activity.require_open(tx.now)
    if version <= tx.one(fences, (activity.strategy_id,)).version:
        return Unavailable("the odds have just changed; send the same request again")
    quota = quota.on(activity.day(tx.now))
    after, taken = quota.take(count, activity.daily)
    (tx.put if known else tx.add)(quotas, after)  # a first free draw has no row to lock
    if capped := activity.draw_cap is not None:
        take_from_cap(purse, activity_id, count)
    order = DrawOrder(
        user_id,
        *request,
        id=order_id(slot_of(user_id), tx.new_id()),
        activity_id=activity_id,
        campaign=activity.campaign,
        strategy_id=activity.strategy_id,
        version=version,
        first_number=quota.used + 1,
        draws=count,
        free=taken.free,
        today_only=taken.today_only,
        capped=capped,
        budgeted=budgeted,
        day=quota.day,
        earlier_today=quota.day_used,
        created_at=tx.now,
        tried_at=tx.now,
    )
    return Recorded(Turn.of(tx.add(draw_orders, order), quota), replayed=False)


def _terms_reader(app: App) -> Batcher[str, Terms]:
    """Callers share a read that starts after they arrive, so each sees every Put made before its call."""
    return Batcher(partial(_read_terms, app))


async def _read_terms(app: App, activity_ids: list[str]) -> list[Outcome[Terms]]:
    async def read(activity_id: str) -> Outcome[Terms]:
        try:
            activity = await find_activity(app, activity_id)
            current = await app.peers.strategy.get_current_version(
                strategy_id=activity.strategy_id, campaign=activity.campaign
            )
        except WindfallError as error:
            return error
        return Terms(activity, current.version, current.budgeted)

    distinct = list(set(activity_ids))
    terms = dict(zip(distinct, await asyncio.gather(*map(read, distinct)), strict=True))
    return [terms[activity_id] for activity_id in activity_ids]
