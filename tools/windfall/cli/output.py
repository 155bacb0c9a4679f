"""How commands print: JSON, tables, times and amounts."""

import dataclasses
import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import typer
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from windfall.settings import Credentials
from windfall.values.zones import zone_warning

# Without markup, users' text stays text. Style with rich.text.Text or `style=`.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

NOT_IN_JSON = {"json": False}
"""The metadata of a dataclass's field that `--json` leaves out."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"-?[\d,.]+(%|/\d+| \w+)?|")


def to_json(result: object) -> str:
    """Messages take the JSON form that grpcurl prints, with the protos' own field names."""
    return json.dumps(result, ensure_ascii=False, indent=2, default=_to_jsonable)


def print_json(result: object) -> None:
    print(to_json(result))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numeric columns are right-aligned. Nothing is truncated, because a partial id is useless."""
    cells = [[_cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        is_numeric = all(_NUMBER.fullmatch(row[index]) for row in cells)
        table.add_column(heading, justify="right" if is_numeric else "left", no_wrap=True)
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=10_000).print(table)


def confirm(question: str, yes: bool) -> None:
    """Before something that can't be undone. A script is never asked."""
    if not yes and sys.stdin.isatty():
        typer.confirm(printable(question), abort=True, err=True)


def warn(warning: str) -> None:
    err.print(f"Warning: {warning}.", style="yellow")


@cache
def command_zone(name: str = "") -> ZoneInfo:
    """The zone in which a command reads and prints times: the one named, or else WINDFALL_TIMEZONE."""
    zone = ZoneInfo(name) if name else Credentials().timezone
    if warning := zone_warning(zone.key):
        warn(warning)
    return zone


def moment(time: Timestamp | datetime, zone: ZoneInfo | None = None) -> str:
    """Format a time with its UTC offset, as `--from` and a campaign file read it back."""
    instant = time if isinstance(time, datetime) else time.ToDatetime(UTC)
    text = instant.astimezone(zone or command_zone()).isoformat(" ", "seconds")
    return f"{text[:19]} {text[19:]}"


def printable(text: str) -> str:
    """Remove control characters from users' text, so that it can't send commands to a terminal."""
    return _CONTROL.sub(" ", text)


def money(amount: int, unit: str) -> str:
    """Format an amount. CNY is stored in fen and shown in yuan."""
    return f"{Decimal(f'{amount}e-2'):,} CNY" if unit == "CNY" else f"{amount:,} {unit}"


def all_money(amounts: Iterable[Any]) -> str:
    """Format messages that each have an `amount` and a `unit`, such as the parts of a price."""
    return " + ".join(money(each.amount, each.unit) for each in amounts)


def counted(count: int, noun: str) -> str:
    """Such as "1 draw" or "1,000 draws"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def average(amount: float, unit: str) -> str:
    return f"{amount / 100:,.4f} CNY" if unit == "CNY" else f"{amount:,.2f} {unit}"


def percent(share: float) -> str:
    return f"{share * 100:.4f}".rstrip("0").rstrip(".") + "%"


def enum_word(enum: Any, number: int) -> str:
    """WIN_STATE_DELIVERED as "delivered"."""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(number).removeprefix(prefix).lower().replace("_", " "))


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else printable(str(value or ""))


def _to_jsonable(value: Any) -> object:
    if isinstance(value, Message):
        return MessageToDict(
            value, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )
    fields = (field for field in dataclasses.fields(value) if field.metadata != NOT_IN_JSON)
    return {field.name: getattr(value, field.name) for field in fields}
