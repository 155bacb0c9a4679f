"""The types of a campaign file's values: how each is read, its limits, and what an editor should accept."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from windfall.cli.campaign import spelling
from windfall.values import MAX_AMOUNT, MAX_DESCRIPTION_LENGTH, MAX_METADATA_ENTRIES, MAX_NOTE_LENGTH

T = TypeVar("T")

# An editor types YAML's scalars before it checks them, so it sees `id: 007` as a number.
_ANY_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
_WHOLE = BeforeValidator(spelling.whole_number, json_schema_input_type=int | str)

Id = Annotated[str, AfterValidator(spelling.identifier), _ANY_SCALAR]
Title = Annotated[str, Field(max_length=MAX_NOTE_LENGTH), _ANY_SCALAR]
Description = Annotated[str, Field(max_length=MAX_DESCRIPTION_LENGTH), _ANY_SCALAR]
Metadata = Annotated[
    dict[Id, Description],
    Field(max_length=MAX_METADATA_ENTRIES),
    BeforeValidator(lambda value: value or {}),
]

Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT), _WHOLE]
PositiveAmount = Annotated[int, Field(ge=1, le=MAX_AMOUNT), _WHOLE]
Draws = Annotated[int, Field(ge=0, le=10**6), _WHOLE]
PositiveDraws = Annotated[int, Field(ge=1, le=10**6), _WHOLE]
Shares = Annotated[int, Field(ge=1, le=10**7), _WHOLE]
Rate = Annotated[str, BeforeValidator(spelling.rate, json_schema_input_type=str | float)]

Beginning = Annotated[datetime, BeforeValidator(spelling.beginning, json_schema_input_type=str)]
Ending = Annotated[datetime, BeforeValidator(spelling.ending, json_schema_input_type=str)]
Span = Annotated[timedelta, BeforeValidator(spelling.span), WithJsonSchema({"type": "string"})]
Switch = Annotated[bool, BeforeValidator(spelling.switch, json_schema_input_type=bool | str)]
Zone = Annotated[str, BeforeValidator(spelling.zone)]
State = Annotated[Literal["draft", "open", "closed"], BeforeValidator(spelling.state)]
_WORD = BeforeValidator(lambda value: spelling.narrow(value).lower())
Split = Annotated[Literal["fair", "speed", "equal"], _WORD]
Period = Annotated[Literal["day", "week", "month", "ever"], _WORD]
# A key with nothing after it, as when all its items are commented out, is an empty list.
Many = Annotated[list[T], BeforeValidator(lambda value: value or [])]
OneOrMany = Annotated[
    list[T],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value),
    WithJsonSchema({"type": ["integer", "string", "array"]}),
]
