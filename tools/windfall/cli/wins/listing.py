"""`windfall wins list`."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import typer

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsCsv, AsJson, OnlyCampaign, Target
from windfall.cli.output import command_zone, enum_word, err, moment, print_json, print_table
from windfall.cli.spreadsheet import XlsxFile, print_csv, require_one_format, save_xlsx, time_cell
from windfall.cli.wins.parcels import ADDRESS, TO_FILL_IN
from windfall.values import MAX_BATCH

_IDS = ["user_id", "draw_id", "campaign", "activity_id", "award_id", "title"]
COLUMNS = [*_IDS, "state", "drawn", "timezone", *ADDRESS, "last_error"]
_MAY_BE_HELD = "pending", "unclaimed", "claimed"


def list_wins(
    state: Literal["pending", "failed", "unclaimed", "claimed", "expired", "compensated", "voided"],
    target: Target,
    campaign: OnlyCampaign = "",
    held: Annotated[
        bool,
        typer.Option("--held", help="Also list the wins that are held because their winners are frozen."),
    ] = False,
    as_csv: AsCsv = False,
    xlsx: XlsxFile = None,
    as_json: AsJson = False,
) -> None:
    """List every user's wins in one state, the oldest first. The claimed ones make a sheet for shipping."""
    require_one_format(as_csv, xlsx, as_json)
    with connect(target) as client:
        number = pb.WinState.Value(f"WIN_STATE_{state.upper()}")
        found = list(
            client.award.list_deliveries(
                state=number, campaign=campaign, include_held=held, page_size=MAX_BATCH
            )
        )
    to_fill_in = TO_FILL_IN if state == "claimed" else ()
    columns = [*COLUMNS, *(["held"] if held else []), *to_fill_in]
    if xlsx:
        save_xlsx(xlsx, columns, (sheet_row(win, command_zone()) for win in found), to_fill_in)
    elif as_json:
        print_json(found)
    elif as_csv:
        print_csv(columns, (sheet_row(win, command_zone()) for win in found))
    else:
        _print_wins(found, held)
    if state in _MAY_BE_HELD and not held:
        err.print("Frozen users' wins, if there are any, are held and left out. --held lists them too.")
    elif count := sum(win.held for win in found):
        err.print(f"Held, and not to be delivered while their winners are frozen: {count:,}.")


def _print_wins(found: list[pb.Win], held: bool) -> None:
    rows = [
        (w.user_id, w.draw_id, w.award_id, moment(w.draw_time), w.last_error)
        + (("held" if w.held else "",) if held else ())
        for w in found
    ]
    print_table(["user", "draw", "award", "drawn", "last error", *(["held"] if held else [])], rows)


def sheet_row(win: pb.Win, zone: ZoneInfo) -> dict[str, object]:
    return {
        **{name: getattr(win, name) for name in (*_IDS, "last_error")},
        **{name: getattr(win.address, name) for name in ADDRESS},
        "state": enum_word(pb.WinState, win.state),
        "drawn": time_cell(win.draw_time, zone),
        "timezone": zone.key,
        **({"held": "held"} if win.held else {}),
    }
