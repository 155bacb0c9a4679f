"""Summarising a simulation's result, and printing it. The fields are the keys of `--json`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from windfall.cli.campaign.model.prices import by_unit
from windfall.cli.output import average, counted, moment, money, out, percent, print_table
from windfall.cli.simulate.engine import SimulationResult, Workload
from windfall.cli.simulate.spec import SimulationSpec
from windfall.raffle.domain.draws import NOTHING, Prize
from windfall.values import DEFAULT_UNIT, to_datetime


@dataclass(frozen=True)
class PrizeReport:
    prize_id: str
    award_id: str
    declared: float
    overall: float
    won: int
    stock: int | None
    ran_out_at_draw: int | None
    ran_out_time: str | None  # in the activity's zone
    cost: int
    unit: str


@dataclass(frozen=True)
class SimulationReport:
    activity_id: str
    users: int
    days: int
    draws: int
    prizes: list[PrizeReport]
    cost: dict[str, int]  # by unit, as is credit_paid, which is part of it
    credit_paid: dict[str, int]
    warnings: list[str]


def build_report(spec: SimulationSpec, workload: Workload, result: SimulationResult) -> SimulationReport:
    plan = spec.version.plan
    given = (*plan.prizes, *plan.consolations, *([NOTHING] if result.won[NOTHING.id] else []))
    prizes = [_prize_report(spec, prize, result) for prize in given]
    cost: Counter[str] = Counter()
    credit: Counter[str] = Counter()
    for prize in prizes:
        cost[prize.unit] += prize.cost
        credit[prize.unit] += result.paid[prize.prize_id]
    warnings = list(_warnings(spec, workload, result.draws, credit))
    warnings += [f"the budget of {unit} runs out at draw {at:,}." for unit, at in result.over_budget.items()]
    return SimulationReport(
        spec.activity.id,
        workload.users,
        workload.days,
        result.draws,
        prizes,
        dict(+cost),
        dict(+credit),
        warnings,
    )


def print_report(report: SimulationReport, zone: ZoneInfo) -> None:
    days = counted(report.days, "day")
    out.print(
        f"{report.activity_id}: {report.draws:,} draws by {report.users:,} users in {days}\n", style="bold"
    )
    rows = [
        (
            each.prize_id,
            percent(each.declared),
            percent(each.overall),
            each.won,
            each.stock,
            _ran_out(each, zone),
            money(each.cost, each.unit) if each.cost else None,
        )
        for each in report.prizes
    ]
    print_table(["prize", "declared", "overall", "won", "stock", "runs out at", "cost"], rows)
    out.print()
    for unit, cost in report.cost.items():
        out.print(f"Cost: {money(cost, unit)}, or {average(cost / report.draws, unit)} a draw.")
    for warning in report.warnings:
        out.print(f"Warning: {warning}", style="yellow")


def _ran_out(prize: PrizeReport, zone: ZoneInfo) -> str | None:
    if not prize.ran_out_time:
        return None
    time = datetime.fromisoformat(prize.ran_out_time).replace(tzinfo=zone)
    return f"draw {prize.ran_out_at_draw:,}, {moment(time)}"


def _prize_report(spec: SimulationSpec, prize: Prize, result: SimulationResult) -> PrizeReport:
    award, won = spec.awards[prize.award_id], result.won[prize.id]
    supply, ran_out = spec.supplies.get(award.id), result.ran_out.get(award.id)
    return PrizeReport(
        prize.id,
        award.id,
        declared=prize.weight / spec.version.plan.total_weight,
        overall=won / max(result.draws, 1),
        won=won,
        stock=supply.total if supply else None,
        ran_out_at_draw=ran_out[0] if ran_out else None,
        ran_out_time=f"{to_datetime(ran_out[1], spec.zone):%Y-%m-%d %H:%M}" if ran_out else None,
        cost=result.paid[prize.id] + won * award.cost,
        unit=(award.credit.unit if award.credit else award.unit) or DEFAULT_UNIT,
    )


def _warnings(spec: SimulationSpec, workload: Workload, draws: int, credit: Counter[str]) -> Iterator[str]:
    for sku in spec.activity.skus:
        price = by_unit(sku.price, sku.unit)
        gains = [credit[unit] * sku.draws - amount * draws for unit, amount in price.items()]
        if any(gains) and min(gains) >= 0:  # a loss in any unit limits how often it can be bought
            back = " + ".join(average(credit[unit] / draws, unit) for unit in price)
            cost = " + ".join(average(amount / sku.draws, unit) for unit, amount in price.items())
            yield (
                f"a draw pays back {back}, and {sku.id} sells one for {cost}: "
                "users gain credit by buying draws."
            )
    if draws < (wanted := workload.users * workload.draws):
        yield f"the activity's daily_limit or draw_cap let through only {draws:,} of the {wanted:,} draws."
