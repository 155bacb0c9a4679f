"""`windfall wins ship`, for one win or for a sheet."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, DryRun, Reason, RequestId, Target
from windfall.cli.output import counted, out, print_json, printable, warn
from windfall.cli.spreadsheet.options import Encoding, SheetName, SkipRows
from windfall.cli.spreadsheet.sheet import quoted
from windfall.cli.spreadsheet.showing import print_skipped, skipped_summary, some
from windfall.cli.wins.actions import print_win
from windfall.cli.wins.parcels import ShippingSheet, read_parcels, tracking_text
from windfall.cli.wins.recording import Outcome, Recorder, RowResult
from windfall.cli.wins.requests import request_ids


def ship(
    target: Target,
    user: Annotated[str | None, typer.Argument(help="The winner.")] = None,
    draw_id: Annotated[str | None, typer.Argument(help="The win's draw id.")] = None,
    tracking: Annotated[str, typer.Option(help="A number, or a carrier and a number, for the winner.")] = "",
    carrier: Annotated[
        str, typer.Option(help="Goes before the number. In a sheet, it is for the rows that name none.")
    ] = "",
    path: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="The sheet of `wins list claimed`, with its tracking."),
    ] = None,
    correct: Annotated[
        bool, typer.Option("--correct", help="Replace the tracking of wins that are shipped already.")
    ] = False,
    ignore_address: Annotated[
        bool, typer.Option("--ignore-address", help="Record a row even if the win's address has changed.")
    ] = False,
    tracking_column: Annotated[str, typer.Option(help="The heading of the sheet's tracking numbers.")] = "",
    sheet: SheetName = "",
    encoding: Encoding = "",
    skip_row: SkipRows = None,
    dry_run: DryRun = False,
    reason: Reason = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Record that a claimed win has been sent, or that a sheet's have. A sheet is safe to read twice."""
    if path:
        if user or tracking:
            raise typer.BadParameter("with --from, the sheet gives the wins and their tracking")
        shipped = read_parcels(
            path,
            carrier=carrier,
            tracking_column=tracking_column,
            sheet_name=sheet,
            encoding=encoding,
            skip_rows=set(skip_row or ()),
        )
        with connect(target) as client, request_ids(request_id) as id_for:
            _ship_sheet(shipped, Recorder(client, id_for, reason, correct, ignore_address, dry_run), as_json)
        return
    if not (user and draw_id):
        raise typer.BadParameter("give a USER and a DRAW_ID, or --from FILE")
    if dry_run or ignore_address or tracking_column or sheet or encoding or skip_row:
        raise typer.BadParameter("--dry-run and the options for reading a sheet need --from FILE")
    if correct and not tracking:
        raise typer.BadParameter("--correct needs --tracking")
    with connect(target) as client:
        response = client.award.ship_win(
            request_id=request_id,
            user_id=user,
            draw_id=draw_id,
            tracking=tracking_text(carrier, tracking),
            correct=correct,
            reason=reason,
        )
    if response.replayed and request_id:
        warn("an earlier run had this --request-id, so nothing has changed now")
    print_win(response.win, as_json)


def _ship_sheet(sheet: ShippingSheet, recorder: Recorder, as_json: bool) -> None:
    if not as_json:
        print_skipped(sheet.skipped_rows, sheet.skipped_sheets)
    for tracking, rows in sheet.shared_numbers().items():
        warn(f"rows {some(rows)} give {quoted(tracking)} to different users")
    results = []
    for parcel in sheet.parcels:
        results.append(recorder.record(parcel))
        if not as_json:  # at once, so that a run that breaks off has said what it did
            _print_row(results[-1])
    counts, failed = Counter(each.outcome for each in results), [each.row for each in results if each.failed]
    if as_json:
        skipped = skipped_summary(sheet.skipped_rows, sheet.skipped_sheets)
        summary = {"dry_run": recorder.dry_run, "counts": counts, "failed_count": len(failed)}
        print_json(summary | {"rows": results} | skipped)
    else:
        parts = ", ".join(f"{counts[each]:,} {each.replace('_', ' ')}" for each in Outcome if counts[each])
        note = " This was a dry run, and changed nothing." if recorder.dry_run else ""
        out.print(f"{counted(len(results), 'row')}: {parts}.{note}")
        if failed:
            out.print(f"Failed: {'rows' if failed[1:] else 'row'} {some(failed)}.", style="red")
    if failed:
        raise typer.Exit(1)


def _print_row(result: RowResult) -> None:
    line = f"Row {result.row}, {result.user_id} {result.draw_id}: {result.message}."
    out.print(printable(line), style="red" if result.failed else None)
