"""`windfall lottery import`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from windfall.api.activity.v1.lottery_pb2 import ImportedEntrant, ImportEntrantsResponse
from windfall.cli.connecting import connect
from windfall.cli.lottery.file import read_tickets
from windfall.cli.lottery.showing import LotteryId
from windfall.cli.options import AsJson, DryRun, Reason, Target
from windfall.cli.output import counted, out, print_json, printable
from windfall.cli.spreadsheet.options import (
    ColumnName,
    Encoding,
    KeepAll,
    KeepRows,
    SheetName,
    SkipRows,
    list_choices,
)
from windfall.cli.spreadsheet.sheet import trim
from windfall.cli.spreadsheet.showing import batches, file_summary, print_file, some
from windfall.cli.spreadsheet.users import read_user_column
from windfall.client import Client
from windfall.values import MAX_BATCH

TIMEOUT_SECONDS = 60


def import_entrants(
    lottery_id: LotteryId,
    path: Annotated[Path, typer.Argument(metavar="FILE", help="The users, in a .txt, .csv or .xlsx file.")],
    target: Target,
    tickets_column: Annotated[
        str, typer.Option(help="The heading or the letter of a column of tickets. Default: one each.")
    ] = "",
    remove: Annotated[
        bool, typer.Option("--remove", help="Take back what imports gave these users.")
    ] = False,
    column: ColumnName = "",
    sheet: SheetName = "",
    encoding: Encoding = "",
    skip_row: SkipRows = None,
    keep_row: KeepRows = None,
    keep_all: KeepAll = False,
    dry_run: DryRun = False,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Give tickets to the users in a file, free of charge."""
    if remove and tickets_column:
        raise typer.BadParameter("--remove can't be combined with --tickets-column")
    choices = list_choices(column, sheet, encoding, skip_row, keep_row, keep_all)
    file, rows, users = read_user_column(path, **choices)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        most = client.activity.get_lottery(lottery_id=lottery_id).lottery.max_tickets
        tickets = (
            read_tickets(rows, users, tickets_column, choices["skip_rows"], most) if tickets_column else {}
        )
        if not as_json:
            print_file(file, "user")
        parts = batches(file.values, MAX_BATCH, "Importing")
        done = give_tickets(client, lottery_id, parts, tickets, remove, dry_run, reason)
    changed, unchanged, frozen = done.changed_count, done.unchanged_count, list(done.frozen_user_ids)
    if as_json:
        counts = {"changed_count": changed, "unchanged_count": unchanged, "frozen_user_ids": frozen}
        print_json(counts | {"dry_run": dry_run, "file": file_summary(file)})
        return
    out.print(f"{'Would change' if dry_run else 'Changed'} the tickets of {counted(changed, 'user')}.")
    if unchanged:
        out.print(f"Already as the file says: {unchanged:,}.")
    if frozen:
        out.print(printable(f"Frozen, and given nothing: {some(frozen)}."), style="yellow")


def give_tickets(
    client: Client,
    lottery_id: str,
    user_batches: Iterable[Sequence[str]],
    tickets: Mapping[str, int],
    remove: bool,
    dry_run: bool,
    reason: str,
) -> ImportEntrantsResponse:
    """A user who is not in `tickets` gets one or, to `remove` them, none."""
    total = ImportEntrantsResponse()
    for batch in user_batches:
        listed = [ImportedEntrant(user_id=id, tickets=tickets.get(trim(id), int(not remove))) for id in batch]
        done = client.activity.import_entrants(
            lottery_id=lottery_id, entrants=listed, validate_only=dry_run, reason=reason
        )
        total.changed_count += done.changed_count
        total.unchanged_count += done.unchanged_count
        total.frozen_user_ids.extend(done.frozen_user_ids)
    return total
