"""Reads a behaviour's open rebates, and parses each into a rule."""

from functools import partial

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.concurrency import Batcher
from windfall.rebate.domain.caps import Cap
from windfall.rebate.domain.rules import OpenRuleIndex, RebateRule, RewardSpec
from windfall.rebate.tables import open_rule_indexes, rebates
from windfall.rpc import Fields
from windfall.rpc.expiry import parse_expiry
from windfall.runtime import App
from windfall.store import View
from windfall.values import MAX_AMOUNT
from windfall.values.periods import CapPeriod
from windfall.values.sizes import cache_by_size

PERIODS = {pb.Period.Value(f"PERIOD_{period.name}"): period for period in CapPeriod}


def _parse_reward(reward: pb.RewardTerms) -> RewardSpec:
    when = reward.streak.WhichOneof("when") or "from_day"
    fields = reward.sku.sku_id, reward.credit.unit, reward.credit.amount or 1
    return RewardSpec(
        *fields,
        reward.per_amount,
        reward.max or MAX_AMOUNT,
        (when, getattr(reward.streak, when)),
        parse_expiry(reward.expiry),
    )


def parse_rule(rebate: pb.Rebate) -> RebateRule:
    stored = Fields(rebate)
    return RebateRule(
        id=rebate.id,
        campaign=rebate.campaign,
        behavior=rebate.behavior,
        rewards=tuple(map(_parse_reward, rebate.rewards)),
        caps=tuple(Cap(PERIODS[c.period], c.credit.unit, c.credit.amount or c.times) for c in rebate.caps),
        is_open=rebate.state == pb.REBATE_STATE_OPEN,
        begins=stored.time("begin_time"),
        ends=stored.time("end_time"),
        min_amount=rebate.min_amount,
        collect_shortfall=rebate.collect_shortfall,
        restore_caps=rebate.restore_caps,
    )


async def find_open_rules(app: App, behavior: str) -> list[RebateRule]:
    """Reads the database, so closing a rebate stops it on every replica. Concurrent callers share a read."""
    return await app.singleton(_rule_reader).submit(behavior)


def _rule_reader(app: App) -> Batcher[str, list[RebateRule]]:
    return Batcher(lambda behaviors: app.store.catalog.read(partial(_read_rules, behaviors)))


def _read_rules(behaviors: list[str], view: View) -> list[list[RebateRule]]:
    view.load(open_rule_indexes, ((behavior,) for behavior in behaviors))
    listed = {
        name: (view.get(open_rule_indexes, (name,)) or OpenRuleIndex(name)).rule_ids
        for name in set(behaviors)
    }
    view.load(rebates.table, ((id,) for ids in listed.values() for id in ids))
    rules = {
        name: [_parse_stored_rule(view.one(rebates.table, (id,)).body) for id in ids]
        for name, ids in listed.items()
    }
    return [rules[behavior] for behavior in behaviors]


def _parse_body(body: bytes) -> RebateRule:
    return parse_rule(pb.Rebate.FromString(body))


_parse_stored_rule = cache_by_size(_parse_body, len)
