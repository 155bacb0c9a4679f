"""What a simulation takes from a campaign file."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

from windfall.cli.campaign import messages
from windfall.cli.campaign.checks import strategy_spec_of
from windfall.cli.campaign.model.base import NoTerms
from windfall.cli.campaign.model.campaign import Activity, Award, Campaign
from windfall.cli.parsing import to_utc
from windfall.errors import InvalidArgument
from windfall.fields import Fields
from windfall.raffle.domain.draws import NOTHING, PayoutRange
from windfall.raffle.domain.odds import SEED_BYTES
from windfall.raffle.domain.release import Supply
from windfall.raffle.domain.versions import Version
from windfall.settings import Settings
from windfall.strategy.domain.planning import build_plan
from windfall.strategy.stocks.put_stock import normalise_stock
from windfall.values import DEFAULT_UNIT, Micros, system_clock, to_datetime, to_micros

MAX_PACED_DAYS = 3650


@dataclass(frozen=True)
class SimulationSpec:
    activity: Activity
    awards: dict[str, Award]
    version: Version
    supplies: dict[str, Supply]
    zone: ZoneInfo
    begins: Micros
    budgets: dict[str, int]
    stock_ids: dict[str, str]  # by award, for those that draw on a shared stock

    def sharing_stock_with(self, award_id: str) -> list[str]:
        shared = self.stock_ids.get(award_id)
        return [each for each, id in self.stock_ids.items() if id == shared] or [award_id]

    def start_of(self, day: int) -> Micros:
        """Day 0 may begin late. The others begin at midnight."""
        first = to_datetime(self.begins, self.zone).date()
        return max(to_micros(datetime.combine(first + timedelta(days=day), time(), self.zone)), self.begins)

    @property
    def paced_days(self) -> int:
        """How many days it takes to release all the stock."""
        days = range(1, MAX_PACED_DAYS)
        finished = (
            n for n in days if not any(s.next_release(self.start_of(n) - 1) for s in self.supplies.values())
        )
        return next(finished, MAX_PACED_DAYS)


def build_spec(
    campaign: Campaign, activity_id: str, seed: int, segment: str = "", suite_zone: str = ""
) -> SimulationSpec:
    activity = _choose_activity(campaign, activity_id)
    suite_zone = campaign.timezone or suite_zone or Settings().timezone.key
    strategy_id = _strategy_for(activity, segment)
    strategy = next((each for each in campaign.strategies if each.id == strategy_id), None)
    if strategy is None:
        raise not_in_file("strategy", strategy_id)
    strategy_spec = strategy_spec_of(strategy, campaign, suite_zone)
    plan, awards = build_plan(strategy_spec), {award.id: award for award in campaign.awards}
    if missing := [award_id for award_id in plan.award_ids if award_id not in awards]:
        raise not_in_file("award", missing[0])
    payouts = {
        id: PayoutRange(credit.min, credit.max or credit.min, credit.unit or DEFAULT_UNIT)
        for id, award in awards.items()
        if (credit := award.credit)
    }
    supplies = {award_id: supply for award_id, supply in strategy_spec.supplies.items() if supply}
    supplies |= {
        id: _shared_supply(campaign, each, suite_zone) for id, each in strategy_spec.stock_ids.items()
    }
    zone = activity.timezone or suite_zone
    paced = [supply.release.begins for supply in supplies.values() if supply.release]
    begins = (
        to_micros(to_utc(activity.begins, zone)) if activity.begins else min(paced, default=system_clock())
    )
    version = Version(
        plan, payouts, Random(seed).randbytes(SEED_BYTES), {id for id in awards if awards[id].nothing}
    )
    awards[NOTHING.id] = Award(id=NOTHING.id, nothing=NoTerms())
    budgets = {budget.unit: budget.total for budget in campaign.budgets}
    return SimulationSpec(
        activity, awards, version, supplies, ZoneInfo(zone), begins, budgets, strategy_spec.stock_ids
    )


def _strategy_for(activity: Activity, segment: str) -> str:
    strategies = dict.fromkeys(activity.segments, activity.strategy)
    strategies |= {each.segment: each.strategy for each in activity.segment_odds}
    if segment and segment not in strategies:
        problem = (
            f"must be one of {', '.join(strategies)}"
            if strategies
            else f"can't be set: {activity.id} names none"
        )
        raise InvalidArgument(field="--segment", problem=problem)
    return strategies.get(segment, activity.strategy)


def _shared_supply(campaign: Campaign, stock_id: str, zone: str) -> Supply:
    stock = next((each for each in campaign.stocks if each.id == stock_id), None)
    if stock is None:
        raise not_in_file("stock", stock_id)
    return normalise_stock(Fields(messages.stock_message(stock, campaign.campaign, zone), "stock."), zone)


def activities_to_simulate(campaign: Campaign) -> dict[str, Activity]:
    """If the file has no activities, each strategy gets a stand-in, so that it can be tried alone."""
    stand_ins = {each.id: Activity(id=each.id, strategy=each.id) for each in campaign.strategies}
    return {each.id: each for each in campaign.activities} or stand_ins


def _choose_activity(campaign: Campaign, wanted: str) -> Activity:
    if not (choices := activities_to_simulate(campaign)):
        raise InvalidArgument(field="file", problem="has no activity or strategy to simulate")
    if wanted in choices or (not wanted and len(choices) == 1):
        return choices[wanted or next(iter(choices))]
    raise InvalidArgument(field="--activity", problem=f"must be one of {', '.join(choices)}")


def not_in_file(kind: str, id: str) -> InvalidArgument:
    return InvalidArgument(field="file", problem=f"must define {kind} {id!r}, as a simulation asks no server")
