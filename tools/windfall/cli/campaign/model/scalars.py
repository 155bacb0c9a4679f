"""The types of a campaign file's values: how each is read, its limits, and what an editor should accept."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from windfall.cli import parsing
from windfall.values import MAX_AMOUNT, MAX_DESCRIPTION_LENGTH, MAX_METADATA_ENTRIES, MAX_NOTE_LENGTH

T = TypeVar("T")

# An editor types YAML's scalars before it checks them, so it sees `id: 007` as a number.
_ANY_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
WHOLE_NUMBER = BeforeValidator(parsing.parse_whole_number, json_schema_input_type=int | str)

Text = Annotated[str, _ANY_SCALAR]
Id = Annotated[str, AfterValidator(parsing.check_id), _ANY_SCALAR]
Title = Annotated[str, Field(max_length=MAX_NOTE_LENGTH), _ANY_SCALAR]
Description = Annotated[str, Field(max_length=MAX_DESCRIPTION_LENGTH), _ANY_SCALAR]
Metadata = Annotated[
    dict[Id, Description],
    Field(max_length=MAX_METADATA_ENTRIES),
    BeforeValidator(lambda value: value or {}),
]

Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT), WHOLE_NUMBER]
PositiveAmount = Annotated[int, Field(ge=1, le=MAX_AMOUNT), WHOLE_NUMBER]
Draws = Annotated[int, Field(ge=0, le=10**6), WHOLE_NUMBER]
PositiveDraws = Annotated[int, Field(ge=1, le=10**6), WHOLE_NUMBER]
Shares = Annotated[int, Field(ge=1, le=10**7), WHOLE_NUMBER]
Rate = Annotated[str, BeforeValidator(parsing.parse_rate_text, json_schema_input_type=str | float)]

BeginTime = Annotated[datetime, BeforeValidator(parsing.parse_begin_time, json_schema_input_type=str)]
EndTime = Annotated[datetime, BeforeValidator(parsing.parse_end_time, json_schema_input_type=str)]
Duration = Annotated[timedelta, BeforeValidator(parsing.parse_duration), WithJsonSchema({"type": "string"})]
Boolean = Annotated[bool, BeforeValidator(parsing.parse_bool, json_schema_input_type=bool | str)]
Zone = Annotated[str, BeforeValidator(parsing.parse_zone)]
State = Annotated[Literal["draft", "open", "closed"], BeforeValidator(parsing.parse_state)]
_LOWERCASE = BeforeValidator(lambda value: parsing.normalise_text(value).lower())
Split = Annotated[Literal["fair", "speed", "equal"], _LOWERCASE]
Period = Annotated[Literal["day", "week", "month", "ever"], _LOWERCASE]
# A key with nothing after it, as when all its items are commented out, is an empty list.
ListOf = Annotated[list[T], BeforeValidator(lambda value: value or [])]
OneOrList = Annotated[
    list[T],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value),
    WithJsonSchema({"type": ["integer", "string", "array"]}),
]


def whole_number_type(minimum: int, maximum: int) -> object:
    """For limits that are only known at run time."""
    return Annotated[int, Field(ge=minimum, le=maximum), WHOLE_NUMBER]
