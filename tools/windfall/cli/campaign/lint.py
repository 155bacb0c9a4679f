"""Warnings about what a campaign file may say, but probably doesn't mean."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from windfall.cli.campaign.changes import Change
from windfall.cli.campaign.checks import expiries, strategy_spec_of, windows
from windfall.cli.campaign.model.campaign import Activity, Campaign
from windfall.cli.campaign.model.prices import by_unit
from windfall.cli.campaign.model.strategies import Release, Strategy
from windfall.cli.output import moment, money
from windfall.cli.parsing import to_utc
from windfall.strategy.domain.planning import build_plan
from windfall.values import DEFAULT_UNIT
from windfall.values.zones import zone_warning


def warnings(campaign: Campaign) -> Iterator[str]:
    """The warnings that need only the file."""
    strategies = {strategy.id: strategy for strategy in campaign.strategies}
    paid_in = {award.credit.unit or DEFAULT_UNIT for award in campaign.awards if award.credit}
    paid_in |= {r.unit or DEFAULT_UNIT for rebate in campaign.rebates for r in rebate.rewards if r.credit}
    for budget in campaign.budgets:
        if paid_in and budget.unit not in paid_in:
            yield f"the budget is in {budget.unit}, but this file pays in {', '.join(sorted(paid_in))}"
    for activity in campaign.activities:
        if not (activity.free_per_day or activity.skus):
            yield f"nobody can get a draw in {activity.id}: it has no SKU and no free_per_day"
        used = [strategies[id] for id in dict.fromkeys(activity.strategies) if id in strategies]
        yield from dict.fromkeys(_strategy_warnings(campaign, activity, used))
    credits = {award.id: award.credit for award in campaign.awards}
    for item in campaign.shop:
        if credit := credits.get(item.award):
            unit, price = credit.unit or DEFAULT_UNIT, by_unit(item.price, item.unit)
            if list(price) == [unit] and credit.min + (credit.max or credit.min) > 2 * price[unit]:
                yield f"the item {item.id} pays more {unit} than it costs, so users gain credit by buying it"
    budgeted = {budget.unit for budget in campaign.budgets}
    for lottery in campaign.lotteries:
        paid = {each.unit or DEFAULT_UNIT for tier in lottery.tiers if (each := credits.get(tier.award))}
        for unit in sorted(paid & budgeted):
            yield f"the lottery {lottery.id} pays its prizes outside the budget of {unit}"
    zones = dict.fromkeys(zone for _, _, zone in (*windows(campaign), *expiries(campaign)) if zone)
    yield from filter(None, map(zone_warning, zones))


def _strategy_warnings(campaign: Campaign, activity: Activity, strategies: list[Strategy]) -> Iterator[str]:
    blacklisted = {user for each in strategies for user in each.blacklist.users}
    counted = {each.id: _counted_wins(campaign, each) if strategies[1:] else set() for each in strategies}
    for each in strategies:
        guaranteed = set().union(*(m.awards for m in each.milestones), *(p.awards for p in each.pity))
        for prize in each.prizes:
            if 0 < (activity.daily_limit or 0) <= prize.unlock_after and prize.award not in guaranteed:
                yield f"{prize.award} never unlocks in {activity.id}, whose daily_limit is too low"
        if missing := blacklisted.difference(each.blacklist.users):
            yield f"{min(missing)} is blacklisted in {activity.id}, but not under its strategy {each.id}"
        given = {prize.award for prize in each.prizes}
        for award, period in sorted(set().union(*counted.values()) - counted[each.id]):
            if award in given:
                yield (
                    f"{activity.id} limits the wins of {award} (per: {period}), "
                    f"but those under its strategy {each.id} don't count"
                )


def _counted_wins(campaign: Campaign, strategy: Strategy) -> set[tuple[str, str]]:
    plan = build_plan(strategy_spec_of(strategy, campaign, "UTC"))
    return {(award, period) for award, periods in plan.counted_wins.items() for period in periods}


def date_warnings(
    campaign: Campaign, changes: Sequence[Change], suite_zone: str, now: datetime
) -> Iterator[str]:
    """The warnings about dates in the past. A rain or a release that is already under way gets none."""

    def passed(time: datetime | None, zone: str | None, by: timedelta = timedelta(0)) -> str:
        instant = time and to_utc(time, zone or suite_zone)
        return moment(instant) if instant and instant + by <= now else ""

    changed = {(change.kind, change.id): change for change in changes}
    for rain in campaign.rains:
        change = changed.get(("rain", rain.id))
        if change and change.action == "create" and (began := passed(rain.begins, rain.timezone)):
            yield (
                f"the rain {rain.id} begins in the past, at {began}, so its {money(rain.total, rain.unit)} "
                "can be grabbed as soon as it is applied; `windfall close` ends a rain"
            )
    for kind, definitions, effect in (
        ("activity", campaign.activities, "nobody can draw in it"),
        ("item", campaign.shop, "nobody can buy it"),
        ("rebate", campaign.rebates, "nothing that users do from now on earns it"),
    ):
        for each in definitions:
            if each.state != "closed" and (ended := passed(each.ends, each.timezone)):
                yield f"the {kind} {each.id} ended at {ended}, so {effect}"
    for lottery in campaign.lotteries:
        change = changed.get(("lottery", lottery.id))
        if change and (closed := passed(lottery.ends or lottery.draw_at, lottery.timezone)):
            yield f"the entries of the lottery {lottery.id} close at {closed}, so nobody can enter it"
    for path, expiry, zone in expiries(campaign):
        if expired := passed(expiry.at, zone):
            owner = getattr(campaign, str(path[0]))[path[1]]
            if getattr(owner, "state", None) != "closed":
                kind = str(path[0]).removesuffix("s")
                yield f"credit from the {kind} {owner.id} expired at {expired}, so nobody can spend it"
    for name, release, zone, verb in _changed_releases(campaign, changed):
        if ended := passed(release.ends, zone):
            yield f"the release of {name} ended at {ended}, so all its stock can be {verb} at once"
        elif began := passed(release.begins, zone, by=timedelta(days=1)):
            yield f"the release of {name} began at {began}, so all that is due can be {verb} at once"


def _changed_releases(
    campaign: Campaign, changed: dict[tuple[str, str], Change]
) -> Iterator[tuple[str, Release, str | None, str]]:
    """Each with the name of what it releases, its zone, and how users get that."""

    def differs(kind: str, id: str, prefix: str) -> bool:
        change = changed.get((kind, id))
        return change is not None and any(each.field.startswith(prefix) for each in change.differences)

    for strategy in campaign.strategies:
        for prize in strategy.prizes:
            name, release = prize.id or prize.award, prize.release
            if release and differs("strategy", strategy.id, f"prizes[{name}].release."):
                yield name, release, release.timezone or campaign.zone_of(strategy), "won"
    for stock in campaign.stocks:
        if stock.release and differs("stock", stock.id, "release."):
            yield stock.id, stock.release, stock.release.timezone or campaign.timezone, "taken"
    for item in campaign.shop:
        if item.release and differs("item", item.id, "release."):
            yield item.id, item.release, item.release.timezone or item.timezone, "bought"
