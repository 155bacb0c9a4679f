"""`windfall statement`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsCsv, AsJson, Target
from windfall.cli.output import err, print_json
from windfall.cli.period import From, Timezone, To, read_period
from windfall.cli.spreadsheet import XlsxFile, print_csv, require_one_format, save_xlsx
from windfall.cli.statement.build import build_statement
from windfall.cli.statement.sheet import COLUMNS, sheet_rows
from windfall.cli.statement.show import show

TIMEOUT_SECONDS = 3600  # each service reads its whole tables
EXIT_UNBALANCED = 1


def statement(
    target: Target,
    campaign: Annotated[
        str, typer.Option(help="The campaign's id. Default: all credit, whatever its source.")
    ] = "",
    begins: From = "",
    ends: To = "",
    timezone: Timezone = "",
    as_csv: AsCsv = False,
    xlsx: XlsxFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a campaign's money, its prizes and what is to be shipped. Exits with 1 unless it balances.

    With no campaign, it covers all credit, and ends with what users hold.
    """
    require_one_format(as_csv and not as_json, xlsx, as_json)  # as released, --json overrides --csv
    period = read_period(begins, ends, timezone)
    with connect(target, timeout=TIMEOUT_SECONDS) as client, err.status("Adding up the records"):
        result = build_statement(client, campaign, *period)
    if xlsx:
        save_xlsx(xlsx, COLUMNS, sheet_rows(result))
    elif as_json:
        print_json(result)
    elif as_csv:
        print_csv(COLUMNS, sheet_rows(result))
    else:
        show(result)
    for fault in result.faults:
        err.print(f"It does not balance: {fault}. `windfall audit` names the rows.", style="red")
    if result.faults:
        raise typer.Exit(EXIT_UNBALANCED)
