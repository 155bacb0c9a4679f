"""From a Rebate message to its rule, and from a behaviour to the rules that may reward it."""

from collections.abc import Collection
from functools import lru_cache, partial

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.concurrency import Batcher
from windfall.rebate.domain.caps import MAX_CAPS, Cap, Period
from windfall.rebate.domain.rules import MAX_REWARDS_PER_RULE, Roster, Rule, Terms
from windfall.rebate.tables import rebates, rosters
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import View
from windfall.values import MAX_AMOUNT

_STATES = {state: state or pb.REBATE_STATE_OPEN for state in pb.RebateState.values()}


_PERIODS = {pb.Period.Value(f"PERIOD_{period.name}"): period for period in Period}
MAX_STREAK = 100_000
DEFAULT_MOST_SKUS = 10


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
    rewards = rebate.each("rewards", least=1, most=MAX_REWARDS_PER_RULE)
    if sum(_normalise_reward(reward, units) for reward in rewards) > MAX_REWARDS_PER_RULE:
        raise rebate.invalid("rewards", f"can come to more than {MAX_REWARDS_PER_RULE}; lower a SKU's max")
    for cap in rebate.each("caps", most=MAX_CAPS):
        cap.choice("period", _PERIODS)
        if cap.has("credit"):
            _normalise_credit(cap.nested("credit"), units)
            if (unit := cap.message.credit.unit) not in (each.message.credit.unit for each in rewards):
                raise cap.invalid("credit.unit", f"is {unit}, which none of the rewards is in")
        else:
            cap.amount("times")


def _normalise_reward(reward: Fields, units: Collection[str]) -> int:
    """Gives the most rewards that it can come to."""
    if is_sku := reward.has("sku"):
        reward.nested("sku").id("sku_id")
    elif reward.has("credit"):
        _normalise_credit(reward.nested("credit"), units)
    else:
        raise reward.invalid("kind", "is required: credit or sku")
    if reward.has("streak"):
        reward.nested("streak").number(reward.message.streak.WhichOneof("when") or "at", 1, MAX_STREAK)
    if reward.number("per_amount", 0, MAX_AMOUNT):
        reward.message.max = reward.number("max", 1, MAX_AMOUNT, default=DEFAULT_MOST_SKUS if is_sku else 0)
    elif reward.message.max:
        raise reward.invalid("max", "is for a reward in proportion to the amount")
    return int(reward.message.max or 1) if is_sku else 1


def _normalise_credit(credit: Fields, units: Collection[str]) -> None:
    credit.amount()
    credit.message.unit = credit.unit(units)


def _terms(reward: pb.RewardTerms) -> Terms:
    when = reward.streak.WhichOneof("when") or "from_day"
    gift = reward.sku.sku_id, reward.credit.unit, reward.credit.amount or 1
    return Terms(*gift, reward.per_amount, reward.max or MAX_AMOUNT, (when, getattr(reward.streak, when)))


def rule_of(rebate: pb.Rebate) -> Rule:
    stored = Fields(rebate)
    return Rule(
        id=rebate.id,
        campaign=rebate.campaign,
        behavior=rebate.behavior,
        rewards=tuple(map(_terms, rebate.rewards)),
        caps=tuple(Cap(_PERIODS[c.period], c.credit.unit, c.credit.amount or c.times) for c in rebate.caps),
        is_open=rebate.state == pb.REBATE_STATE_OPEN,
        begins=stored.time("begin_time"),
        ends=stored.time("end_time"),
        min_amount=rebate.min_amount,
    )


async def rules_for(app: App, behavior: str) -> list[Rule]:
    """As committed now, so closing a rebate stops it on every replica. Concurrent callers share a read."""
    return await app.singleton(_reader).submit(behavior)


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
