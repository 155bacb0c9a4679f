"""The options and arguments that commands share."""

from pathlib import Path
from typing import Annotated

import typer

Target = Annotated[
    str,
    typer.Option("--target", envvar="WINDFALL_TARGET", help="HOST:PORT, or credit=HOST:PORT,award=…"),
]
Segments = Annotated[
    list[str] | None, typer.Option("--segment", help="A segment that the user is in. Repeat it for several.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print it for a spreadsheet.")]
CampaignFile = Annotated[Path, typer.Argument(help="A campaign file, in YAML.")]
CampaignId = Annotated[str, typer.Argument(metavar="CAMPAIGN", help="The campaign's id.")]
StrategyId = Annotated[str, typer.Argument(metavar="STRATEGY", help="The strategy's id.")]
Reason = Annotated[str, typer.Option(help="Why, for the operators' log.")]
User = Annotated[str, typer.Argument(metavar="USER", help="The user's id.")]
Unit = Annotated[str, typer.Option(help="The unit of the amount.")]
Yes = Annotated[bool, typer.Option("--yes", help="Don't ask first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
Data = Annotated[Path | None, typer.Option(help="An embedded suite's folder. Default: MySQL.")]
OnlyCampaign = Annotated[str, typer.Option(help="Only this campaign's.")]
RequestId = Annotated[str, typer.Option(help="Give one to make running this again harmless.")]
