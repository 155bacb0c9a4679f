"""Parsing numbers, rates and times as people type them. Ambiguous text is refused, with a suggested fix."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from windfall.errors import InvalidArgument
from windfall.raffle.domain.rates import REST, parse_rate
from windfall.values import id_problem
from windfall.values.zones import zone_names, zone_problem

# Only the full-width block: NFKC would also turn 10² into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord("。"): ord("."),
    ord("−"): ord("-"),
}
_WHOLE_NUMBER = re.compile(r"[+-]?(\d{1,20}|[1-9]\d{0,2}([, _'])\d{3}(\2\d{3}){0,5})", re.ASCII)
_TIME = re.compile(
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?日 ?|[ T]|$)"
    r"(?:(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d{1,6})?)?) ?"
    # A bare offset has two digits and is at most 14, so that the range 20:00-22:00 is not taken for one.
    r"(?:(?P<utc>Z|UTC|GMT)|(?:(?:UTC|GMT) ?|(?=[+-][01]\d))(?P<sign>[+-])(?P<hours>0?\d|1[0-4])"
    r"(?::?(?P<minutes>[0-5]\d))?)?)?",
    re.ASCII,
)
_DURATION = re.compile(r"(\d{1,9}) ?(\D+)", re.ASCII)
_DURATION_UNITS = {
    "weeks": ("w", "week", "周"),
    "days": ("d", "day", "天"),
    "hours": ("h", "hour", "小时"),
    "minutes": ("min", "minute", "分钟"),
    "seconds": ("s", "second", "秒"),
}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def normalise_text(value: object) -> str:
    """A scalar's text with full-width characters made ASCII, and any run of spaces made one."""
    if not isinstance(value, str | int):
        raise ValueError("must be one value, not a list or a mapping")
    if text := " ".join(str(value).translate(_TO_ASCII).split()):
        return text
    raise ValueError("is empty; give a value, or remove the key")


def parse_whole_number(value: object) -> int:
    text = normalise_text(value)
    if _WHOLE_NUMBER.fullmatch(text):
        return int(re.sub(r"[, _']", "", text))
    if re.fullmatch(r"[\d,]*[.,]\d+", text):
        raise ValueError(
            f"{value!r} has a decimal mark; write a whole number, and an amount in its unit's smallest part "
            "(500 for 5.00 CNY)"
        )
    raise ValueError(f"{value!r} is not a whole number; write digits only, such as 1000")


def parse_rate_text(value: object) -> str:
    """The rate, written as the strategy service expects it."""
    text = re.sub(r" ?([%/]) ?", r"\1", normalise_text(value)).lower()
    if text == REST:
        return text
    if "," in text:
        raise ValueError(f"{value!r} has a comma; the decimal mark is a point, as in 0.03%")
    if text.isdecimal() and text.strip("0"):
        raise ValueError(f"{value!r} needs a percent sign: write {text}%, or 100% for every draw")
    try:
        parse_rate(text, "rate")
    except InvalidArgument as error:
        raise ValueError(error.metadata["problem"]) from None
    return text


def parse_begin_time(value: object) -> datetime:
    """A time, which is naive unless it was written with an offset. A day alone begins at 00:00."""
    parts = _TIME.fullmatch(normalise_text(value).upper())
    if not parts:
        raise ValueError(
            f"{value!r} is not a time; write the year first and 24 hours, as in 2026-02-17 20:00, "
            "and any zone as an offset, as in 2026-02-17 20:00 +08:00"
        )
    hour, rest = parts["hour"] or "0", parts["rest"] or ":00"
    ends_the_day = hour == "24" and not rest.strip(":0")
    day = f"{parts['year']}-{parts['month']:0>2}-{parts['day']:0>2}"
    offset = f"{parts['sign']}{parts['hours']:0>2}:{parts['minutes'] or '00'}" if parts["sign"] else ""
    time = f"{0 if ends_the_day else hour:0>2}{rest}{'Z' if parts['utc'] else offset}"
    if not "1970" < parts["year"] < "9999":
        raise ValueError(f"{value!r} is not in the years 1971 to 9998; leave it out for no limit")
    try:
        return datetime.fromisoformat(f"{day}T{time}") + timedelta(days=ends_the_day)
    except ValueError as error:
        raise ValueError(f"{value!r} is not a time: {error}") from None


def parse_end_time(value: object) -> datetime:
    moment = parse_begin_time(value)
    if ":" not in normalise_text(value):
        day = moment.date()
        raise ValueError(f"does {day} count? Write {day} 24:00 if it does, or {day} 00:00 if not")
    return moment


def parse_last_time(value: object) -> datetime:
    """A day alone counts to its end, as on a voucher."""
    return parse_begin_time(value) + timedelta(days=":" not in normalise_text(value))


def to_utc(moment: datetime, zone: str) -> datetime:
    return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)


def parse_duration(value: object) -> timedelta:
    if parts := _DURATION.fullmatch(normalise_text(value).lower()):
        for unit, spellings in _DURATION_UNITS.items():
            if parts[2] in (unit, *spellings):
                return timedelta(seconds=min(int(parts[1]) * timedelta(**{unit: 1}).total_seconds(), 10**10))
    raise ValueError(f"{value!r} is not a span of time; write a whole number and a unit, as in 7 days or 48h")


def parse_bool(value: object) -> bool:
    if (text := normalise_text(value).lower()) not in _BOOLEANS:
        raise ValueError(f"{value!r} must be true or false")
    return _BOOLEANS[text]


def parse_zone(value: object) -> str:
    text = normalise_text(value)
    name = next((each for each in zone_names() if each.casefold() == text.casefold()), text)
    if problem := zone_problem(name):
        raise ValueError(problem)
    return name


def parse_state(value: object) -> str:
    if (text := normalise_text(value).lower()) == "paused":
        raise ValueError("can't be paused in a file; run `windfall pause`")
    return text


def check_id(text: str) -> str:
    """Ids are compared byte for byte, so one that only looks right is refused and never repaired."""
    if problem := id_problem(text):
        raise ValueError(problem)
    if set(text) & set("\u200b\ufeff"):
        raise ValueError(f"{text!r} has an invisible character")
    if text[0] in "“‘" and text[-1] in "”’":
        raise ValueError(f'{text} is in curly quotes, which would be part of the id; write "{text[1:-1]}"')
    return text
