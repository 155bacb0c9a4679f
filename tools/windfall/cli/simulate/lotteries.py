"""What a campaign file's lotteries cost and take in. Their prizes are fixed, so nothing has to be drawn."""

from collections import Counter
from dataclasses import dataclass

from windfall.cli.campaign.model.campaign import Award, Campaign
from windfall.cli.campaign.model.lotteries import Lottery
from windfall.cli.campaign.model.prices import by_unit
from windfall.cli.output import counted, money, out, percent, print_table
from windfall.cli.simulate.spec import not_in_file
from windfall.values import DEFAULT_UNIT


@dataclass(frozen=True)
class TierReport:
    tier_id: str
    award_id: str
    won: int
    left: int
    chance: float  # of one entrant
    cost: int  # on average, for credit in a range
    most: int
    unit: str


@dataclass(frozen=True)
class LotteryReport:
    lottery_id: str
    entrants: int  # each with one ticket
    tiers: list[TierReport]
    cost: dict[str, int]
    tickets_sold: dict[str, int]


def report_lotteries(campaign: Campaign, entrants: int) -> list[LotteryReport]:
    awards = {award.id: award for award in campaign.awards}
    return [_report(each, awards, entrants) for each in campaign.lotteries]


def _report(lottery: Lottery, awards: dict[str, Award], entrants: int) -> LotteryReport:
    tiers, unplaced, cost = [], entrants, Counter[str]()
    for tier in lottery.tiers:
        if (award := awards.get(tier.award)) is None:
            raise not_in_file("award", tier.award)
        prizes, credit = tier.winners or 1, award.credit
        won = min(prizes, unplaced)
        least, most = (credit.min, credit.max or credit.min) if credit else (award.cost, award.cost)
        unit, usual = (credit.unit if credit else award.unit) or DEFAULT_UNIT, won * (least + most) // 2
        tiers.append(
            TierReport(
                tier.id or award.id, award.id, won, prizes - won, won / entrants, usual, won * most, unit
            )
        )
        unplaced -= won
        cost[unit] += usual
    sold = {unit: amount * entrants for unit, amount in by_unit(lottery.price, lottery.unit).items()}
    return LotteryReport(lottery.id, entrants, tiers, dict(+cost), sold)


def print_lotteries(reports: list[LotteryReport]) -> None:
    for index, report in enumerate(reports):
        if index:
            out.print()
        _print_lottery(report)


def _print_lottery(report: LotteryReport) -> None:
    out.print(
        f"{report.lottery_id}: {counted(report.entrants, 'entrant')}, with a ticket each\n", style="bold"
    )
    rows = (
        (
            each.tier_id,
            percent(each.chance),
            each.won,
            each.left,
            *(money(amount, each.unit) if amount else None for amount in (each.cost, each.most)),
        )
        for each in report.tiers
    )
    print_table(["tier", "chance", "won", "left", "cost", "at most"], rows)
    out.print()
    for name, amounts in (("Cost", report.cost), ("Tickets sold", report.tickets_sold)):
        for unit, amount in amounts.items():
            out.print(f"{name}: {money(amount, unit)}.")
