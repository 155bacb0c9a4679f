"""Rules that span several values of a file, and need no suite."""

from collections.abc import Iterable, Iterator

from windfall.cli.campaign import messages
from windfall.cli.campaign.changes import in_file
from windfall.cli.campaign.model import Campaign
from windfall.cli.campaign.parts import Timed
from windfall.cli.campaign.problems import Fault, Place, did_you_mean, undotted
from windfall.cli.campaign.raffle import Release, Strategy
from windfall.cli.campaign.spelling import instant
from windfall.errors import InvalidArgument
from windfall.rpc import Fields
from windfall.strategy.designs import design_of
from windfall.strategy.domain.design import draw_up
from windfall.strategy.domain.rates import weigh
from windfall.values import DEFAULT_UNIT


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
        if award.credit and award.cost:
            yield ("awards", index, "cost"), "is not for a credit award, which costs what it pays"
        elif award.unit and not award.cost:
            yield ("awards", index, "unit"), "is the unit of cost; a credit award's goes inside `credit`"
    for index, strategy in enumerate(campaign.strategies):
        for place, cause in (*_odds(strategy), *_rules(strategy, campaign)):
            yield ("strategies", index, *place), cause
    for index, rebate in enumerate(campaign.rebates):
        for position, reward in enumerate(rebate.rewards):
            if reward.sku and reward.unit:
                yield ("rebates", index, "rewards", position, "unit"), "goes with credit, not with a SKU"
        for position, cap in enumerate(rebate.caps):
            if cap.times and cap.unit:
                yield ("rebates", index, "caps", position, "unit"), "goes with credit, not with times"
    yield from windows(campaign, suite_zone=None)


def warnings(campaign: Campaign) -> Iterator[str]:
    """What is allowed, and is probably not meant."""
    strategies = {strategy.id: strategy for strategy in campaign.strategies}
    paid_in = {award.credit.unit or DEFAULT_UNIT for award in campaign.awards if award.credit}
    paid_in |= {r.unit or DEFAULT_UNIT for rebate in campaign.rebates for r in rebate.rewards if r.credit}
    for budget in campaign.budgets:
        if paid_in and budget.unit not in paid_in:
            yield f"the budget is in {budget.unit}, but this file pays in {', '.join(sorted(paid_in))}"
    for activity in campaign.activities:
        if not (activity.free_per_day or activity.skus):
            yield f"nobody can get a draw in {activity.id}: it has no SKU and no free_per_day"
        if activity.daily_limit and (strategy := strategies.get(activity.strategy)):
            promised = set().union(
                *(m.awards for m in strategy.milestones), *(p.awards for p in strategy.pity)
            )
            for prize in strategy.prizes:
                if prize.unlock_after >= activity.daily_limit and prize.award not in promised:
                    yield f"{prize.award} never unlocks in {activity.id}, whose daily_limit is too low"


def rules(campaign: Campaign) -> Iterator[Fault]:
    """What the strategy service would refuse, found by its own code."""
    for index, strategy in enumerate(campaign.strategies):
        try:
            draw_up(design_of(Fields(messages.strategy(strategy, campaign, "UTC"), "strategy."), "UTC"))
        except InvalidArgument as refusal:
            yield fault_of(("strategies", index), refusal)


def fault_of(place: Place, refusal: InvalidArgument) -> Fault:
    """A service's refusal of the definition at this place, in the file's terms."""
    steps = undotted(refusal.metadata["field"])
    within = in_file(steps[1:] or steps)
    return (*place, *within), refusal.metadata.get("problem", refusal.message)


def windows(campaign: Campaign, suite_zone: str | None) -> Iterator[Fault]:
    """Check each window whose zone is known."""
    for place, each, own_zone in _windows(campaign):
        if not (zone := own_zone or suite_zone):
            continue
        for key, moment in (("begins", each.begins), ("ends", each.ends)):
            if moment and instant(moment, zone) != instant(moment.replace(fold=1), zone):
                yield (*place, key), f"the clocks of {zone} skip or repeat this time; add its UTC offset"
        if each.begins and each.ends and instant(each.ends, zone) <= instant(each.begins, zone):
            yield (*place, "ends"), "must be after begins"


def _windows(campaign: Campaign) -> Iterator[tuple[Place, Timed | Release, str | None]]:
    for section in ("activities", "rebates", "rains"):
        for index, each in enumerate(getattr(campaign, section)):
            yield (section, index), each, each.timezone
    for index, strategy in enumerate(campaign.strategies):
        for position, prize in enumerate(strategy.prizes):
            if release := prize.release:
                place = "strategies", index, "prizes", position, "release"
                yield place, release, release.timezone or campaign.zone_of(strategy)


def _things_that_must_differ(campaign: Campaign) -> Iterator[Iterable[tuple[Place, object]]]:
    for section in ("awards", "strategies", "activities", "rebates", "rains"):
        yield [((section, index, "id"), each.id) for index, each in enumerate(getattr(campaign, section))]
    yield [(("budgets", index, "unit"), each.unit) for index, each in enumerate(campaign.budgets)]
    yield [
        (("activities", index, "skus", position, "id"), sku.id)
        for index, activity in enumerate(campaign.activities)
        for position, sku in enumerate(activity.skus)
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


def _odds(strategy: Strategy) -> Iterator[Fault]:
    try:
        weigh([prize.rate or prize.weight or 0 for prize in strategy.prizes], "prizes")
    except InvalidArgument as error:
        yield undotted(error.metadata["field"]), error.metadata["problem"]


def _rules(strategy: Strategy, campaign: Campaign) -> Iterator[Fault]:
    if not strategy.fallback:
        if any(
            (prize.stock is not None or prize.unlock_after) and not prize.tree for prize in strategy.prizes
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
