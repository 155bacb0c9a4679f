"""The messages that say when credit expires."""

from collections.abc import Iterable

from windfall.api.credit.v1.credit_pb2 import ExpiringCredit, Expiry
from windfall.fields import Fields, timestamp
from windfall.values import DAY, SECOND
from windfall.values.expiry import Expiring, ExpiryRule

MAX_YEARS = 100


def normalise_expiry(owner: Fields, default_zone: str) -> None:
    """Checks the `expiry` of a definition, if it has one, and fills in its defaults."""
    if not owner.has("expiry"):
        return
    fields = owner.nested("expiry")
    if (when := fields.message.WhichOneof("when")) is None:
        raise fields.invalid("when", "is required: one of after, expire_time, end_of_month and end_of_year")
    fields.duration("after", SECOND, MAX_YEARS * 365 * DAY)
    if fields.time("expire_time") == 0:
        raise fields.invalid("expire_time", "must be later than the start of 1970")
    fields.number("end_of_month", 0, MAX_YEARS * 12)
    fields.number("end_of_year", 0, MAX_YEARS)
    zone = fields.zone("timezone", default_zone)
    fields.message.timezone = zone if when.startswith("end_of") else ""


def parse_expiry(expiry: Expiry) -> ExpiryRule | None:
    """Of a stored definition. None if it is not set."""
    if (when := expiry.WhichOneof("when")) is None:
        return None
    value = getattr(expiry, when)
    return ExpiryRule(when, value if isinstance(value, int) else value.ToMicroseconds(), expiry.timezone)


def expiring_messages(parts: Iterable[Expiring]) -> list[ExpiringCredit]:
    return [ExpiringCredit(amount=amount, expire_time=timestamp(expires_at)) for expires_at, amount in parts]


def parse_expiring(messages: Iterable[ExpiringCredit]) -> list[Expiring]:
    return [Expiring(each.expire_time.ToMicroseconds(), each.amount) for each in messages]
