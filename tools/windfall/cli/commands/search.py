"""`windfall search` and `windfall totals`, which read the query service."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, islice
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from windfall.api.query.v1 import query_pb2 as pb
from windfall.cli.commands.ranking import Ranking, rank_users, show_ranking
from windfall.cli.connecting import connect
from windfall.cli.options import AsCsv, AsJson, OnlyCampaign, Target
from windfall.cli.output import enum_word, err, moment, money, out, print_json, print_table
from windfall.cli.period import From, Timezone, To, read_period
from windfall.cli.spreadsheet import (
    XlsxFile,
    amount_cell,
    print_csv,
    require_one_format,
    save_xlsx,
    time_cell,
)
from windfall.query.domain.records import RecordKind
from windfall.values import DEFAULT_UNIT, MAX_BATCH

TIMEOUT_SECONDS = 300
ROWS_ON_SCREEN = 50

_TEXT_COLUMNS = "id user_id campaign activity_id prize_id award_id title sku_id packet_id sender_id unit"
_COLUMNS = ["time", "kind", *_TEXT_COLUMNS.split(), "amount", "count", "item_id", "lottery_id"]


class Interval(StrEnum):
    HOUR = "hour"
    DAY = "day"


def search(
    target: Target,
    kind: Annotated[
        list[RecordKind] | None, typer.Option(help="Repeat it for several. Default: all.")
    ] = None,
    activity: Annotated[str, typer.Option(help="Only this activity's.")] = "",
    user: Annotated[str, typer.Option(help="Only this user's.")] = "",
    award: Annotated[str, typer.Option(help="Only those that won this award.")] = "",
    campaign: OnlyCampaign = "",
    packet: Annotated[str, typer.Option(help="Only this packet's or rain's.")] = "",
    rank: Annotated[
        Ranking | None, typer.Option(help="List the --activity's users instead, the top first.")
    ] = None,
    unit: Annotated[str, typer.Option(help="For --rank: the unit in which value is counted.")] = DEFAULT_UNIT,
    begins: From = "",
    ends: To = "",
    timezone: Timezone = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Default: 50, and all for a file or JSON.")] = None,
    as_csv: AsCsv = False,
    xlsx: XlsxFile = None,
    as_json: AsJson = False,
) -> None:
    """Find draws, grabs, exchanges, redemptions, sends and remedies across all shards, the newest first."""
    period = read_period(begins, ends, timezone)
    require_one_format(as_csv and not as_json, xlsx, as_json)  # as released, --json overrides --csv
    if rank:
        if not activity or any([kind, user, award, campaign, packet]):
            raise typer.BadParameter("--rank needs --activity, and takes no other filter but the period")
        with connect(target, timeout=TIMEOUT_SECONDS) as client:
            ranked = rank_users(client, activity, rank, unit, period, limit or ROWS_ON_SCREEN)
        show_ranking(ranked, as_csv=as_csv, xlsx=xlsx, as_json=as_json)
        return
    limit = limit or (None if as_csv or as_json or xlsx else ROWS_ON_SCREEN)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        found = client.query.search_records(
            kinds=[pb.RecordKind.Value(f"RECORD_KIND_{each.name}") for each in kind or ()],
            activity_id=activity,
            user_id=user,
            award_id=award,
            campaign=campaign,
            packet_id=packet,
            page_size=min(limit + 1, MAX_BATCH) if limit else MAX_BATCH,
            **period.fields,
        )
        first = list(islice(found, 1))  # so that a refusal comes before any output
        records, zone = islice(chain(first, found), limit), ZoneInfo(period.zone)
        if as_json:
            print_json(list(records))
        elif xlsx:
            save_xlsx(xlsx, [*_COLUMNS, "timezone"], (_xlsx_row(each, zone) for each in records))
        elif as_csv:
            print_csv(_COLUMNS, (_csv_row(each, zone) for each in records))
            err.print(f"Times are in {zone}, and amounts in their unit's smallest part.")
        elif first:
            _print_records(records, zone)
        else:
            out.print("None were found.")
        if next(found, None):
            err.print(f"These are the newest {limit:,}. --limit gives more.")


def totals(
    activity: Annotated[str, typer.Argument(help="The activity's id.")],
    target: Target,
    by: Annotated[Interval | None, typer.Option(help="Also count each hour or day.")] = None,
    begins: From = "",
    ends: To = "",
    timezone: Timezone = "",
    as_json: AsJson = False,
) -> None:
    """Count an activity's players, draws, wins and credit."""
    period = read_period(begins, ends, timezone)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        client.activity.get_activity(activity_id=activity)  # otherwise a mistyped id would give zeros
        counted = client.query.get_totals(
            activity_id=activity,
            interval=pb.Interval.Value(f"INTERVAL_{by.name}") if by else pb.INTERVAL_UNSPECIFIED,
            timezone=period.zone,
            **period.fields,
        )
    if as_json:
        print_json(counted)
        return
    zone = ZoneInfo(period.zone)
    parts = [
        (
            each.begin_time.ToDatetime(zone).date() if by is Interval.DAY else moment(each.begin_time, zone),
            each,
        )
        for each in counted.intervals
    ]
    print_table(
        [
            f"period ({zone})" if by else "period",
            "players",
            "draws",
            "credit paid",
            "exchanges",
            "credit spent",
        ],
        [
            (
                name,
                each.players,
                each.draws,
                _format_amounts(each.credit_paid),
                each.exchanges,
                _format_amounts(each.credit_spent),
            )
            for name, each in (*parts, ("in all", counted.totals))
        ],
    )
    if counted.totals.prizes:
        out.print()
        print_table(["prize", "wins"], [(each.prize_id, each.wins) for each in counted.totals.prizes])


def _print_records(records: Iterable[pb.Record], zone: ZoneInfo) -> None:
    rows = [
        (
            moment(each.create_time, zone),
            enum_word(pb.RecordKind, each.kind),
            each.user_id,
            each.activity_id or each.packet_id or each.item_id or each.lottery_id,
            each.title or each.sku_id or each.item_id or each.lottery_id,
            money(each.amount, each.unit) if each.amount else "",
        )
        for each in records
    ]
    print_table(["time", "kind", "user", "activity or packet", "what", "amount"], rows)


def _csv_row(record: pb.Record, zone: ZoneInfo) -> dict[str, object]:
    fields = {name: getattr(record, name) for name in _COLUMNS[2:]}
    return {
        "time": time_cell(record.create_time, zone),
        "kind": enum_word(pb.RecordKind, record.kind),
        **fields,
    }


def _xlsx_row(record: pb.Record, zone: ZoneInfo) -> dict[str, object]:
    return _csv_row(record, zone) | {"amount": amount_cell(record.amount, record.unit), "timezone": zone.key}


def _format_amounts(amounts: Iterable[pb.CreditTotal]) -> str:
    return ", ".join(money(int(each.amount), each.unit) for each in amounts)
