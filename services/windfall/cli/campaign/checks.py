"""Rules that span several values of a file, and need no suite."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from windfall.cli.campaign.model import Campaign, Scheduled, Strategy
from windfall.cli.campaign.problems import Fault, Place, did_you_mean, undotted
from windfall.errors import InvalidArgument
from windfall.strategy.domain.rates import weigh


def faults(campaign: Campaign) -> Iterator[Fault]:
    for ids in _things_that_must_differ(campaign):
        lines: dict[object, int] = {}
        for place, value in ids:
            if value in lines:
                yield place, f"{value!r} is already used on line {lines[value]}"
            lines.setdefault(value, campaign.source.line(place))
    for index, award in enumerate(campaign.awards):
        if award.credit and award.credit.max and award.credit.max < award.credit.min:
            yield ("awards", index, "credit", "max"), "is less than min"
    for index, strategy in enumerate(campaign.strategies):
        for place, cause in (*_odds(strategy), *_rules(strategy)):
            yield ("strategies", index, *place), cause
    for index, rebate in enumerate(campaign.rebates):
        for position, reward in enumerate(rebate.rewards):
            if reward.sku and reward.unit:
                yield ("rebates", index, "rewards", position, "unit"), "goes with credit, not with a SKU"
    yield from windows(campaign, suite_zone=None)


def windows(campaign: Campaign, suite_zone: str | None) -> Iterator[Fault]:
    """Check each window whose zone is known."""
    scheduled: list[tuple[Place, Scheduled]] = [
        *((("activities", index), each) for index, each in enumerate(campaign.activities)),
        *((("rebates", index), each) for index, each in enumerate(campaign.rebates)),
    ]
    for place, each in scheduled:
        if not (zone := each.timezone or suite_zone):
            continue
        for key, moment in (("begins", each.begins), ("ends", each.ends)):
            if moment and instant(moment, zone) != instant(moment.replace(fold=1), zone):
                yield (*place, key), f"the clocks of {zone} skip or repeat this time; add its UTC offset"
        if each.begins and each.ends and instant(each.ends, zone) <= instant(each.begins, zone):
            yield (*place, "ends"), "must be after begins"


def instant(moment: datetime, zone: str) -> datetime:
    return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)


def _things_that_must_differ(campaign: Campaign) -> Iterator[Iterable[tuple[Place, object]]]:
    for section in ("awards", "strategies", "activities", "rebates"):
        yield [((section, index, "id"), each.id) for index, each in enumerate(getattr(campaign, section))]
    yield [
        (("activities", index, "skus", position, "id"), sku.id)
        for index, activity in enumerate(campaign.activities)
        for position, sku in enumerate(activity.skus)
    ]
    for index, strategy in enumerate(campaign.strategies):
        at = ("strategies", index)
        yield [((*at, "prizes", n, "id"), each.id or each.award) for n, each in enumerate(strategy.prizes)]
        yield [((*at, "milestones", n, "at"), each.at) for n, each in enumerate(strategy.milestones)]


def _odds(strategy: Strategy) -> Iterator[Fault]:
    try:
        weigh([prize.rate or prize.weight or 0 for prize in strategy.prizes], "prizes")
    except InvalidArgument as error:
        yield undotted(error.metadata["field"]), error.metadata["problem"]


def _rules(strategy: Strategy) -> Iterator[Fault]:
    if not strategy.fallback:
        if any(prize.stock is not None or prize.unlock_after for prize in strategy.prizes):
            yield ("fallback",), "is required when a prize has stock or unlock_after"
        if strategy.blacklist.users and not strategy.blacklist.award:
            yield ("blacklist", "award"), "is required when the strategy has no fallback"
    awards = {prize.award for prize in strategy.prizes}
    for index, milestone in enumerate(strategy.milestones):
        for position, award in enumerate(milestone.awards):
            if award not in awards:
                cause = f"no prize of this strategy gives {award!r}{did_you_mean(award, awards)}"
                yield ("milestones", index, "awards", position), cause
