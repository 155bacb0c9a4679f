"""What a campaign file's rebates pay users who do each one's behaviour once on every day."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from windfall.cli.campaign import messages
from windfall.cli.campaign.model.campaign import Award, Campaign
from windfall.cli.campaign.model.money import Rebate
from windfall.cli.output import counted, money, out, print_table
from windfall.cli.simulate.spec import not_in_file
from windfall.fields import Fields
from windfall.rebate.admin.checks import normalise_rebate
from windfall.rebate.domain.attendance import Attendance, NewCheckIn
from windfall.rebate.domain.caps import UsageKey, apply_caps, limits_on
from windfall.rebate.domain.days import day_of, start_of
from windfall.rebate.domain.rules import Behavior, Earning, RebateRule, RewardSpec
from windfall.rebate.domain.tasks import Goal, Progress
from windfall.rebate.rewards.parsing import parse_rule
from windfall.settings import Settings
from windfall.values import DEFAULT_UNIT, system_clock

DEFAULT_DAYS = 30


@dataclass(frozen=True)
class RewardReport:
    reward: str
    times: int  # that one user earns it
    cost: int  # for all the users, with each random amount at the middle of its range
    most: int  # with each at its top
    unit: str


@dataclass(frozen=True)
class RebateReport:
    rebate_id: str
    users: int
    days: int
    rewards: list[RewardReport]


def report_rebates(campaign: Campaign, users: int, days: int, amount: int) -> list[RebateReport]:
    awards = {award.id: award for award in campaign.awards}
    zone = campaign.timezone or Settings().timezone.key
    reports = []
    for rebate in campaign.rebates:
        rule = _rule_of(rebate, campaign, awards, zone)
        (times, usual), (_, most) = (
            _earn(_with_fixed_amounts(rule, top=top), days, amount, ZoneInfo(zone)) for top in (False, True)
        )
        rewards = []
        for place, spec in enumerate(rule.rewards):
            award = None if spec.unit else awards.get(spec.award_id)
            each, unit = (1, spec.unit) if spec.unit else (award.cost, award.unit) if award else (0, "")
            costs = (users * each * paid[place] for paid in (usual, most))
            name = spec.award_id or spec.sku_id or _amounts(spec)
            rewards.append(RewardReport(name, times[place], next(costs), next(costs), unit or DEFAULT_UNIT))
        reports.append(RebateReport(rebate.id, users, days, rewards))
    return reports


def _rule_of(rebate: Rebate, campaign: Campaign, awards: dict[str, Award], zone: str) -> RebateRule:
    def with_credit(spec: RewardSpec) -> RewardSpec:
        if spec.award_id and spec.award_id not in awards:
            raise not_in_file("award", spec.award_id)
        if not (credit := spec.award_id and awards[spec.award_id].credit):
            return spec
        return replace(spec, unit=credit.unit or DEFAULT_UNIT, amount=credit.min, up_to=credit.max or 0)

    message = messages.rebate_message(rebate, campaign.campaign, zone)
    units = {DEFAULT_UNIT, message.make_up.unit, *(each.credit.unit for each in message.rewards)}
    units.update(each.credit.unit for each in message.caps)
    normalise_rebate(Fields(message, "rebate."), units, zone)
    rule = parse_rule(message)
    return replace(rule, is_open=True, rewards=tuple(map(with_credit, rule.rewards)))


def _with_fixed_amounts(rule: RebateRule, *, top: bool) -> RebateRule:
    def fixed(spec: RewardSpec) -> RewardSpec:
        most = max(spec.amount, spec.up_to)
        return replace(spec, amount=most if top else (spec.amount + most) // 2, up_to=0)

    return replace(rule, rewards=tuple(map(fixed, rule.rewards)))


def _earn(rule: RebateRule, days: int, amount: int, zone: ZoneInfo) -> tuple[Counter[int], Counter[int]]:
    """How often one user earns each reward, and how much of it in all, by its place in the rule."""
    begins, amount = rule.begins or system_clock(), amount or max(rule.min_amount, 1)
    times, paid, used = Counter[int](), Counter[int](), Counter[UsageKey]()
    tasks: dict[tuple[str, str, str], Progress] = {}
    earned: list[tuple[int, Earning]] = []

    def give(index: int, given: int) -> bool:
        place = earned[index][0]
        times[place] += 1
        paid[place] += given
        return True

    def completes(goal: Goal, day: date) -> bool:
        before = tasks.get(key := goal.progress_key("", rule.id, day)) or Progress(*key)
        tasks[key] = before._replace(times=before.times + 1, total=before.total + amount)
        return tasks[key].reaches(goal) and not before.reaches(goal)

    attendance = Attendance({})
    for day in (day_of(begins, zone) + timedelta(days=number) for number in range(days)):
        moment = max(start_of(day, zone), begins)
        check_in = NewCheckIn.on(day, moment, attendance)
        attendance = Attendance.of(check_in.after.since(day.replace(day=1)))
        behavior = Behavior(rule.behavior, amount, moment, check_in, zone)
        earned[:] = (
            (place, each)
            for place in rule.due_places(behavior)
            for each in rule.rewards[place].earnings(behavior, rule.min_amount, (rule.id, place))
        )
        if earned and (not rule.task or completes(rule.task, day)):
            amounts = ((each.spec.unit, each.amount) for _, each in earned)
            apply_caps(limits_on(rule.caps, "", rule.id, day), used, amounts, give)
    return times, paid


def _amounts(spec: RewardSpec) -> str:
    return " to ".join(money(each, spec.unit) for each in (spec.amount, spec.up_to) if each)


def print_rebates(reports: list[RebateReport]) -> None:
    for index, report in enumerate(reports):
        if index:
            out.print()
        users, days = counted(report.users, "user"), counted(report.days, "day")
        out.print(f"{report.rebate_id}: {users}, once on each of {days}\n", style="bold")
        rows = (
            (each.reward, each.times, *(money(n, each.unit) if n else None for n in (each.cost, each.most)))
            for each in report.rewards
        )
        print_table(["reward", "times a user", "cost", "at most"], rows)
