"""Moving a campaign's dates along the calendar."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from google.protobuf.timestamp_pb2 import Timestamp

from windfall.cli.campaign.exporting.definitions import Definitions, walk
from windfall.cli.parsing import normalise_text
from windfall.errors import InvalidArgument

_SHIFT = re.compile(r"([+-]?\d{1,6}) ?(\D+)", re.ASCII)
# The spellings of each unit, and its months and days.
_UNITS = {
    ("y", "year", "years", "年"): (12, 0),
    ("mo", "month", "months", "月", "个月"): (1, 0),
    ("w", "week", "weeks", "周"): (0, 7),
    ("d", "day", "days", "天"): (0, 1),
}


@dataclass(frozen=True)
class Shift:
    months: int = 0
    days: int = 0

    def move(self, instant: datetime, zone: ZoneInfo, *, is_end: bool = False) -> datetime:
        """Keep the time on the clock. A month's last day, or a day that the new month lacks, is its last."""
        local = instant.astimezone(zone).replace(tzinfo=None, fold=0)
        # An end at midnight is 24:00 of the window's last day, and it is that day that moves.
        overhang = timedelta(days=is_end and local.time() == time.min)
        local -= overhang
        year, month = divmod(local.year * 12 + local.month - 1 + self.months, 12)
        last = monthrange(year, month + 1)[1]
        day = last if local.day == monthrange(local.year, local.month)[1] else min(local.day, last)
        moved = local.replace(year, month + 1, day) + timedelta(days=self.days) + overhang
        if not 1970 < moved.year < 9999:
            raise OverflowError
        return moved.replace(tzinfo=zone).astimezone(UTC)


def parse_shift(text: str) -> Shift:
    if parts := _SHIFT.fullmatch(text.strip() and normalise_text(text).lower()):
        for spellings, (months, days) in _UNITS.items():
            if parts[2] in spellings:
                return Shift(int(parts[1]) * months, int(parts[1]) * days)
    problem = "must be a whole number of days, weeks, months or years, such as '1 month'"
    raise InvalidArgument(field="--shift", problem=problem)


def shift_dates(definitions: Definitions, shift: Shift, default_zone: str) -> None:
    for each in definitions.top_level():
        zone = definitions.zone_of(each, default_zone)
        for message in walk(each):
            try:
                _shift_message(message, shift, ZoneInfo(getattr(message, "timezone", "") or zone))
            except (OverflowError, ValueError):
                problem = f"would move a date of {each.id!r} out of the years 1971 to 9998"
                raise InvalidArgument(field="--shift", problem=problem) from None


def _shift_message(message: Any, shift: Shift, zone: ZoneInfo) -> None:
    old = {f.name: value.ToDatetime(UTC) for f, value in message.ListFields() if isinstance(value, Timestamp)}
    new = {
        name: shift.move(instant, zone, is_end=name in ("end_time", "expire_time"))
        for name, instant in old.items()
    }
    # Both ends can land on the last day of a shorter month, or around a skipped hour.
    if "begin_time" in new and "end_time" in new and new["end_time"] <= new["begin_time"]:
        new["end_time"] = new["begin_time"] + (old["end_time"] - old["begin_time"])
    for earlier in ("begin_time", "end_time"):  # so can a lottery's draw
        if earlier in new and "draw_time" in new and new["draw_time"] <= new[earlier]:
            new["draw_time"] = new[earlier] + (old["draw_time"] - old[earlier])
    for name, instant in new.items():
        getattr(message, name).FromDatetime(instant)
