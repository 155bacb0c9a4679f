"""`windfall simulate`: `spec` reads the file, `engine` draws, and `report` and `chart` show the result."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from windfall.cli import campaign
from windfall.cli.options import AsJson, CampaignFile
from windfall.cli.output import err, out, print_json
from windfall.cli.simulate.engine import Workload, run_simulation
from windfall.cli.simulate.lotteries import print_lotteries, report_lotteries
from windfall.cli.simulate.rebates import DEFAULT_DAYS, print_rebates, report_rebates
from windfall.cli.simulate.report import build_report, print_report
from windfall.cli.simulate.spec import build_spec
from windfall.errors import InvalidArgument

MAX_USERS = 10_000_000
MAX_DRAWS = 100_000_000


def simulate(
    file: CampaignFile,
    users: Annotated[int, typer.Option(min=1, max=MAX_USERS, help="How many users draw, or enter.")] = 10_000,
    draws: Annotated[int, typer.Option(min=1, help="How many draws each user makes in all.")] = 10,
    days: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=36_500,
            help=f"Default: as many as paced stock takes, or 1. For rebates, {DEFAULT_DAYS}.",
        ),
    ] = None,
    activity: Annotated[str, typer.Option(help="Which activity, if the file has several.")] = "",
    segment: Annotated[str, typer.Option(help="The users are in this segment, and get its odds.")] = "",
    seed: Annotated[int, typer.Option(help="The same seed gives the same result.")] = 0,
    plot: Annotated[Path | None, typer.Option(help="Write a chart to this .png, .svg or .pdf file.")] = None,
    rebates: Annotated[
        bool, typer.Option("--rebates", help="Simulate its rebates, and not its draws.")
    ] = False,
    amount: Annotated[
        int, typer.Option(min=0, help="For rebates, each behaviour's amount. Default: the least that earns.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Run a campaign file's real rules offline: its overall odds, when prizes run out, and its cost."""
    if users * draws > MAX_DRAWS:
        raise InvalidArgument(field="--draws", problem=f"times --users must be at most {MAX_DRAWS:,}")
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        raise InvalidArgument(field="--plot", problem="must be a .png, .svg or .pdf in a folder that exists")
    loaded = campaign.load(file)
    if rebates or (loaded.rebates and not (loaded.strategies or loaded.activities or loaded.lotteries)):
        if not loaded.rebates:
            raise InvalidArgument(field="file", problem="has no rebate to simulate")
        for flag, value in (("--plot", plot), ("--activity", activity), ("--segment", segment)):
            if value:
                raise InvalidArgument(field=flag, problem="is for draws, and not for rebates")
        reports = report_rebates(loaded, users, days or DEFAULT_DAYS, amount)
        if as_json:
            print_json({"rebates": reports})
        else:
            print_rebates(reports)
        return
    if amount:
        raise InvalidArgument(field="--amount", problem="needs --rebates")
    lotteries = report_lotteries(loaded, users)
    if lotteries and not (loaded.strategies or loaded.activities or activity or plot):
        if as_json:
            print_json({"lotteries": lotteries})
        else:
            print_lotteries(lotteries)
        return
    spec = build_spec(loaded, activity, seed, segment)
    workload = Workload(users, draws, days or spec.paced_days)
    with Progress(console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task("Drawing", total=users * draws)
        result = run_simulation(spec, workload, lambda done: progress.update(task, completed=done))
    report = build_report(spec, workload, result)
    if plot:
        from windfall.cli.simulate.chart import draw_chart  # matplotlib takes a second to import

        draw_chart(report, result, plot)
    if as_json:
        print_json(vars(report) | {"lotteries": lotteries} if lotteries else report)
    else:
        print_report(report, spec.zone)
        if lotteries:
            out.print()
            print_lotteries(lotteries)
        if plot:
            out.print(f"\nThe chart is in {plot}.")
