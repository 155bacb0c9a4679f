"""The checks that involve several values of a file, and need no running suite."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time

from windfall.cli.campaign import messages
from windfall.cli.campaign.changes import to_file_path
from windfall.cli.campaign.model.base import Timed
from windfall.cli.campaign.model.campaign import TIMED_SECTIONS, Campaign, Sku
from windfall.cli.campaign.model.expiry import Expiry
from windfall.cli.campaign.model.lotteries import Lottery
from windfall.cli.campaign.model.shop import Item
from windfall.cli.campaign.model.strategies import Release, Strategy
from windfall.cli.campaign.problems import KeyPath, Violation, did_you_mean, parse_path
from windfall.cli.parsing import to_utc
from windfall.errors import InvalidArgument
from windfall.fields import Fields
from windfall.raffle.domain.rates import to_weights
from windfall.strategy.admin.messages import parse_strategy
from windfall.strategy.domain.planning import StrategySpec, build_plan


def check_consistency(campaign: Campaign) -> Iterator[Violation]:
    for group in _unique_groups(campaign):
        lines: dict[object, int] = {}
        for path, value in group:
            if value in lines:
                yield path, f"{value!r} is already used on line {lines[value]}"
            lines.setdefault(value, campaign.source.line(path))
    for index, award in enumerate(campaign.awards):
        if award.credit and award.credit.max and award.credit.max < award.credit.min:
            yield ("awards", index, "credit", "max"), "is less than min"
        if award.credit and award.cost:
            yield ("awards", index, "cost"), "is not for a credit award, which costs what it pays"
        elif award.unit and not award.cost:
            yield ("awards", index, "unit"), "is the unit of cost; a credit award's goes inside `credit`"
    for index, strategy in enumerate(campaign.strategies):
        for path, cause in (*_check_odds(strategy), *_check_strategy(strategy, campaign)):
            yield ("strategies", index, *path), cause
    for index, rebate in enumerate(campaign.rebates):
        for position, reward in enumerate(rebate.rewards):
            if reward.sku and reward.unit:
                yield ("rebates", index, "rewards", position, "unit"), "goes with credit, not with a SKU"
            if reward.award and reward.unit:
                yield ("rebates", index, "rewards", position, "unit"), "goes with credit, not with an award"
            if reward.sku and reward.expires:
                cause = "goes with credit; for draws that lapse, give the SKU today_only"
                yield ("rebates", index, "rewards", position, "expires"), cause
        for position, cap in enumerate(rebate.caps):
            if cap.times and cap.unit:
                yield ("rebates", index, "caps", position, "unit"), "goes with credit, not with times"
    for path, sold in _priced(campaign):
        if sold.unit and isinstance(sold.price, dict):
            yield (*path, "unit"), "is for a price that is one amount, and this price names its own units"
    for index, item in enumerate(campaign.shop):
        if item.shared_stock and (item.release or item.stock is not None):
            yield ("shop", index, "shared_stock"), "takes the place of the item's own stock and release"
        elif item.release and item.stock is None:
            yield ("shop", index, "release"), "needs a stock to release"
    yield from check_windows(campaign, suite_zone=None)


def check_plans(campaign: Campaign) -> Iterator[Violation]:
    """Plan each strategy with the strategy service's own code, to find what it would refuse."""
    for index, strategy in enumerate(campaign.strategies):
        try:
            build_plan(strategy_spec_of(strategy, campaign, "UTC"))
        except InvalidArgument as refusal:
            yield to_violation(("strategies", index), refusal)


def strategy_spec_of(strategy: Strategy, campaign: Campaign, suite_zone: str) -> StrategySpec:
    """As the strategy service reads it. Raises InvalidArgument where the service would."""
    message = messages.strategy_message(strategy, campaign, suite_zone)
    return parse_strategy(Fields(message, "strategy."), suite_zone)


def to_violation(path: KeyPath, refusal: InvalidArgument) -> Violation:
    """Translate a service's refusal of the definition at this path into the file's keys."""
    steps = parse_path(refusal.metadata["field"])
    within = to_file_path(steps[1:] or steps)
    return (*path, *within), refusal.metadata.get("problem", refusal.message)


def check_windows(campaign: Campaign, suite_zone: str | None) -> Iterator[Violation]:
    """Check each window and each date of expiry whose zone is known."""
    for path, each, own_zone in windows(campaign):
        if not (zone := own_zone or suite_zone):
            continue
        for key, moment in (("begins", each.begins), ("ends", each.ends)):
            if moment:
                yield from _check_clock((*path, key), moment, zone)
        if each.begins and each.ends and to_utc(each.ends, zone) <= to_utc(each.begins, zone):
            yield (*path, "ends"), "must be after begins"
    for index, lottery in enumerate(campaign.lotteries):
        if (zone := lottery.timezone or suite_zone) and lottery.draw_at:
            path, draws_at = ("lotteries", index, "draw_at"), to_utc(lottery.draw_at, zone)
            yield from _check_clock(path, lottery.draw_at, zone)
            if lottery.ends and draws_at < to_utc(lottery.ends, zone):
                yield path, "can't be before ends, when entries close"
            elif lottery.begins and draws_at <= to_utc(lottery.begins, zone):
                yield path, "must be after begins"
    for path, expiry, own_zone in expiries(campaign):
        # A day has one end, even where the clocks change at midnight.
        if (zone := own_zone or suite_zone) and expiry.at and expiry.at.time() != time.min:
            yield from _check_clock(path, expiry.at, zone)


def _check_clock(path: KeyPath, moment: datetime, zone: str) -> Iterator[Violation]:
    if to_utc(moment, zone) != to_utc(moment.replace(fold=1), zone):
        yield path, f"the clocks of {zone} skip or repeat this time; add its UTC offset"


def windows(campaign: Campaign) -> Iterator[tuple[KeyPath, Timed | Release, str | None]]:
    """All that has `begins` and `ends`, with its path and the zone that the file gives it."""
    for section in TIMED_SECTIONS:
        for index, each in enumerate(getattr(campaign, section)):
            yield (section, index), each, each.timezone
    for index, strategy in enumerate(campaign.strategies):
        for position, prize in enumerate(strategy.prizes):
            if release := prize.release:
                path = "strategies", index, "prizes", position, "release"
                yield path, release, release.timezone or campaign.zone_of(strategy)
    for index, stock in enumerate(campaign.stocks):
        if release := stock.release:
            yield ("stocks", index, "release"), release, release.timezone or campaign.timezone
    for index, item in enumerate(campaign.shop):
        if release := item.release:
            yield ("shop", index, "release"), release, release.timezone or item.timezone


def expiries(campaign: Campaign) -> Iterator[tuple[KeyPath, Expiry, str | None]]:
    """Every `expires`, with its path and the zone that the file gives it."""
    for index, unit in enumerate(campaign.units):
        if expiry := unit.expires:
            yield ("units", index, "expires"), expiry, expiry.timezone or campaign.timezone
    for index, award in enumerate(campaign.awards):
        if award.credit and (expiry := award.credit.expires):
            yield ("awards", index, "credit", "expires"), expiry, expiry.timezone or campaign.timezone
    for index, rebate in enumerate(campaign.rebates):
        for position, reward in enumerate(rebate.rewards):
            if expiry := reward.expires:
                path = "rebates", index, "rewards", position, "expires"
                yield path, expiry, expiry.timezone or rebate.timezone


def _priced(campaign: Campaign) -> Iterator[tuple[KeyPath, Item | Lottery | Sku]]:
    for index, activity in enumerate(campaign.activities):
        for position, sku in enumerate(activity.skus):
            yield ("activities", index, "skus", position), sku
    for index, item in enumerate(campaign.shop):
        yield ("shop", index), item
    for index, lottery in enumerate(campaign.lotteries):
        yield ("lotteries", index), lottery


def _unique_groups(campaign: Campaign) -> Iterator[Iterable[tuple[KeyPath, object]]]:
    """Groups of values, each with its path. No value may appear twice in a group."""
    for section in ("units", "awards", "stocks", "strategies", *TIMED_SECTIONS):
        yield [((section, index, "id"), each.id) for index, each in enumerate(getattr(campaign, section))]
    yield [(("budgets", index, "unit"), each.unit) for index, each in enumerate(campaign.budgets)]
    yield [
        (("activities", index, "skus", position, "id"), sku.id)
        for index, activity in enumerate(campaign.activities)
        for position, sku in enumerate(activity.skus)
    ]
    for index, lottery in enumerate(campaign.lotteries):
        yield [
            (("lotteries", index, "tiers", n, "id" if each.id else "award"), each.id or each.award)
            for n, each in enumerate(lottery.tiers)
        ]
    for index, strategy in enumerate(campaign.strategies):
        at = ("strategies", index)
        yield [
            ((*at, "prizes", n, "id" if each.id else "award"), each.id or each.award)
            for n, each in enumerate(strategy.prizes)
        ]
        yield [
            ((*at, "milestones", n, "at"), each.at) for n, each in enumerate(strategy.milestones) if each.at
        ]


def _check_odds(strategy: Strategy) -> Iterator[Violation]:
    try:
        to_weights([prize.rate or prize.weight or 0 for prize in strategy.prizes], "prizes")
    except InvalidArgument as error:
        yield parse_path(error.metadata["field"]), error.metadata["problem"]


def _check_strategy(strategy: Strategy, campaign: Campaign) -> Iterator[Violation]:
    if not strategy.fallback:
        if any(
            (prize.stock is not None or prize.shared_stock or prize.unlock_after) and not prize.tree
            for prize in strategy.prizes
        ):
            yield ("fallback",), "is required when a prize has stock or unlock_after"
        if strategy.blacklist.users and not strategy.blacklist.award:
            yield ("blacklist", "award"), "is required when the strategy has no fallback"
    for index, prize in enumerate(strategy.prizes):
        if prize.release and not prize.release.timezone and len(campaign.zones_of(strategy)) > 1:
            yield ("prizes", index, "release", "timezone"), "is required, as the activities' zones differ"
    awards = {prize.award for prize in strategy.prizes}
    for section in ("milestones", "pity"):
        for index, each in enumerate(getattr(strategy, section)):
            for position, award in enumerate(each.awards):
                if award not in awards:
                    cause = f"no prize of this strategy gives {award!r}{did_you_mean(award, awards)}"
                    yield (section, index, "awards", position), cause
