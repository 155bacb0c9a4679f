"""`windfall audit`."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from windfall import registry
from windfall.audit.totals import Mismatch
from windfall.cli import services
from windfall.cli.options import AsJson, Data
from windfall.cli.output import err, out, print_json, printable
from windfall.runtime.auditor import STUCK_SECONDS, Auditor, AuditReport
from windfall.runtime.routine_audit import audit_from
from windfall.settings import CannotStart, Settings
from windfall.values import to_datetime

MAX_SHOWN = 50
EXIT_BREACH, EXIT_UNPROVEN = 1, 3


def audit(
    data: Data = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to give events in flight.")] = 10,
    stuck_after: Annotated[
        float, typer.Option(min=0, help="Seconds until what is in flight is stuck.")
    ] = STUCK_SECONDS,
    as_json: AsJson = False,
    checkpoint: Annotated[
        Path | None,
        typer.Option(help="Go on from this file, and read only newer records. The first run creates it."),
    ] = None,
) -> None:
    """Check the books from their records. Exits with 1 on a breach, and 3 if any effect is missing yet."""
    services.require_data(data)
    suite = services.load(registry.AUDITED)
    with closing(Auditor(Settings(data=data), suite)) as auditor, err.status("Counting the records"):
        report = run_audit(auditor, wait, stuck_after, checkpoint)
    if as_json:
        print_json(
            {
                "checked": {check.name: facts for check, facts in report.checked.items()},
                "breaches": [_as_json(each) for each in report.breaches],
                "in_flight": [_as_json(each) for each in report.in_flight],
                "stuck": [each._asdict() for each in report.stuck],
                "write_offs": [each._asdict() for each in report.write_offs],
                "overruns": [each._asdict() for each in report.overruns],
                "since": report.since,
            }
        )
    else:
        show(report)
    if not report.is_proven:
        raise typer.Exit(EXIT_BREACH if report.breaches else EXIT_UNPROVEN)


def run_audit(auditor: Auditor, wait: float, stuck_after: float, checkpoint: Path | None) -> AuditReport:
    def say_why_it_takes_longer() -> None:
        err.print("The counts in the checkpoint don't add up, so the full audit follows.")

    try:
        if checkpoint:
            return audit_from(checkpoint, auditor, wait, stuck_after, on_mismatch=say_why_it_takes_longer)
        return auditor.audit(wait, stuck_after)
    except sqlite3.DatabaseError as error:  # a traceback's exit status would be taken for a breach
        advice = "Set TMPDIR to a folder with more room"
        if checkpoint:
            advice += f", make room for {checkpoint}, or delete that file if it is damaged"
        raise CannotStart(f"the audit can't keep its counts: {error}. {advice}.") from None


def show(report: AuditReport) -> None:
    if report.since is not None:
        out.print(f"Read the records since {to_datetime(report.since):%Y-%m-%d %H:%M:%S} UTC:")
    broken = {breach.check for breach in report.breaches}
    for check, facts in report.checked.items():
        mark, style = ("✗", "red") if check in broken else ("✓", "")
        out.print(f"  {mark} {check.name:18}{facts:>9,} facts  {check.rule}", style=style)
    for breach in report.breaches[:MAX_SHOWN]:
        expected = breach.least if breach.least == breach.most else f"{breach.least} to {breach.most}"
        out.print(
            f"\n{breach.check.name} ({breach.key}): expected {expected}, found {breach.found}", style="red"
        )
        for row in breach.rows:
            out.print(f"    {row}")
    if len(report.breaches) > MAX_SHOWN:
        out.print(f"\nThese are the first {MAX_SHOWN}; --json lists the rest.")
    noted = {"Stuck": report.stuck, "Written off": report.write_offs, "Overruns": report.overruns}
    for heading, notes in noted.items():
        if notes:
            out.print(f"\n{heading}: {len(notes):,}", style="bold")
        for row, why in notes[:MAX_SHOWN]:
            out.print(printable(f"    {row}: {why}"))
    if report.in_flight:
        waiting = len(report.in_flight)
        out.print(f"\nNot proven: {waiting:,} effects wait for their events. Are all the services running?")
    if any(breach.may_be_in_flight for breach in report.breaches):  # an event would have explained it
        out.print("\nSome effects are missing, as when events are lost. `windfall repair` replaces them.")
    if report.breaches:
        out.print(
            f"\nBreaches: {len(report.breaches):,}. Amounts are as stored, so CNY is in fen.", style="bold"
        )
    elif report.is_proven:
        out.print("\nThe books balance.", style="bold")


def _as_json(mismatch: Mismatch) -> dict[str, object]:
    return mismatch._asdict() | {"check": mismatch.check.name}
