"""From a Rebate message to its rule, and from a behaviour to the rules that may reward it."""

from collections.abc import Collection
from functools import lru_cache, partial

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.batching import Batcher
from windfall.rebate.domain.rules import MAX_REWARDS_PER_RULE, Credit, Roster, Rule, Sku
from windfall.rebate.tables import rebates, rosters
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import View
from windfall.values import MAX_AMOUNT

_STATES = {state: state or pb.REBATE_STATE_OPEN for state in pb.RebateState.values()}


def normalise(rebate: Fields, units: Collection[str]) -> None:
    """Check the rebate, and fill in its defaults."""
    rebate.id("id")
    rebate.optional_id("campaign")
    rebate.display()
    rebate.id("behavior")
    rebate.message.state = rebate.choice("state", _STATES)
    rebate.number("min_amount", 0, MAX_AMOUNT)
    begins, ends = rebate.time("begin_time"), rebate.time("end_time")
    if begins is not None and ends is not None and ends <= begins:
        raise rebate.invalid("end_time", "must be after begin_time")
    for reward in rebate.each("rewards", least=1, most=MAX_REWARDS_PER_RULE):
        if reward.has("sku"):
            reward.nested("sku").id("sku_id")
        elif reward.has("credit"):
            credit = reward.nested("credit")
            credit.amount()
            credit.message.unit = credit.unit(units)
        else:
            raise reward.invalid("kind", "is required: credit or sku")


def rule_of(rebate: pb.Rebate) -> Rule:
    stored = Fields(rebate)
    return Rule(
        id=rebate.id,
        campaign=rebate.campaign,
        behavior=rebate.behavior,
        rewards=tuple(
            Sku(each.sku.sku_id) if each.HasField("sku") else Credit(each.credit.unit, each.credit.amount)
            for each in rebate.rewards
        ),
        is_open=rebate.state == pb.REBATE_STATE_OPEN,
        begins=stored.time("begin_time"),
        ends=stored.time("end_time"),
        min_amount=rebate.min_amount,
    )


async def rules_for(app: App, behavior: str) -> list[Rule]:
    """As committed now, so closing a rebate stops it on every replica. Concurrent callers share a read."""
    return await app.own(_reader).submit(behavior)


def _reader(app: App) -> Batcher[str, list[Rule]]:
    return Batcher(lambda behaviors: app.store.catalog.read(partial(_read, behaviors)))


def _read(behaviors: list[str], view: View) -> list[list[Rule]]:
    view.load(rosters, ((behavior,) for behavior in behaviors))
    listed = {name: (view.get(rosters, (name,)) or Roster(name)).rule_ids for name in set(behaviors)}
    view.load(rebates.table, ((id,) for ids in listed.values() for id in ids))
    rules = {
        name: [_parse(view.one(rebates.table, (id,)).body) for id in ids] for name, ids in listed.items()
    }
    return [rules[behavior] for behavior in behaviors]


@lru_cache(maxsize=1024)
def _parse(body: bytes) -> Rule:
    return rule_of(pb.Rebate.FromString(body))
