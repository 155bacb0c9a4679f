"""A campaign file's definitions as the services take them."""

from collections.abc import Callable
from typing import Any, TypeVar

from windfall.api.activity.v1 import activity_pb2
from windfall.api.award.v1 import award_pb2
from windfall.api.rebate.v1 import rebate_pb2
from windfall.api.redpacket.v1 import redpacket_pb2
from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.campaign import model, money, raffle
from windfall.cli.campaign.parts import Named, Scheduled, Timed
from windfall.cli.campaign.spelling import instant

M = TypeVar("M")


def award(award: model.Award, campaign: str) -> award_pb2.Award:
    fields = award.model_dump(exclude={"unit"}, exclude_none=True)
    return award_pb2.Award(campaign=campaign, cost_unit=award.unit or "", **fields)


def strategy(strategy: raffle.Strategy, campaign: model.Campaign, suite_zone: str) -> strategy_pb2.Strategy:
    zone = campaign.zone_of(strategy) or suite_zone
    return strategy_pb2.Strategy(
        **_named(strategy, campaign.campaign),
        prizes=[_prize(prize, zone) for prize in strategy.prizes],
        fallback_award_id=strategy.fallback or "",
        milestones=[_among_awards(strategy_pb2.Milestone, each) for each in strategy.milestones],
        pity=[_among_awards(strategy_pb2.Pity, each) for each in strategy.pity],
        trees=[strategy_pb2.Tree(id=tree.id, nodes=map(_node, tree.nodes)) for tree in strategy.trees],
        blacklist_award_id=strategy.blacklist.award or "",
    )


def activity(activity: model.Activity, campaign: str, suite_zone: str) -> activity_pb2.Activity:
    limits = {"free_per_day", "daily_limit", "draw_cap", "channels", "skus"}
    return activity_pb2.Activity(
        **_named(activity, campaign),
        **_schedule(activity, "ACTIVITY", suite_zone),
        **activity.model_dump(include=limits, exclude_none=True),
        strategy_id=activity.strategy,
        timezone=activity.timezone or "",
    )


def rebate(rebate: money.Rebate, campaign: str, suite_zone: str) -> rebate_pb2.Rebate:
    return rebate_pb2.Rebate(
        **_named(rebate, campaign),
        **_schedule(rebate, "REBATE", suite_zone),
        behavior=rebate.behavior,
        min_amount=rebate.min_amount,
        rewards=map(_reward, rebate.rewards),
        caps=map(_cap, rebate.caps),
    )


def rain(rain: money.Rain, campaign: str, suite_zone: str) -> redpacket_pb2.Rain:
    as_they_are = {"greeting", "unit", "total", "count", "min_share", "max_share"}
    return redpacket_pb2.Rain(
        **_named(rain, campaign),
        **_window(rain, rain.timezone or suite_zone),
        **rain.model_dump(include=as_they_are, exclude_none=True),
        funder_company_id=rain.company,
        sender_id=rain.sender or "",
        split=redpacket_pb2.Split.Value(f"SPLIT_{rain.split.upper()}"),
    )


def _prize(prize: raffle.Prize, zone: str) -> strategy_pb2.Prize:
    return strategy_pb2.Prize(
        award_id=prize.award,
        tree_id=prize.tree or "",
        release=_release(prize.release, prize.release.timezone or zone) if prize.release else None,
        **prize.model_dump(exclude={"award", "tree", "release"}, exclude_none=True),
    )


def _release(release: raffle.Release, zone: str) -> strategy_pb2.Release:
    return strategy_pb2.Release(**_window(release, zone), daily=release.daily, timezone=zone)


def _node(node: raffle.Node) -> strategy_pb2.Node:
    fields = node.model_dump(exclude_none=True)
    return strategy_pb2.Node(award_id=fields.pop("award", None), **fields)


def _among_awards(message: Callable[..., M], written: raffle.Milestone | raffle.Pity) -> M:
    return message(award_ids=written.awards, **written.model_dump(exclude={"awards"}, exclude_none=True))


def _reward(reward: money.Reward) -> rebate_pb2.RewardTerms:
    return rebate_pb2.RewardTerms(
        credit=_credit(reward),
        sku=rebate_pb2.SkuReward(sku_id=reward.sku) if reward.sku else None,
        per_amount=reward.per or 0,
        max=reward.max or 0,
        streak=rebate_pb2.Streak(**reward.streak.model_dump(exclude_none=True)) if reward.streak else None,
    )


def _cap(cap: money.Cap) -> rebate_pb2.Cap:
    period = rebate_pb2.Period.Value(f"PERIOD_{cap.per.upper()}")
    return (
        rebate_pb2.Cap(period=period, times=cap.times)
        if cap.times
        else rebate_pb2.Cap(period=period, credit=_credit(cap))
    )


def _credit(written: money.Reward | money.Cap) -> rebate_pb2.CreditReward | None:
    return rebate_pb2.CreditReward(amount=written.credit, unit=written.unit or "") if written.credit else None


def _named(named: Named, campaign: str) -> dict[str, Any]:
    return {"campaign": campaign, **named.model_dump(include=set(Named.model_fields))}


def _schedule(scheduled: Scheduled, enum: str, suite_zone: str) -> dict[str, Any]:
    state = f"{enum}_STATE_{(scheduled.state or 'unspecified').upper()}"
    return {"state": state, **_window(scheduled, scheduled.timezone or suite_zone)}


def _window(written: Timed | raffle.Release, zone: str) -> dict[str, Any]:
    return {
        "begin_time": instant(written.begins, zone) if written.begins else None,
        "end_time": instant(written.ends, zone) if written.ends else None,
    }
