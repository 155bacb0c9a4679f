"""Reading and validating a request's fields. An error names the field by its full path."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from windfall.errors import InvalidArgument
from windfall.values import (
    DEFAULT_UNIT,
    MAX_AMOUNT,
    MAX_DESCRIPTION_LENGTH,
    MAX_ID_LENGTH,
    MAX_INT64,
    MAX_METADATA_ENTRIES,
    MAX_NOTE_LENGTH,
    SECOND,
    Micros,
    company_account,
    id_problem,
)
from windfall.values.zones import zone_problem

T = TypeVar("T")

_LAST_SECOND = 253_370_764_800  # the start of year 9999, so that any zone can show it


def timestamp(moment: Micros | None) -> Timestamp | None:
    return None if moment is None else Timestamp(seconds=moment // SECOND, nanos=moment % SECOND * 1000)


class Fields:
    __slots__ = ("_path", "message")

    def __init__(self, message: Message, path: str = "") -> None:
        self.message: Any = message
        self._path = path

    def invalid(self, name: str, problem: str) -> InvalidArgument:
        return InvalidArgument(field=self._path + name, problem=problem)

    def has(self, name: str) -> bool:
        """For messages, oneof members and `optional` fields."""
        return bool(self.message.HasField(name))

    def id(self, name: str) -> str:
        value: str = getattr(self.message, name)
        if problem := id_problem(value):
            raise self.invalid(name, problem)
        return value

    def optional_id(self, name: str, default: str = "") -> str:
        return self.id(name) if getattr(self.message, name) else default

    def short_id(self, name: str) -> str:
        """An id that is stored with one more character, which sets it apart from the ids of another kind."""
        self.text(name, MAX_ID_LENGTH - 1)
        return self.id(name)

    def account(self, user: str = "user_id", company: str = "company_id", default: str = "") -> str:
        """The account of a user or of a company, depending on which of the two fields is set."""
        if not getattr(self.message, company):
            return self.optional_id(user, default) or self.id(user)
        if getattr(self.message, user):
            raise self.invalid(company, f"can't be set together with {user}")
        return company_account(self.short_id(company))

    def ids(self, name: str, *, max_items: int, min_items: int = 0) -> list[str]:
        values: list[str] = list(self._repeated(name, min_items, max_items))
        for index, value in enumerate(values):
            if problem := id_problem(value):
                raise self.invalid(f"{name}[{index}]", problem)
        return values

    def text(self, name: str, max_length: int = MAX_NOTE_LENGTH) -> str:
        value: str = getattr(self.message, name)
        if len(value) > max_length:
            raise self.invalid(name, f"is longer than {max_length} characters")
        return value

    def number(self, name: str, minimum: int, maximum: int, *, default: int | None = None) -> int:
        value: int = getattr(self.message, name)
        if value == 0 and default is not None:
            return default
        if not minimum <= value <= maximum:
            raise self.invalid(name, f"must be from {minimum:,} to {maximum:,}, not {value:,}")
        return value

    def numbers(self, name: str, minimum: int, maximum: int, *, max_items: int) -> list[int]:
        values: list[int] = list(self._repeated(name, 0, max_items))
        for index, value in enumerate(values):
            if not minimum <= value <= maximum:
                raise self.invalid(
                    f"{name}[{index}]", f"must be from {minimum:,} to {maximum:,}, not {value:,}"
                )
        return values

    def amount(self, name: str = "amount") -> int:
        return self.number(name, 1, MAX_AMOUNT)

    def unit(self, declared: Collection[str], name: str = "unit") -> str:
        value = self.optional_id(name, DEFAULT_UNIT)
        if value not in declared:
            raise self.invalid(name, f"{value!r} is not one of the declared units: {', '.join(declared)}")
        return value

    def choice(self, name: str, choices: Mapping[Any, T]) -> T:
        """Map an enum field to a value. To give it a default, list its zero value among the choices."""
        value = getattr(self.message, name)
        if value not in choices:
            raise self.invalid(name, f"has no value {value}" if value else "is required")
        return choices[value]

    def time(self, name: str) -> Micros | None:
        if not self.has(name):
            return None
        value = getattr(self.message, name)
        if not (0 <= value.seconds < _LAST_SECOND and 0 <= value.nanos < 10**9):
            raise self.invalid(name, "must be a time in the years 1970 to 9998")
        return int(value.ToMicroseconds())

    def period(self) -> tuple[Micros, Micros]:
        """The request's `begin_time` and `end_time`, either of which may be left open."""
        begins, ends = self.time("begin_time") or 0, self.time("end_time")
        if ends is not None and ends < begins:
            raise self.invalid("end_time", "is before begin_time")
        return begins, MAX_INT64 if ends is None else ends

    def window(self) -> tuple[Micros | None, Micros | None]:
        """A definition's `begin_time` and `end_time`. Unlike a period, it can't be empty."""
        begins, ends = self.time("begin_time"), self.time("end_time")
        if begins is not None and ends is not None and ends <= begins:
            raise self.invalid("end_time", "must be later than begin_time")
        return begins, ends

    def day(self, name: str) -> date:
        text = getattr(self.message, name)
        with suppress(ValueError):
            day = date.fromisoformat(text)
            if day.isoformat() == text:  # fromisoformat also takes 20260101 and 2026-W01-4
                return day
        raise self.invalid(name, "must be a day, as YYYY-MM-DD")

    def zone(self, name: str, default: str) -> str:
        value = self.optional_id(name, default)
        if problem := zone_problem(value):
            raise self.invalid(name, problem)
        return value

    def duration(self, name: str, minimum: Micros, maximum: Micros) -> Micros | None:
        if not self.has(name):
            return None
        value = getattr(self.message, name)
        span: Micros = value.seconds * SECOND + value.nanos // 1000
        if not minimum <= span <= maximum:
            raise self.invalid(
                name, f"must be from {minimum / SECOND:,.10g} to {maximum / SECOND:,.10g} seconds"
            )
        return span

    def nested(self, name: str) -> "Fields":
        if not self.has(name):
            raise self.invalid(name, "is required")
        return Fields(getattr(self.message, name), f"{self._path}{name}.")

    def each(self, name: str, *, max_items: int, min_items: int = 0) -> list["Fields"]:
        items = self._repeated(name, min_items, max_items)
        return [Fields(item, f"{self._path}{name}[{index}].") for index, item in enumerate(items)]

    def check_definition(self) -> None:
        """Check what every definition has: its id, its campaign, and the fields that show it."""
        self.id("id")
        self.optional_id("campaign")
        self.check_display_fields()

    def check_display_fields(self) -> None:
        """Check whichever of title, description, image and metadata the message has."""
        present = self.message.DESCRIPTOR.fields_by_name
        limits = {"title": MAX_NOTE_LENGTH, "description": MAX_DESCRIPTION_LENGTH, "image": 2048}
        for name in filter(present.__contains__, limits):
            self.text(name, limits[name])
        if "metadata" in present:
            for key, value in self._repeated("metadata", 0, MAX_METADATA_ENTRIES).items():
                if problem := id_problem(key):
                    raise self.invalid("metadata", f"a key {problem}")
                if len(value) > MAX_DESCRIPTION_LENGTH:
                    raise self.invalid(
                        f"metadata[{key}]", f"is longer than {MAX_DESCRIPTION_LENGTH} characters"
                    )

    def _repeated(self, name: str, min_items: int, max_items: int) -> Any:
        items = getattr(self.message, name)
        if not min_items <= len(items) <= max_items:
            raise self.invalid(
                name, f"must have from {min_items:,} to {max_items:,} items, not {len(items):,}"
            )
        return items
