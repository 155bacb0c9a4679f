"""A definition's amounts and times as people read them."""

from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from windfall.cli.campaign.model.prices import by_unit
from windfall.cli.output import counted, moment, money
from windfall.values import DEFAULT_UNIT

# The fields that hold amounts, by message. A rebate's min_amount and per are absent: they measure what the
# caller reports, which has no unit.
_AMOUNTS = {
    "Award": ("cost",),
    "CreditReward": ("amount",),
    "CreditTerms": ("min", "max"),
    "MakeUpTerms": ("price",),
    "Rain": ("total", "min_share", "max_share"),
    "RewardTerms": ("max", "up_to"),
}
_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def amount_text(amount: int, unit: str) -> str:
    """Yuan come with the fen that a file or a flag would hold."""
    return f"{money(amount, unit)} ({amount} fen)" if unit == "CNY" else money(amount, unit)


def price_text(price: int | dict[str, int], unit: str | None) -> str:
    return " + ".join(amount_text(amount, each) for each, amount in by_unit(price, unit).items())


def duration_text(duration: Duration) -> str:
    """As a file would have it, so without any fraction of a second."""
    unit = next(unit for unit, seconds in _SECONDS.items() if duration.seconds % seconds == 0)
    return counted(duration.seconds // _SECONDS[unit], unit).replace(",", "")


def for_display(value: Any, as_json: Any) -> Any:
    """A copy of a message's JSON form, with units on its amounts, and its times in the command's zone."""
    if isinstance(value, Timestamp):
        return moment(value)
    if isinstance(value, Duration) and not value.nanos:
        return duration_text(value)
    if isinstance(as_json, list):
        return [for_display(*pair) for pair in zip(value, as_json, strict=True)]
    if not (isinstance(value, Message) and isinstance(as_json, dict)):
        return as_json
    shown = {field.name: for_display(each, as_json[field.name]) for field, each in value.ListFields()}
    for name in _AMOUNTS.get(value.DESCRIPTOR.name, ()):
        if name in shown and (unit := _unit_of(value)):
            shown[name] = amount_text(getattr(value, name), unit)
    for period in ("month", "year") if value.DESCRIPTOR.name == "Expiry" else ():
        if (later := shown.get(f"end_of_{period}")) is not None:
            which = f"{counted(later, period)} after the one" if later else f"the {period}"
            shown[f"end_of_{period}"] = f"{later} (at the end of {which} in which it is earned)"
    return shown


def _unit_of(message: Any) -> str | None:
    if message.DESCRIPTOR.name == "RewardTerms":  # its max counts SKUs if it gives no credit
        return _unit_of(message.credit) if message.HasField("credit") else None
    return (message.cost_unit if message.DESCRIPTOR.name == "Award" else message.unit) or DEFAULT_UNIT
