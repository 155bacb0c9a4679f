"""What a campaign file would cost. The simulation is bounded, because others share this process."""

import time
from typing import Annotated

from pydantic import Field

from windfall.cli.campaign import Campaign
from windfall.cli.campaign.exporting.defaults import clear_defaults
from windfall.cli.campaign.exporting.definitions import Definitions
from windfall.cli.campaign.exporting.document import to_document
from windfall.cli.campaign.exporting.writing import yaml_text
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.references import references_in
from windfall.cli.campaign.source import parse_source
from windfall.cli.console.calling import CallersClient
from windfall.cli.console.endpoints import Input, endpoint
from windfall.cli.simulate.engine import Workload, run_simulation
from windfall.cli.simulate.lotteries import report_lotteries
from windfall.cli.simulate.report import SimulationReport, build_report
from windfall.cli.simulate.spec import SimulationSpec, build_spec
from windfall.client import Client
from windfall.errors import InvalidArgument

MAX_DRAWS = 200_000
MAX_USER_DAYS = 10_000_000  # each day's schedule looks at every user
MAX_SECONDS = 30  # a draw under many rules is slower


class Trial(Input):
    text: str
    activity: str = ""  # empty for the lotteries alone
    segment: str = ""
    users: Annotated[int, Field(ge=1, le=MAX_DRAWS)]
    draws: Annotated[int, Field(ge=1, le=MAX_DRAWS)]


@endpoint("admin")
def simulate_campaign(client: CallersClient, trial: Trial) -> object:
    if trial.users * trial.draws > MAX_DRAWS:
        raise InvalidArgument(field="users", problem=f"times the draws of each must be at most {MAX_DRAWS:,}")
    zone = client.admin.get_caller().timezone
    loaded = _with_borrowed(client, _load(trial.text), zone)
    spec = build_spec(loaded, trial.activity, 0, trial.segment, zone) if trial.activity else None
    return {"raffle": spec and _run(client, spec, trial), "lotteries": report_lotteries(loaded, trial.users)}


def _run(client: CallersClient, spec: SimulationSpec, trial: Trial) -> SimulationReport:
    workload, deadline = Workload(trial.users, trial.draws, spec.paced_days), time.monotonic() + MAX_SECONDS
    if trial.users > (most := MAX_USER_DAYS // workload.days):
        problem = f"must be at most {most:,}, because the stock is released over {workload.days:,} days"
        raise InvalidArgument(field="users", problem=problem)

    def stop_if_late(_: int) -> None:
        client.require_caller()
        if time.monotonic() > deadline:
            raise InvalidArgument(field="users", problem=f"are too many to simulate in {MAX_SECONDS} seconds")

    return build_report(spec, workload, run_simulation(spec, workload, stop_if_late))


def _with_borrowed(client: Client, own: Campaign, zone: str) -> Campaign:
    """Add the strategies, awards and stocks that the file uses and the suite holds."""
    found, used = Definitions(own.campaign), {(kind, id) for _, kind, id in references_in(own) if id}

    def borrowed(kind: str, section: str) -> list[str]:
        ids = {id for each, id in (*used, *found.outside_references()) if each == kind}
        return sorted(ids.difference(each.id for each in getattr(own, section)))

    strategy = client.strategy
    found.strategies = [
        strategy.get_strategy(strategy_id=id).strategy for id in borrowed("strategy", "strategies")
    ]
    found.awards = [client.award.get_award(award_id=id).award for id in borrowed("award", "awards")]
    found.stocks = [strategy.get_stock(stock_id=id).stock for id in borrowed("stock", "stocks")]
    for each in found.top_level():
        each.campaign = own.campaign
        clear_defaults(each)
    more = _load(yaml_text(to_document(found, zone)))
    sections = ("strategies", "awards", "stocks")
    return own.model_copy(update={name: getattr(own, name) + getattr(more, name) for name in sections})


def _load(text: str) -> Campaign:
    return load_source(parse_source("the file", text.encode()))
