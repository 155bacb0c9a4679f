"""`windfall statement`."""

from datetime import datetime, timedelta
from typing import Annotated

import typer

from windfall.cli.campaign import spelling
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target, err, print_json
from windfall.cli.statement.books import draw_up
from windfall.cli.statement.show import show, show_csv
from windfall.errors import InvalidArgument
from windfall.settings import Settings

TIMEOUT_SECONDS = 3600  # each service reads its whole tables
EXIT_UNBALANCED = 1


def statement(
    campaign: Annotated[str, typer.Option(help="The campaign's id.")],
    target: Target,
    begins: Annotated[str, typer.Option("--from", help="A day or a time. Default: the beginning.")] = "",
    ends: Annotated[str, typer.Option("--to", help="A day, which counts, or a time. Default: now.")] = "",
    timezone: Annotated[str, typer.Option(help="Their zone. Default: WINDFALL_TIMEZONE.")] = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print it for a spreadsheet.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a campaign's money, its prizes and what is to be shipped. Exits with 1 unless it balances."""
    try:
        zone = spelling.zone(timezone) if timezone else Settings().timezone.key
    except ValueError as error:
        raise InvalidArgument(field="--timezone", problem=str(error)) from None
    first, last = _moment("--from", begins, zone), _moment("--to", ends, zone)
    if first and last and last <= first:
        raise InvalidArgument(field="--to", problem="must be after --from")
    with connect(target, timeout=TIMEOUT_SECONDS) as client, err.status("Adding up the records"):
        drawn_up = draw_up(client, campaign, first, last, zone)
    (print_json if as_json else show_csv if as_csv else show)(drawn_up)
    for fault in drawn_up.faults:
        err.print(f"It does not balance: {fault}. `windfall audit` names the rows.", style="red")
    if drawn_up.faults:
        raise typer.Exit(EXIT_UNBALANCED)


def _moment(option: str, text: str, zone: str) -> datetime | None:
    if not text:
        return None
    try:
        whole_day = option == "--to" and ":" not in spelling.narrow(text)
        return spelling.instant(spelling.beginning(text) + timedelta(days=whole_day), zone)
    except ValueError as error:
        raise InvalidArgument(field=option, problem=str(error)) from None
