"""`windfall statement`, to read and to download. That of no one campaign has the liability."""

from windfall.cli.console.endpoints import Input, endpoint
from windfall.cli.console.staff.downloads import Format, sheet_download
from windfall.cli.period import period_in
from windfall.cli.statement.build import Statement, build_statement
from windfall.cli.statement.sheet import COLUMNS, sheet_rows
from windfall.client import Client


class StatementQuery(Input):
    campaign: str = ""
    begins: str = ""
    ends: str = ""


class StatementFile(StatementQuery):
    format: Format


@endpoint("admin", "support")
def statement(client: Client, query: StatementQuery) -> object:
    return _build(client, query, with_parcels=False)


@endpoint("admin", "support")
def statement_file(client: Client, query: StatementFile) -> object:
    built = _build(client, query, with_parcels=True)
    words = "statement", query.campaign or "all credit", query.begins, query.ends or built.ends[:10]
    return sheet_download(words, query.format, COLUMNS, sheet_rows(built))


def _build(client: Client, query: StatementQuery, *, with_parcels: bool) -> Statement:
    period = period_in(client.admin.get_caller().timezone, query.begins, query.ends)
    return build_statement(client, query.campaign, *period, with_parcels=with_parcels)


ENDPOINTS = statement, statement_file
