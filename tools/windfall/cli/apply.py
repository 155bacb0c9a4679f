"""`windfall apply`."""

from typing import Annotated

import typer

from windfall.cli import campaign
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, CampaignFile, Target, err, out, print_json

EXIT_REFUSED = 2
TIMEOUT_SECONDS = 600  # a rain may have ten million shares to cut


def apply(
    file: CampaignFile,
    target: Target,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the difference, and change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a suite match a campaign file. The whole file is checked before anything changes."""
    try:
        wanted = campaign.load(file)
        with connect(target, timeout=TIMEOUT_SECONDS) as client, err.status(f"Applying {wanted.campaign}"):
            changes = campaign.apply(client, wanted, dry_run)
    except campaign.CampaignError as refusal:
        if as_json:
            print_json({"problems": refusal.problems})
        err.print(f"{refusal}\nNothing was changed.", style="red")
        raise typer.Exit(EXIT_REFUSED) from None
    for warning in campaign.warnings(wanted):
        err.print(f"Warning: {warning}.", style="yellow")
    if as_json:
        print_json({"campaign": wanted.campaign, "dry_run": dry_run, "changes": changes})
    else:
        _show(wanted.campaign, changes, dry_run)


def _show(name: str, changes: list[campaign.Change], dry_run: bool) -> None:
    for change in changes:
        mark, style = ("+", "green") if change.action == "create" else ("~", "yellow")
        out.print(f"{mark} {change.kind} {change.id}", style=style)
        if dry_run or change.action == "update":
            for difference in change.differences:
                out.print(f"    {difference.field}: {_before_and_after(difference)}")
    created = sum(change.action == "create" for change in changes)
    updated = len(changes) - created
    if not changes:
        out.print(f"The suite already matches {name}.", style="bold")
    elif dry_run:
        out.print(f"\nDry run of {name}: {created} to create, {updated} to update.", style="bold")
    else:
        out.print(f"\nApplied {name}: {created} created, {updated} updated.", style="bold")


def _before_and_after(difference: campaign.Difference) -> str:
    after = "(not set)" if difference.after is None else difference.after
    return after if difference.before is None else f"{difference.before} -> {after}"
