"""Parses a stored rebate into a rule."""

from dataclasses import replace

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.raffle.published import without_display
from windfall.rebate.domain.caps import Cap
from windfall.rebate.domain.make_ups import MAKE_UPS, MakeUpTerms
from windfall.rebate.domain.rules import RebateRule, RewardSpec
from windfall.rebate.domain.streaks import StreakCounting, StreakDays
from windfall.rebate.domain.tasks import Goal
from windfall.rpc import Fields
from windfall.rpc.expiry import parse_expiry
from windfall.values import MAX_AMOUNT
from windfall.values.periods import CapPeriod
from windfall.values.sizes import cache_by_size

PERIODS = {pb.Period.Value(f"PERIOD_{period.name}"): period for period in CapPeriod}


def parse_rule(rebate: pb.Rebate) -> RebateRule:
    """Its awards are only named. `with_award` fills each in."""
    stored, streaks = Fields(rebate), rebate.streaks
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
        streaks=StreakCounting(streaks.cycle, streaks.within_dates, streaks.within_month),
        make_up=_parse_make_up(rebate.make_up) if stored.has("make_up") else None,
        task=parse_goal(rebate.task) if stored.has("task") else None,
        audience=tuple(rebate.segments),
    )


def parse_goal(task: pb.Task) -> Goal:
    return Goal(PERIODS[task.period], task.times, task.total)


def with_award(spec: RewardSpec, copy: bytes) -> RewardSpec:
    award = without_display(Award.FromString(copy))
    credit, owed = award.credit, award.SerializeToString()
    return replace(spec, award=owed, unit=credit.unit, amount=credit.min or 1, up_to=credit.max)


def _parse_reward(reward: pb.RewardTerms) -> RewardSpec:
    when = reward.streak.WhichOneof("when")
    return RewardSpec(
        reward.sku.sku_id,
        reward.credit.unit,
        reward.credit.amount or 1,
        reward.per_amount,
        reward.max or MAX_AMOUNT,
        StreakDays(when, getattr(reward.streak, when)) if when else None,
        parse_expiry(reward.expiry),
        reward.up_to,
        reward.days_in_month,
        reward.award_id,
    )


def _parse_make_up(terms: pb.MakeUpTerms) -> MakeUpTerms:
    cap = Cap(PERIODS[terms.period], MAKE_UPS, terms.limit)
    return MakeUpTerms(terms.price, terms.unit, cap, terms.within_days)


def _parse_body(body: bytes) -> RebateRule:
    return parse_rule(pb.Rebate.FromString(body))


parse_stored_rule = cache_by_size(_parse_body, len)
