"""`windfall codes`: count an award's pool of codes, add to it, or withdraw from it."""

from pathlib import Path
from typing import Annotated

import typer

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.domain.codes import MAX_CODES_PER_CALL
from windfall.cli.codes import show
from windfall.cli.codes.file import read_codes
from windfall.cli.codes.pool import add_codes, withdraw_codes
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, DryRun, Reason, Target
from windfall.cli.output import print_json
from windfall.cli.spreadsheet.options import (
    ColumnName,
    Encoding,
    KeepAll,
    KeepRows,
    SheetName,
    SkipRows,
    list_choices,
)
from windfall.cli.spreadsheet.showing import batches, file_summary, print_file

TIMEOUT_SECONDS = 60


def codes(
    award_id: Annotated[str, typer.Argument(metavar="AWARD", help="A code award's id.")],
    target: Target,
    add: Annotated[Path | None, typer.Option(help="Add the codes in a .txt, .csv or .xlsx file.")] = None,
    withdraw: Annotated[
        Path | None, typer.Option(help="Take a file's codes out, unless they are won.")
    ] = None,
    column: ColumnName = "",
    sheet: SheetName = "",
    encoding: Encoding = "",
    skip_row: SkipRows = None,
    keep_row: KeepRows = None,
    keep_all: KeepAll = False,
    restore: Annotated[bool, typer.Option("--restore", help="With --add, put withdrawn codes back.")] = False,
    reason: Reason = "",
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Count an award's pool of codes, add to it, or withdraw from it. It is safe to run twice."""
    path = add or withdraw
    choices = list_choices(column, sheet, encoding, skip_row, keep_row, keep_all)
    if add and withdraw:
        raise typer.BadParameter("give --add or --withdraw, and not both")
    if restore and not add:
        raise typer.BadParameter("--restore needs --add")
    if not path and (any(choices.values()) or reason or dry_run):
        raise typer.BadParameter("give a file with --add or --withdraw")
    file = path and read_codes(path, **choices, to_withdraw=bool(withdraw))
    if file and not as_json:
        print_file(file, "code")
    added, withdrawn = pb.AddCodesResponse(), pb.WithdrawCodesResponse()
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        if file and add:
            parts = batches(file.values, MAX_CODES_PER_CALL, "Checking" if dry_run else "Adding")
            added = add_codes(client, award_id, parts, reason, restore, dry_run)
        elif file:
            parts = batches(file.values, MAX_CODES_PER_CALL, "Checking" if dry_run else "Withdrawing")
            withdrawn = withdraw_codes(client, award_id, parts, reason, dry_run)
        pool = client.award.get_code_pool(award_id=award_id)
    if as_json:
        result: dict[str, object] = {"added_now": 0 if dry_run else added.added_count, "pool": pool}
        if file:
            change = {"add": added} if add else {"withdraw": withdrawn}
            result |= {"dry_run": dry_run, "file": file_summary(file), **change}
        print_json(result)
        return
    if file and add:
        show.print_added(added, len(file.values), dry_run)
    elif file:
        show.print_withdrawn(withdrawn, len(file.values), dry_run)
    show.print_pool(award_id, pool)
