"""`windfall export`."""

from typing import Annotated

import typer

from windfall.cli.campaign import exporting
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, CampaignId, Target
from windfall.cli.output import err, warn

EXIT_INEXACT = 1


def export(
    campaign: CampaignId,
    target: Target,
    rename: Annotated[
        str | None,
        typer.Option(
            metavar="NEW_CAMPAIGN", help="Make it a new campaign, with new ids for all that it owns."
        ),
    ] = None,
    shift: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN", help="Move every date, as by '1 month', '30 days', '4 weeks' or '1 year'."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a running campaign as a campaign file, or as a copy with new ids and dates."""
    span = None if shift is None else exporting.parse_shift(shift)
    with connect(target) as client:
        exported = exporting.export(client, campaign, rename=rename, shift=span, as_json=as_json)
    print(exported.text, end="", flush=True)
    for warning in exported.warnings:
        warn(warning)
    if exported.problems:
        err.print("The file needs editing, or is not exactly the campaign:", style="red")
        for problem in exported.problems:
            err.print(f"  {problem}", style="red")
        raise typer.Exit(EXIT_INEXACT)
