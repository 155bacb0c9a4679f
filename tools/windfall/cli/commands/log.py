"""`windfall log`."""

import heapq
import json
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer
from google.protobuf.json_format import MessageToDict

from windfall.api.admin.v1.admin_pb2 import LogEntry
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, OnlyCampaign, Target
from windfall.cli.output import err, moment, out, print_json, print_table
from windfall.cli.period import From, Timezone, To, read_period
from windfall.client import Client
from windfall.registry import NAMES
from windfall.values import MAX_BATCH

ROWS_ON_SCREEN = 50
MAX_CHANGE_LENGTH = 100  # on a screen; JSON has it whole


def log(
    target: Target,
    actor: Annotated[str, typer.Option(help="Only this operator's.")] = "",
    campaign: OnlyCampaign = "",
    user: Annotated[str, typer.Option(help="Only those that concern this user.")] = "",
    action: Annotated[str, typer.Option(help='Only this action, such as "void win".')] = "",
    begins: From = "",
    ends: To = "",
    timezone: Timezone = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Default: 50, and all for JSON.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what operators have done, in all the services, the newest first."""
    period = read_period(begins, ends, timezone)
    limit = limit or (None if as_json else ROWS_ON_SCREEN)
    with connect(target) as client:
        found = read_log(
            client,
            actor=actor,
            campaign=campaign,
            user_id=user,
            action=action,
            page_size=min(limit + 1, MAX_BATCH) if limit else MAX_BATCH,
            **period.fields,
        )
        entries, has_more = list(islice(found, limit)), next(found, None) is not None
    if as_json:
        print_json(entries)
    elif entries:
        rows = (_row(each, ZoneInfo(period.zone)) for each in entries)
        print_table(["time", "who", "action", "campaign", "user", "subject", "why", "change"], rows)
    else:
        out.print("None were found.")
    if has_more:
        err.print(f"These are the newest {limit:,}. --limit gives more.")


def read_log(client: Client, **request: Any) -> Iterator[LogEntry]:
    """The entries of every service, the newest first."""
    logs = (client.admin.list_log_entries(service=name, **request) for name in NAMES)
    return iter(heapq.merge(*logs, key=lambda entry: entry.create_time.ToMicroseconds(), reverse=True))


def _row(entry: LogEntry, zone: ZoneInfo) -> list[str]:
    names = entry.actor, entry.action, entry.campaign, entry.user_id, entry.subject, entry.reason
    change = _describe_change(MessageToDict(entry.before), MessageToDict(entry.after))
    return [
        moment(entry.create_time, zone),
        *names,
        change[:MAX_CHANGE_LENGTH] + "…" * (len(change) > MAX_CHANGE_LENGTH),
    ]


def _describe_change(before: dict[str, Any], after: dict[str, Any]) -> str:
    def text(value: object) -> str:
        if value in (None, ""):
            return "none"
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)

    return "; ".join(
        f"{name}: {text(before.get(name))} → {text(after.get(name))}"
        if name in before
        else f"{name}: {text(after[name])}"
        for name in sorted(before | after)
    )
