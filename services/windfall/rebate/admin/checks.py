"""Checks a rebate's definition, and fills in its defaults."""

from collections.abc import Collection

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.domain.caps import MAX_CAPS
from windfall.rebate.domain.make_ups import MAX_DAYS_BACK
from windfall.rebate.domain.orders import DEFAULT_CHECK_IN
from windfall.rebate.domain.rules import MAX_REWARDS_PER_RULE
from windfall.rebate.rewards.parsing import PERIODS
from windfall.rpc import Fields
from windfall.rpc.expiry import normalise_expiry
from windfall.rpc.segments import read_audience
from windfall.values import MAX_AMOUNT

_STATES = {state: state or pb.REBATE_STATE_OPEN for state in pb.RebateState.values()}
MAX_STREAK = 100_000
MAX_DAYS_IN_MONTH = 31
DEFAULT_MAX_SKUS = 10
DEFAULT_DAYS_BACK = 7


def normalise_rebate(rebate: Fields, units: Collection[str], zone: str) -> None:
    rebate.check_definition()
    rebate.id("behavior")
    rebate.message.state = rebate.choice("state", _STATES)
    rebate.number("min_amount", 0, MAX_AMOUNT)
    rebate.window()
    rewards = rebate.each("rewards", min_items=1, max_items=MAX_REWARDS_PER_RULE)
    if sum(_normalise_reward(reward, units, zone) for reward in rewards) > MAX_REWARDS_PER_RULE:
        raise rebate.invalid("rewards", f"can come to more than {MAX_REWARDS_PER_RULE}; lower a SKU's max")
    for cap in rebate.each("caps", max_items=MAX_CAPS):
        _normalise_cap(cap, rebate.message, units)
    read_audience(rebate)
    if rebate.has("streaks"):
        _normalise_streaks(rebate)
    for reward in rewards:
        _check_days(reward, rebate.message.streaks.cycle)
    if rebate.has("make_up"):
        _normalise_make_up(rebate.nested("make_up"), units)
    if rebate.has("task"):
        _check_task(rebate, rewards)


def _normalise_cap(cap: Fields, rebate: pb.Rebate, units: Collection[str]) -> None:
    cap.choice("period", PERIODS)
    if not cap.has("credit"):
        cap.amount("times")
        return
    _normalise_credit(cap.nested("credit"), units)
    unit = cap.message.credit.unit
    if not any(each.credit.unit == unit or each.award_id for each in rebate.rewards):  # an award may be in it
        raise cap.invalid("credit.unit", f"is {unit}, which none of the rewards is in")


def _normalise_reward(reward: Fields, units: Collection[str], zone: str) -> int:
    """Returns the largest number of reward rows that it can produce."""
    if is_sku := reward.has("sku"):
        reward.nested("sku").id("sku_id")
    elif reward.has("credit"):
        _normalise_credit(reward.nested("credit"), units)
    elif reward.has("award_id"):
        reward.id("award_id")
        if reward.message.per_amount:
            raise reward.invalid("per_amount", "is for a reward of credit or a SKU")
    else:
        raise reward.invalid("kind", "is required: credit, sku or award_id")
    if reward.has("expiry") and not reward.has("credit"):
        raise reward.invalid("expiry", "is for a reward of credit")
    normalise_expiry(reward, zone)
    _check_random_amount(reward)
    if reward.number("per_amount", 0, MAX_AMOUNT):
        reward.message.max = reward.number("max", 1, MAX_AMOUNT, default=DEFAULT_MAX_SKUS if is_sku else 0)
    elif reward.message.max:
        raise reward.invalid("max", "is for a reward in proportion to the amount")
    return int(reward.message.max or 1) if is_sku else 1


def _normalise_credit(credit: Fields, units: Collection[str]) -> None:
    credit.amount()
    credit.message.unit = credit.unit(units)


def _check_random_amount(reward: Fields) -> None:
    if not reward.message.up_to:
        return
    if not reward.has("credit") or reward.message.per_amount:
        raise reward.invalid("up_to", "is for a reward of credit that is not in proportion to the amount")
    reward.number("up_to", reward.message.credit.amount, MAX_AMOUNT)


def _check_days(reward: Fields, cycle: int) -> None:
    if reward.has("streak"):
        streak, when = reward.nested("streak"), reward.message.streak.WhichOneof("when") or "at"
        if streak.number(when, 1, MAX_STREAK) > cycle > 0:
            raise streak.invalid(when, f"is never reached in a cycle of {cycle:,} days")
    if reward.number("days_in_month", 0, MAX_DAYS_IN_MONTH) and reward.has("streak"):
        raise reward.invalid("days_in_month", "can't be set together with streak")


def _normalise_streaks(rebate: Fields) -> None:
    streaks = rebate.nested("streaks")
    streaks.number("cycle", 0, MAX_STREAK)
    if streaks.message.within_dates and not rebate.has("begin_time"):
        raise streaks.invalid("within_dates", "needs the rebate to have a beginning")
    if streaks.message == pb.StreakCounting():
        rebate.message.ClearField("streaks")


def _normalise_make_up(make_up: Fields, units: Collection[str]) -> None:
    terms = make_up.message
    make_up.number("price", 0, MAX_AMOUNT)
    make_up.number("limit", 1, MAX_STREAK)
    terms.unit, terms.period = make_up.unit(units), terms.period or pb.PERIOD_MONTH
    make_up.choice("period", PERIODS)
    terms.within_days = make_up.number("within_days", 1, MAX_DAYS_BACK, default=DEFAULT_DAYS_BACK)


def _check_task(rebate: Fields, rewards: list[Fields]) -> None:
    task = rebate.nested("task")
    task.choice("period", PERIODS)
    task.amount(task.message.WhichOneof("goal") or "times")
    if task.message.total and rebate.message.behavior.startswith(DEFAULT_CHECK_IN):
        raise task.invalid("total", "can't be reached, as a check-in has no amount; count its times")
    for name in ("streaks", "make_up"):
        if rebate.has(name):
            raise rebate.invalid(name, "is not for a task; give it to another rebate of the behaviour")
    for reward in rewards:
        for field, _ in reward.message.ListFields():
            if field.name in ("per_amount", "streak", "days_in_month"):
                raise reward.invalid(field.name, "is not for a task, which pays once for its goal")
