"""`windfall freeze` and `windfall unfreeze`, which differ only in their direction."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, DryRun, Reason, RequestId, Target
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
from windfall.cli.spreadsheet.showing import batches, file_summary, print_file
from windfall.cli.spreadsheet.users import read_users
from windfall.client import Client
from windfall.values import MAX_BATCH

TIMEOUT_SECONDS = 60
_LOOKED_UP_SINGLY = 200  # for more, reading the whole list of frozen users is usually quicker

OneUser = Annotated[str, typer.Argument(metavar="[USER]", help="The user's id.", show_default=False)]
UserFile = Annotated[
    Path | None, typer.Option("--from", metavar="FILE", help="The users in a .txt, .csv or .xlsx file.")
]


@dataclass
class Change:
    changed_count: int = 0
    unchanged_count: int = 0
    replayed: bool = False


def _command(freezes: bool, summary: str) -> Callable[..., None]:
    def command(
        reason: Reason,
        target: Target,
        user: OneUser = "",
        path: UserFile = None,
        column: ColumnName = "",
        sheet: SheetName = "",
        encoding: Encoding = "",
        skip_row: SkipRows = None,
        keep_row: KeepRows = None,
        keep_all: KeepAll = False,
        dry_run: DryRun = False,
        request_id: RequestId = "",
        as_json: AsJson = False,
    ) -> None:
        if bool(user) == bool(path):
            raise typer.BadParameter("give either a USER or --from FILE")
        choices = list_choices(column, sheet, encoding, skip_row, keep_row, keep_all)
        if not path and any(choices.values()):
            raise typer.BadParameter("the options for reading a file need --from FILE")
        file = path and read_users(path, **choices)
        if file and not as_json:
            print_file(file, "user")
        users = file.values if file else [user]
        with connect(target, timeout=TIMEOUT_SECONDS) as client:
            if dry_run:
                change = _preview(client, users, freezes)
            else:
                change = _change(client, users, freezes, reason, request_id or str(uuid.uuid4()))
        if as_json:
            print_json(vars(change) | {"dry_run": dry_run} | ({"file": file_summary(file)} if file else {}))
        else:
            _print_change(change, printable(user), freezes, dry_run)

    command.__doc__ = summary
    return command


freeze = _command(True, "Refuse a user's new grabs, draws and spends, and hold their undelivered wins.")
unfreeze = _command(False, "End a user's freeze, and resume the delivery of their wins.")


def _change(client: Client, users: list[str], freezes: bool, reason: str, request_id: str) -> Change:
    """The service applies an id once to each user, so all the batches share one."""
    send = client.credit.freeze_users if freezes else client.credit.unfreeze_users
    total = Change(replayed=True)
    for batch in batches(users, MAX_BATCH, "Freezing" if freezes else "Unfreezing"):
        response = send(request_id=request_id, user_ids=batch, reason=reason)
        total.changed_count += response.changed_count
        total.unchanged_count += response.unchanged_count
        total.replayed &= response.replayed
    return total


def _preview(client: Client, users: list[str], freezes: bool) -> Change:
    wanted, filters = set(users), users if len(users) <= _LOOKED_UP_SINGLY else [""]
    frozen = sum(
        each.user_id in wanted
        for user_id in filters
        for each in client.credit.list_frozen_users(user_id=user_id, page_size=MAX_BATCH)
    )
    return Change(len(users) - frozen, frozen) if freezes else Change(frozen, len(users) - frozen)


def _print_change(change: Change, user: str, freezes: bool, dry_run: bool) -> None:
    did, would = ("Froze", "Would freeze") if freezes else ("Unfroze", "Would unfreeze")
    verb, already = would if dry_run else did, "already frozen" if freezes else "not frozen"
    if change.replayed:
        out.print("An earlier run had this --request-id, so nothing has changed now. That run said:")
    if user:
        out.print(f"{verb} {user}." if change.changed_count else f"{user} was {already}.")
        return
    count = change.changed_count + change.unchanged_count
    out.print(f"{verb} {change.changed_count:,} of the file's {counted(count, 'user')}.")
    if change.unchanged_count:
        out.print(f"{already.capitalize()}: {change.unchanged_count:,}.")
