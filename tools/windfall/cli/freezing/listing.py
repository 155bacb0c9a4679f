"""`windfall frozen`."""

from itertools import chain, islice
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsCsv, AsJson, Target
from windfall.cli.output import command_zone, counted, err, moment, out, print_json, print_table, printable
from windfall.cli.spreadsheet import XlsxFile, print_csv, require_one_format, save_xlsx, time_cell
from windfall.cli.spreadsheet.users import FROZEN_COLUMNS
from windfall.values import MAX_BATCH

_ROWS_SHOWN = 1000  # a table is laid out in memory, and nobody reads more


def frozen(
    target: Target,
    user: Annotated[str, typer.Argument(metavar="[USER]", help="Only this user.", show_default=False)] = "",
    as_csv: AsCsv = False,
    xlsx: XlsxFile = None,
    as_json: AsJson = False,
) -> None:
    """List the users who are frozen, with who froze them and why."""
    require_one_format(as_csv, xlsx, as_json)
    with connect(target) as client:
        users = client.credit.list_frozen_users(user_id=user, page_size=MAX_BATCH)
        # Read before anything is printed, so that a refusal leaves no list that looks empty.
        shown = list(islice(users, _ROWS_SHOWN))
        rows = (_sheet_row(each, command_zone()) for each in chain(shown, users))
        if as_json:
            print_json([*shown, *users])
        elif xlsx:
            save_xlsx(xlsx, FROZEN_COLUMNS, rows)
        elif as_csv:
            print_csv(FROZEN_COLUMNS, rows)
        elif shown:
            _print_users(shown)
            if next(users, None):
                err.print(f"These are the first {_ROWS_SHOWN:,}. --csv, --xlsx and --json give them all.")
        else:
            out.print(f"{printable(user)} is not frozen." if user else "Nobody is frozen.")


def _print_users(users: list[pb.FrozenUser]) -> None:
    rows = [(each.user_id, moment(each.freeze_time), each.actor, each.reason) for each in users]
    print_table(["user", "frozen", "by", "reason"], rows)
    if waiting := sum(not each.settled for each in users):
        err.print(f"A service has yet to hear of {counted(waiting, 'freeze')}, and will when it is back.")


def _sheet_row(user: pb.FrozenUser, zone: ZoneInfo) -> dict[str, object]:
    time = time_cell(user.freeze_time, zone)
    return dict(zip(FROZEN_COLUMNS, (user.user_id, user.actor, user.reason, time, zone.key), strict=True))
