"""`windfall apply`."""

import typer

from windfall.cli import campaign
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, CampaignFile, DryRun, Reason, Target
from windfall.cli.output import err, out, print_json, warn
from windfall.errors import EtagMismatch

EXIT_REFUSED = 2
TIMEOUT_SECONDS = 600  # a rain may have ten million shares to cut


def apply(
    file: CampaignFile,
    target: Target,
    dry_run: DryRun = False,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Make a suite match a campaign file. The whole file is checked before anything changes."""
    try:
        wanted = campaign.load(file)
        with connect(target, timeout=TIMEOUT_SECONDS) as client, err.status(f"Applying {wanted.campaign}"):
            plan = campaign.plan(client, wanted, reason)
            for warning in plan.warnings:
                warn(warning)
            changes = plan.changes if dry_run else plan.run()
    except campaign.CampaignError as refusal:
        if as_json:
            print_json({"problems": refusal.problems})
        err.print(f"{refusal}\nNothing was changed.", style="red")
        raise typer.Exit(EXIT_REFUSED) from None
    except EtagMismatch as error:
        message = (
            "someone changed the {kind} {id!r} while this ran, so it was left alone; "
            "see the difference with --dry-run, and apply the file again"
        )
        raise EtagMismatch(message.format_map(error.metadata), **error.metadata) from None
    if as_json:
        print_json(
            {"campaign": wanted.campaign, "dry_run": dry_run, "changes": changes, "warnings": plan.warnings}
        )
    else:
        _show(wanted.campaign, changes, dry_run)


def _show(name: str, changes: list[campaign.Change], dry_run: bool) -> None:
    for change in changes:
        mark, style = ("+", "green") if change.action == "create" else ("~", "yellow")
        out.print(f"{mark} {change.kind} {change.id}", style=style)
        # What a new budget or rain costs is shown even when the rest of a creation is not.
        if dry_run or change.action == "update" or change.kind in ("budget", "rain"):
            for difference in change.differences:
                out.print(f"    {difference}")
    created = sum(change.action == "create" for change in changes)
    updated = len(changes) - created
    if not changes:
        out.print(f"The suite already matches {name}.", style="bold")
    elif dry_run:
        out.print(f"\nDry run of {name}: {created} to create, {updated} to update.", style="bold")
    else:
        out.print(f"\nApplied {name}: {created} created, {updated} updated.", style="bold")
