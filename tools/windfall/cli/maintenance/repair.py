"""`windfall repair`: replace the events that were lost on their way to a consumer."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from windfall.cli import services
from windfall.cli.background import Background
from windfall.cli.connecting import operator
from windfall.cli.options import AsJson, Data
from windfall.cli.output import err, moment, out, print_json, print_table, printable
from windfall.runtime import Service
from windfall.runtime.node import Node
from windfall.runtime.repair import EffectState, Repairer, RepairReport
from windfall.settings import CannotStart, Settings

MAX_SHOWN = 10
EXIT_MISSING, EXIT_UNPROVEN = 1, 3

_HEADINGS = {
    EffectState.REPAIRED: "repaired",
    EffectState.MISSING: "missing",
    EffectState.IN_FLIGHT: "in flight",
    EffectState.DEAD_LETTER: "dead letters",
    EffectState.DISCARDED: "discarded",
}


def repair(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what is missing.")] = False,
    data: Data = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to give a consumer that is behind.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Send lost events again. Exits with 1 if an effect stays missing, and 3 if one is still waiting."""
    services.require_data(data)
    suite = services.load()
    with closing(Repairer(Settings(data=data), suite)) as repairer, ExitStack() as running:
        if data and not dry_run:
            running.enter_context(_consuming(data, suite))
        with err.status("Checking the effect of every event"):
            report = asyncio.run(repairer.repair(wait, dry_run=dry_run, actor=operator()))
    if as_json:
        print_json(_as_json(report, dry_run))
    else:
        _show(report, dry_run)
    if report.total(EffectState.MISSING):
        raise typer.Exit(EXIT_MISSING)
    if report.total(EffectState.IN_FLIGHT, EffectState.DEAD_LETTER):
        raise typer.Exit(EXIT_UNPROVEN)


@contextmanager
def _consuming(data: Path, suite: Sequence[Service]) -> Iterator[None]:
    """Unless `windfall dev` is running on this data, apply its events here. No worker runs."""
    with ExitStack() as cleanup:
        try:
            cleanup.enter_context(services.locked(data))
        except CannotStart:
            pass
        else:
            settings = services.embedded_settings(data).model_copy(update={"web_listen": ""})
            node = Node(settings, [replace(service, workers=()) for service in suite])
            cleanup.enter_context(Background()).start(node)
        yield


def _show(report: RepairReport, dry_run: bool) -> None:
    sent = "This is a dry run, so none was sent" if dry_run else f"{report.resent:,} were sent"
    out.print(f"Checked {report.checked:,} events. {sent} again.")
    if report.effects:
        print_table(
            ["consumer", "event", *_HEADINGS.values()],
            [
                [consumer, _short_name(kind), *(counts[state] for state in _HEADINGS)]
                for (consumer, kind), counts in sorted(report.effects.items())
            ],
        )
    if missing := report.total(EffectState.MISSING):
        advice = (
            "Run this without --dry-run to replace them."
            if dry_run
            else "Check that every service is running, and run this again."
        )
        out.print(f"\nMissing effects: {missing:,}. {advice}", style="red")
        for consumer, envelope, _ in report.missing[:MAX_SHOWN]:
            kind, time = _short_name(envelope.type), moment(envelope.time)
            out.print(printable(f"    {consumer} lacks {kind} of {envelope.key}, at {time}"))
    if in_flight := report.total(EffectState.IN_FLIGHT):
        out.print(f"\nIn flight: {in_flight:,}. Run this again when their consumers have caught up.")
    if waiting := report.total(EffectState.DEAD_LETTER):
        out.print(f"\nDead letters: {waiting:,}. Replay or discard them with `windfall dead-letters`.")
    if report.gaps_closed:
        out.print(f"\nGaps closed: {report.gaps_closed:,}.")
    if not (missing or in_flight or waiting):
        out.print("\nNothing is missing.", style="bold")


def _as_json(report: RepairReport, dry_run: bool) -> dict[str, object]:
    return {
        "dry_run": dry_run,
        "checked": report.checked,
        "resent": report.resent,
        **{state.value: report.total(state) for state in _HEADINGS},
        "gaps_closed": report.gaps_closed,
        "effects": [
            {"consumer": consumer, "event": kind} | {state.value: counts[state] for state in _HEADINGS}
            for (consumer, kind), counts in sorted(report.effects.items())
        ],
        "first_missing": [each._asdict() for each in report.missing],
    }


def _short_name(kind: str) -> str:
    return kind.rpartition(".")[2]
