"""Turning a campaign file's definitions into the messages that the services take."""

from typing import Any

from windfall.api.activity.v1 import activity_pb2, lottery_pb2
from windfall.api.award.v1 import award_pb2
from windfall.api.credit.v1 import credit_pb2
from windfall.api.rebate.v1 import rebate_pb2
from windfall.api.redpacket.v1 import redpacket_pb2
from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.campaign.model import campaign as model
from windfall.cli.campaign.model import lotteries, money, shop, strategies
from windfall.cli.campaign.model.base import Named, Scheduled, Timed
from windfall.cli.campaign.model.expiry import Expiry
from windfall.cli.campaign.model.prices import by_unit
from windfall.cli.parsing import to_utc


def unit_message(unit: money.Unit, campaign: str, zone: str) -> credit_pb2.Unit:
    fields = unit.model_dump(exclude={"expires"}, exclude_none=True)
    return credit_pb2.Unit(campaign=campaign, expiry=_expiry_message(unit.expires, zone), **fields)


def award_message(award: model.Award, campaign: str, zone: str = "UTC") -> award_pb2.Award:
    fields = award.model_dump(exclude={"unit": True, "credit": {"expires"}}, exclude_none=True)
    if award.credit:
        fields["credit"]["expiry"] = _expiry_message(award.credit.expires, zone)
    return award_pb2.Award(campaign=campaign, cost_unit=award.unit or "", **fields)


def stock_message(stock: strategies.Stock, campaign: str, zone: str) -> strategy_pb2.Stock:
    release = _release_message(stock.release, stock.release.timezone or zone) if stock.release else None
    return strategy_pb2.Stock(campaign=campaign, release=release, **stock.model_dump(exclude={"release"}))


def strategy_message(
    strategy: strategies.Strategy, campaign: model.Campaign, suite_zone: str
) -> strategy_pb2.Strategy:
    zone = campaign.zone_of(strategy) or suite_zone
    return strategy_pb2.Strategy(
        **_named_fields(strategy, campaign.campaign),
        prizes=[_prize_message(prize, zone) for prize in strategy.prizes],
        fallback_award_id=strategy.fallback or "",
        milestones=map(_milestone_message, strategy.milestones),
        pity=map(_pity_message, strategy.pity),
        trees=[
            strategy_pb2.Tree(id=tree.id, nodes=map(_node_message, tree.nodes)) for tree in strategy.trees
        ],
        blacklist_award_id=strategy.blacklist.award or "",
    )


def activity_message(activity: model.Activity, campaign: str, suite_zone: str) -> activity_pb2.Activity:
    limits = {"free_per_day", "daily_limit", "draw_cap", "channels", "segments"}
    return activity_pb2.Activity(
        **_named_fields(activity, campaign),
        **_schedule_fields(activity, "ACTIVITY", suite_zone),
        **activity.model_dump(include=limits, exclude_none=True),
        skus=map(_sku_message, activity.skus),
        strategy_id=activity.strategy,
        segment_odds=[
            activity_pb2.SegmentOdds(segment=each.segment, strategy_id=each.strategy)
            for each in activity.segment_odds
        ],
        timezone=activity.timezone or "",
    )


def item_message(item: shop.Item, campaign: str, suite_zone: str) -> activity_pb2.Item:
    limits = {"stock", "purchase_limit", "daily_limit", "weekly_limit", "monthly_limit", "segments"}
    zone, release = item.timezone or suite_zone, item.release
    return activity_pb2.Item(
        **_named_fields(item, campaign),
        **_schedule_fields(item, "ITEM", suite_zone),
        **item.model_dump(include=limits, exclude_none=True),
        award_id=item.award,
        stock_id=item.shared_stock or "",
        prices=_price_messages(item),
        release=_release_message(release, release.timezone or zone) if release else None,
        timezone=item.timezone or "",
    )


def lottery_message(lottery: lotteries.Lottery, campaign: str, suite_zone: str) -> lottery_pb2.Lottery:
    same = {"max_tickets", "invited_only", "public_value_source", "segments"}
    zone, prices = lottery.timezone or suite_zone, by_unit(lottery.price, lottery.unit)
    draw: dict[str, Any] = {"draw_time": to_utc(lottery.draw_at, zone)} if lottery.draw_at else {}
    return lottery_pb2.Lottery(
        **draw,
        **_named_fields(lottery, campaign),
        **_window_fields(lottery, zone),
        **lottery.model_dump(include=same, exclude_none=True),
        tiers=[
            lottery_pb2.Tier(award_id=tier.award, **tier.model_dump(exclude={"award"}, exclude_none=True))
            for tier in lottery.tiers
        ],
        prices=[credit_pb2.Price(unit=unit, amount=amount) for unit, amount in prices.items()],
        timezone=lottery.timezone or "",
    )


def rebate_message(rebate: money.Rebate, campaign: str, suite_zone: str) -> rebate_pb2.Rebate:
    streaks = rebate.streaks.model_dump(exclude_defaults=True) if rebate.streaks else {}
    return rebate_pb2.Rebate(
        **_named_fields(rebate, campaign),
        **_schedule_fields(rebate, "REBATE", suite_zone),
        behavior=rebate.behavior,
        min_amount=rebate.min_amount,
        rewards=[_reward_message(reward, rebate.timezone or suite_zone) for reward in rebate.rewards],
        caps=map(_cap_message, rebate.caps),
        collect_shortfall=rebate.collect_shortfall,
        restore_caps=rebate.restore_caps,
        streaks=rebate_pb2.StreakCounting(**streaks) if streaks else None,
        make_up=rebate_pb2.MakeUpTerms(**_fields_with_period(rebate.make_up)) if rebate.make_up else None,
        task=rebate_pb2.Task(**_fields_with_period(rebate.task)) if rebate.task else None,
        segments=rebate.segments,
    )


def rain_message(rain: money.Rain, campaign: str, suite_zone: str) -> redpacket_pb2.Rain:
    unchanged_keys = {"greeting", "unit", "total", "count", "min_share", "max_share", "segments"}
    return redpacket_pb2.Rain(
        **_named_fields(rain, campaign),
        **_window_fields(rain, rain.timezone or suite_zone),
        **rain.model_dump(include=unchanged_keys, exclude_none=True),
        funder_company_id=rain.company,
        sender_id=rain.sender or "",
        split=redpacket_pb2.Split.Value(f"SPLIT_{rain.split.upper()}"),
    )


def _sku_message(sku: model.Sku) -> activity_pb2.Sku:
    if isinstance(sku.price, int):
        return activity_pb2.Sku(**sku.model_dump(exclude_none=True))
    first, *others = _price_messages(sku)
    fields = sku.model_dump(exclude={"price", "unit"}, exclude_none=True)
    return activity_pb2.Sku(price=first.amount, unit=first.unit, extra_prices=others, **fields)


def _price_messages(sold: model.Sku | shop.Item) -> list[credit_pb2.Price]:
    return [credit_pb2.Price(unit=unit, amount=n) for unit, n in by_unit(sold.price, sold.unit).items()]


def _expiry_message(expiry: Expiry | None, default_zone: str) -> credit_pb2.Expiry | None:
    if expiry is None:
        return None
    zone = expiry.timezone or default_zone
    fields: dict[str, Any]
    if expiry.after:
        fields = {"after": expiry.after}
    elif expiry.at:
        fields = {"expire_time": to_utc(expiry.at, zone)}
    else:
        fields = {"end_of_month": expiry.months, "end_of_year": expiry.years, "timezone": zone}
    return credit_pb2.Expiry(**fields)


def _prize_message(prize: strategies.Prize, zone: str) -> strategy_pb2.Prize:
    return strategy_pb2.Prize(
        award_id=prize.award,
        tree_id=prize.tree or "",
        stock_id=prize.shared_stock or "",
        release=_release_message(prize.release, prize.release.timezone or zone) if prize.release else None,
        **prize.model_dump(exclude={"award", "tree", "release", "shared_stock"}, exclude_none=True),
    )


def _release_message(release: strategies.Release, zone: str) -> strategy_pb2.Release:
    return strategy_pb2.Release(**_window_fields(release, zone), daily=release.daily, timezone=zone)


def _node_message(node: strategies.Node) -> strategy_pb2.Node:
    fields = node.model_dump(exclude={"among", "per"}, exclude_none=True)
    if node.per != "ever":
        fields["period"] = f"WIN_PERIOD_{node.per.upper()}"
    return strategy_pb2.Node(award_id=fields.pop("award", None), among_award_ids=node.among, **fields)


def _milestone_message(milestone: strategies.Milestone) -> strategy_pb2.Milestone:
    when = milestone.model_dump(exclude={"awards"}, exclude_none=True)
    return strategy_pb2.Milestone(award_ids=milestone.awards, **when)


def _pity_message(pity: strategies.Pity) -> strategy_pb2.Pity:
    return strategy_pb2.Pity(
        award_ids=pity.awards,
        featured_award_ids=pity.featured,
        also_reset_by_award_ids=pity.also_reset_by,
        **pity.model_dump(exclude={"awards", "featured", "also_reset_by"}, exclude_none=True),
    )


def _reward_message(reward: money.Reward, zone: str) -> rebate_pb2.RewardTerms:
    gift: dict[str, Any] = {"award_id": reward.award}  # None leaves the oneof to the others
    return rebate_pb2.RewardTerms(
        credit=_credit_message(reward),
        sku=rebate_pb2.SkuReward(sku_id=reward.sku) if reward.sku else None,
        **gift,
        up_to=reward.up_to or 0,
        days_in_month=reward.days_in_month or 0,
        per_amount=reward.per or 0,
        max=reward.max or 0,
        expiry=_expiry_message(reward.expires, zone),
        streak=rebate_pb2.Streak(**reward.streak.model_dump(exclude_none=True)) if reward.streak else None,
    )


def _cap_message(cap: money.Cap) -> rebate_pb2.Cap:
    period = _period(cap.per)
    return (
        rebate_pb2.Cap(period=period, times=cap.times)
        if cap.times
        else rebate_pb2.Cap(period=period, credit=_credit_message(cap))
    )


def _fields_with_period(spec: money.MakeUp | money.Task) -> dict[str, Any]:
    return {"period": _period(spec.per), **spec.model_dump(exclude={"per"}, exclude_none=True)}


def _period(name: str) -> rebate_pb2.Period.ValueType:
    return rebate_pb2.Period.Value(f"PERIOD_{name.upper()}")


def _credit_message(spec: money.Reward | money.Cap) -> rebate_pb2.CreditReward | None:
    return rebate_pb2.CreditReward(amount=spec.credit, unit=spec.unit or "") if spec.credit else None


def _named_fields(named: Named, campaign: str) -> dict[str, Any]:
    return {"campaign": campaign, **named.model_dump(include=set(Named.model_fields))}


def _schedule_fields(scheduled: Scheduled | shop.Item, enum: str, suite_zone: str) -> dict[str, Any]:
    state = f"{enum}_STATE_{(scheduled.state or 'unspecified').upper()}"
    return {"state": state, **_window_fields(scheduled, scheduled.timezone or suite_zone)}


def _window_fields(spec: Timed | strategies.Release, zone: str) -> dict[str, Any]:
    return {
        "begin_time": to_utc(spec.begins, zone) if spec.begins else None,
        "end_time": to_utc(spec.ends, zone) if spec.ends else None,
    }
