"""For a user's history: the rebates that rewarded them, took a reward back, or sold them a make-up."""

from functools import partial

from windfall.rebate.domain.orders import Reward
from windfall.rebate.tables import make_ups, orders, rebates, rewards, takebacks
from windfall.runtime import App
from windfall.runtime.sources import Source, SourceDetail, SourceDetails
from windfall.sharding import slot_of
from windfall.store import Key, View


async def describe_sources(app: App, user_id: str, sources: list[Source]) -> SourceDetails:
    found, check_ins = await app.store.of(user_id).read(partial(_read_rewards, user_id, sources))
    sellers = await _sellers_of_make_ups(app, user_id, sources)
    rebate_ids = [*(reward.rebate_id for reward in found.values()), *sellers.values()]
    titles = await rebates.read_each(app.store, rebate_ids, lambda rebate: rebate.title)
    return {
        source: SourceDetail(
            titles.get(reward.rebate_id, ""), "check_in" if reward.order_id in check_ins else ""
        )
        for source, reward in found.items()
    } | {source: SourceDetail(titles.get(rebate_id, "")) for source, rebate_id in sellers.items()}


async def _sellers_of_make_ups(app: App, user_id: str, sources: list[Source]) -> dict[Source, str]:
    if not (ids := [source.id for source in sources if source.kind == "make_up"]):
        return {}
    where = make_ups.c.user_id == user_id, make_ups.c.id.in_(ids)
    found = await app.store.of(user_id).read(lambda view: view.select(make_ups, *where))
    return {Source("make_up", each.id): each.rebate_id for each in found}


def _read_rewards(user_id: str, sources: list[Source], view: View) -> tuple[dict[Source, Reward], set[str]]:
    """Each source's reward, and which of their orders are check-ins."""
    keys, undoings = (_keys_of(user_id, sources, kind) for kind in ("rebate", "reversal"))
    view.load(takebacks, undoings.values())
    for source, key in undoings.items():
        if takeback := view.get(takebacks, key):
            keys[source] = user_id, takeback.order_id, takeback.reward_place
    view.load(rewards, keys.values())
    found = {source: reward for source, key in keys.items() if (reward := view.get(rewards, key))}
    order, order_ids = orders.c, {reward.order_id for reward in found.values()}
    where = order.user_id == user_id, order.operation == "check_in", order.id.in_(order_ids)
    return found, {each.id for each in view.select(orders, *where, slot=slot_of(user_id))}


def _keys_of(user_id: str, sources: list[Source], kind: str) -> dict[Source, Key]:
    """The id of a reward or a takeback is that of its order or reversal, and then its place there."""
    parts = {source: source.id.rpartition("-") for source in sources if source.kind == kind}
    return {
        source: (user_id, owner, int(place))
        for source, (owner, _, place) in parts.items()
        if place.isdecimal() and len(place) < 10
    }
