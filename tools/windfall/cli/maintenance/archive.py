"""`windfall archive`: shrink what a finished campaign stores."""

import asyncio
from contextlib import closing
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from windfall import registry
from windfall.activity.lookups import parse_activity
from windfall.activity.tables import activities
from windfall.award.wins.archive import archive_wins
from windfall.cli import services
from windfall.cli.connecting import operator
from windfall.cli.maintenance.audit import EXIT_BREACH, EXIT_UNPROVEN, run_audit
from windfall.cli.options import AsJson, Data, Yes
from windfall.cli.output import confirm, err, out, print_json
from windfall.errors import InvalidArgument
from windfall.query.index.archive import archive_records
from windfall.query.tables import schema as query_schema
from windfall.runtime.auditor import STUCK_SECONDS, Auditor
from windfall.settings import CannotStart, Settings
from windfall.store import Operator, Store, migrating
from windfall.store.archives import MIN_AGE, Archive
from windfall.values import id_problem, system_clock, to_datetime

WAIT_SECONDS = 60
_UNFINISHED = (None, "not_begun", "paused")  # the values of `why_shut`


class Archived(NamedTuple):
    wins: int
    records: int


def archive(
    campaign: Annotated[str, typer.Argument(help="A campaign whose activities are all closed or over.")],
    data: Data = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Make the audit that comes first a routine one, from this file.")
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Compress a finished campaign's wins of credit and of nothing, and drop it from search and totals.

    It audits the books first, and leaves the last 7 days alone. It can't be undone.
    """
    if problem := id_problem(campaign):
        raise InvalidArgument(field="campaign", problem=problem)
    services.require_data(data)
    settings, wanted = Settings(data=data), Archive(campaign, system_clock() - MIN_AGE)
    until = f"{to_datetime(wanted.until):%Y-%m-%d %H:%M} UTC"
    with closing(Auditor(settings, services.load(registry.AUDITED))) as auditor:
        _require_finished(auditor.stores["activity"], campaign)
        confirm(f"Archive {campaign} up to {until}? It can't be undone.", yes)
        # The mark makes consumers ignore old events, so none of those may still be missing its effect.
        with err.status("Auditing"):
            report = run_audit(auditor, WAIT_SECONDS, STUCK_SECONDS, checkpoint)
        if not report.is_proven:
            err.print("Nothing was archived, as the books are not proven. Run `windfall audit`.", style="red")
            raise typer.Exit(EXIT_BREACH if report.breaches else EXIT_UNPROVEN)
        with err.status("Archiving"):
            done = asyncio.run(_archive(settings, auditor.stores["award"], wanted))
    if as_json:
        print_json(wanted._asdict() | done._asdict())
    elif any(done):
        out.print(
            f"Compressed {done.wins:,} wins and dropped {done.records:,} search records, up to {until}."
        )
    else:
        out.print(
            f"Found nothing of {campaign} to archive, up to {until}. If you expected some, check that this"
            " is the name of the campaign, and not of one of its activities."
        )


def _require_finished(store: Store, campaign: str) -> None:
    with store.catalog.snapshot() as view:
        for activity in map(parse_activity, view.scan(activities.table)):
            if activity.campaign == campaign and activity.why_shut(system_clock()) in _UNFINISHED:
                raise CannotStart(f"{campaign} is not finished: close its activity {activity.id} first")


async def _archive(settings: Settings, award: Store, wanted: Archive) -> Archived:
    with closing(Store(settings, query_schema)) as query:
        migrating.verify(query)
        wins = await archive_wins(award, wanted, Operator(operator()))
        return Archived(wins, await archive_records(settings, query, wanted))
