"""A campaign file's `price`: an amount, or an amount for each of several units."""

from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter

from windfall.cli.campaign.model.scalars import Amount, Id, PositiveAmount
from windfall.values import DEFAULT_UNIT

_ByUnit = Annotated[dict[Id, PositiveAmount], Field(min_length=1, max_length=10)]


def _price_validator(amount: Any) -> PlainValidator:
    """A union would report each mistake twice, once for each form."""
    single, several = TypeAdapter[int](amount), TypeAdapter[dict[str, int]](_ByUnit)

    def validate(value: object) -> int | dict[str, int]:
        if isinstance(value, list):
            raise ValueError("must be an amount, or one for each unit, as in {points: 100, card-a: 1}")
        if not isinstance(value, dict):
            return single.validate_python(value)
        if any(unit.isdecimal() and each == "" for unit, each in value.items()):
            raise ValueError("inside { } a comma ends the value; write 1000 for 1,000")
        return several.validate_python(value)

    return PlainValidator(validate, json_schema_input_type=int | str | dict[str, int | str])


Price = Annotated[int | dict[str, int], _price_validator(Amount)]
PositivePrice = Annotated[int | dict[str, int], _price_validator(PositiveAmount)]


def by_unit(price: int | dict[str, int], unit: str | None) -> dict[str, int]:
    """Empty for what has no price."""
    if isinstance(price, dict):
        return price
    return {unit or DEFAULT_UNIT: price} if price else {}
