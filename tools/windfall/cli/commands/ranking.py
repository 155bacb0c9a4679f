"""`windfall search --rank`: the users who have won the most."""

from enum import StrEnum
from pathlib import Path
from typing import Any

from windfall.api.query.v1 import query_pb2 as pb
from windfall.cli.output import money, out, print_json, print_table
from windfall.cli.period import Period
from windfall.cli.spreadsheet import amount_cell, print_csv, save_xlsx
from windfall.client import Client

_COUNTS = ["user_id", "draws", "wins", "voided"]
_COLUMNS = [*_COUNTS, "value", "unit"]


class Ranking(StrEnum):
    WINS = "wins"
    VALUE = "value"


def rank_users(
    client: Client, activity_id: str, ranking: Ranking, unit: str, period: Period, limit: int
) -> pb.RankUsersResponse:
    client.activity.get_activity(activity_id=activity_id)  # otherwise a mistyped id would find nobody
    by = pb.Ranking.Value(f"RANKING_{ranking.name}")
    return client.query.rank_users(
        activity_id=activity_id, ranking=by, unit=unit, limit=limit, **period.fields
    )


def show_ranking(ranked: pb.RankUsersResponse, *, as_csv: bool, xlsx: Path | None, as_json: bool) -> None:
    unit = ranked.unit
    rows: list[dict[str, Any]] = [
        {name: getattr(each, name) for name in _COUNTS} | {"value": int(each.value), "unit": unit}
        for each in ranked.users
    ]
    if as_json:
        print_json(ranked)
    elif xlsx:
        save_xlsx(xlsx, _COLUMNS, (row | {"value": amount_cell(row["value"], unit)} for row in rows))
    elif as_csv:
        print_csv(_COLUMNS, rows)
    elif rows:
        table = [(*(row[name] for name in _COUNTS), money(row["value"], unit)) for row in rows]
        print_table(["user", "draws", "wins", "voided", "value"], table)
    else:
        out.print("Nobody has won anything.")
