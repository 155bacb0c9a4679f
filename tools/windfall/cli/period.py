"""The options that name a period."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

import typer

from windfall.cli import parsing
from windfall.cli.output import command_zone
from windfall.errors import InvalidArgument

From = Annotated[str, typer.Option("--from", help="A day or a time. Default: the beginning.")]
To = Annotated[str, typer.Option("--to", help="A day, which counts, or a time. Default: now.")]
Timezone = Annotated[str, typer.Option(help="The zone of all times. Default: WINDFALL_TIMEZONE.")]


class Period(NamedTuple):
    begins: datetime | None
    ends: datetime | None
    zone: str

    @property
    def fields(self) -> dict[str, Any]:
        """As a request takes them."""
        return {"begin_time": self.begins, "end_time": self.ends}


def read_period(begins: str, ends: str, timezone: str) -> Period:
    try:
        named = parsing.parse_zone(timezone) if timezone else ""
    except ValueError as error:
        raise InvalidArgument(field="--timezone", problem=str(error)) from None
    return period_in(command_zone(named).key, begins, ends)


def period_in(zone: str, begins: str, ends: str) -> Period:
    first, last = _moment("--from", begins, zone), _moment("--to", ends, zone)
    if first and last and last <= first:
        raise InvalidArgument(field="--to", problem="must be after --from")
    return Period(first, last, zone)


def _moment(option: str, text: str, zone: str) -> datetime | None:
    if not text:
        return None
    try:
        parse = parsing.parse_last_time if option == "--to" else parsing.parse_begin_time
        return parsing.to_utc(parse(text), zone)
    except ValueError as error:
        raise InvalidArgument(field=option, problem=str(error)) from None
