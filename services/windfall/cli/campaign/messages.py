"""A campaign file's definitions as the services take them."""

from dataclasses import dataclass
from typing import Any

from windfall.api.activity.v1 import activity_pb2
from windfall.api.award.v1 import award_pb2
from windfall.api.rebate.v1 import rebate_pb2
from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.campaign import model
from windfall.cli.campaign.checks import instant


@dataclass(frozen=True)
class Definitions:
    """Each kind by id, in the file's order. They are as written: no service has filled in its defaults."""

    awards: dict[str, award_pb2.Award]
    strategies: dict[str, strategy_pb2.Strategy]
    activities: dict[str, activity_pb2.Activity]
    rebates: dict[str, rebate_pb2.Rebate]


def definitions(campaign: model.Campaign, suite_zone: str) -> Definitions:
    """Needs no server. A time with no zone of its own is read in `suite_zone`."""
    name = campaign.campaign
    return Definitions(
        {each.id: award(each, name) for each in campaign.awards},
        {each.id: strategy(each, name) for each in campaign.strategies},
        {each.id: activity(each, name, suite_zone) for each in campaign.activities},
        {each.id: rebate(each, name, suite_zone) for each in campaign.rebates},
    )


def award(award: model.Award, campaign: str) -> award_pb2.Award:
    return award_pb2.Award(campaign=campaign, **award.model_dump(exclude_none=True))


def strategy(strategy: model.Strategy, campaign: str) -> strategy_pb2.Strategy:
    return strategy_pb2.Strategy(
        **_named(strategy, campaign),
        prizes=[
            strategy_pb2.Prize(award_id=prize.award, **prize.model_dump(exclude={"award"}, exclude_none=True))
            for prize in strategy.prizes
        ],
        fallback_award_id=strategy.fallback or "",
        milestones=[
            strategy_pb2.Milestone(at=each.at, award_ids=each.awards) for each in strategy.milestones
        ],
        blacklist_award_id=strategy.blacklist.award or "",
    )


def activity(activity: model.Activity, campaign: str, suite_zone: str) -> activity_pb2.Activity:
    return activity_pb2.Activity(
        **_named(activity, campaign),
        **_schedule(activity, "ACTIVITY", suite_zone),
        strategy_id=activity.strategy,
        timezone=activity.timezone or "",
        skus=[activity_pb2.Sku(**sku.model_dump(exclude_none=True)) for sku in activity.skus],
    )


def rebate(rebate: model.Rebate, campaign: str, suite_zone: str) -> rebate_pb2.Rebate:
    return rebate_pb2.Rebate(
        **_named(rebate, campaign),
        **_schedule(rebate, "REBATE", suite_zone),
        behavior=rebate.behavior,
        min_amount=rebate.min_amount,
        rewards=[_reward(reward) for reward in rebate.rewards],
    )


def _reward(reward: model.Reward) -> rebate_pb2.RewardTerms:
    if reward.credit:
        return rebate_pb2.RewardTerms(
            credit=rebate_pb2.CreditReward(amount=reward.credit, unit=reward.unit or "")
        )
    return rebate_pb2.RewardTerms(sku=rebate_pb2.SkuReward(sku_id=reward.sku or ""))


def _named(named: model.Named, campaign: str) -> dict[str, Any]:
    return {"campaign": campaign, **named.model_dump(include=set(model.Named.model_fields))}


def _schedule(scheduled: model.Scheduled, enum: str, suite_zone: str) -> dict[str, Any]:
    zone = scheduled.timezone or suite_zone
    return {
        "state": f"{enum}_STATE_{(scheduled.state or 'unspecified').upper()}",
        "begin_time": instant(scheduled.begins, zone) if scheduled.begins else None,
        "end_time": instant(scheduled.ends, zone) if scheduled.ends else None,
    }
