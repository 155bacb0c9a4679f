"""A campaign file's `expires`: a few words, or a mapping."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from windfall.cli import parsing
from windfall.cli.campaign.model.base import FileModel
from windfall.cli.campaign.model.scalars import WHOLE_NUMBER, Duration, Zone

_END_OF = re.compile(r"(?:the )?end of (?:the )?(?P<which>next |this )?(?P<period>month|year)")
_CALENDAR_SPAN = re.compile(r"(\d{1,4}) ?(?:(?P<months>months?|mo|个?月)|years?|y|年)")
_FORMS = "30 days, 2027-03-31, end of month, end of next year, or {months: 3}"


class Expiry(FileModel):
    """When credit expires, counted from when it is earned."""

    one_of = ("after", "at", "months", "years")

    after: Duration | None = None
    """After this long, such as 30 days."""
    at: Annotated[datetime, BeforeValidator(parsing.parse_last_time, json_schema_input_type=str)] | None = (
        None
    )
    """At this time, or at the end of this day."""
    months: Annotated[int, Field(ge=0, le=1200), WHOLE_NUMBER] | None = None
    """At the end of the month that is this many months later. 0 is the same month."""
    years: Annotated[int, Field(ge=0, le=100), WHOLE_NUMBER] | None = None
    """At the end of the year that is this many years later. 0 is the same year."""
    timezone: Zone | None = None
    """Default: its rebate's, or else the file's."""

    @model_validator(mode="after")
    def _check_duration(self) -> Self:
        if self.after is not None and not self.after:
            raise ValueError("must be at least 1 second; leave it out for credit that never expires")
        if self.after and self.timezone:
            raise ValueError("is a span of time, which is the same in every zone; remove its timezone")
        return self


def _expand_words(value: object) -> object:
    """Returns the mapping that the words stand for."""
    if isinstance(value, dict | Expiry):
        return value
    if isinstance(value, list):
        raise ValueError(f"must be one rule, such as {_FORMS}")
    text = parsing.normalise_text(value).lower()
    if problem := _ambiguity(text):
        raise ValueError(f"{value!r} {problem}")
    if words := _END_OF.fullmatch(text):
        return {f"{words['period']}s": int(words["which"] == "next ")}
    if re.match(r"\d+ ?[-/.年] ?\d+ ?[-/.月]", text):
        # A mistake must be reported at `expires`, which is what was written.
        parsing.parse_last_time(value)
        return {"at": value}
    try:
        parsing.parse_duration(value)
    except ValueError:
        raise ValueError(f"{value!r} is not an expiry; write it like {_FORMS}") from None
    return {"after": value}


def _ambiguity(text: str) -> str | None:
    if text.isdecimal():
        return "has no unit; write a span such as 30 days, or a date such as 2027-03-31"
    if text in ("never", "none", "no", "false"):
        return "can't be said; leave `expires` out, and credit lasts as long as its unit allows"
    if span := _CALENDAR_SPAN.fullmatch(text):
        count, (period, days) = int(span[1]), ("month", 30) if span["months"] else ("year", 365)
        return (
            f"could run to the same day or to the end of that {period}, and {period}s differ in length; "
            f"write {count * days} days, or {{{period}s: {count}}} for the end of that {period}"
        )
    if (words := _END_OF.fullmatch(text)) and words["which"] == "this ":
        period = words["period"]
        return (
            f"could be the {period} that it is now, or the one in which the credit is earned; "
            f"write a date for the first, or `end of {period}` for the second"
        )
    return None


Expires = Annotated[Expiry, BeforeValidator(_expand_words, json_schema_input_type=str | Expiry)]
