"""Deriving a model's keys from a proto's oneof, so that a new rule or delivery needs no edit here.

A derived key has the name of its proto field, and so do the keys inside it. Its value is only checked against
the field's type, and the service checks the rest. Write a member out in its model to give it a description,
limits or other names.
"""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import cache, partial
from typing import Annotated, Any, TypeVar, cast

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from pydantic import AfterValidator, BeforeValidator, WithJsonSchema, create_model
from pydantic.alias_generators import to_snake

from windfall.cli.campaign.model.base import FileModel
from windfall.cli.campaign.model.scalars import BeginTime, Boolean, Duration, ListOf, Text, whole_number_type
from windfall.cli.parsing import normalise_text

M = TypeVar("M", bound=type[FileModel])


def with_oneof_members(message: type[Message], oneof: str, renamed: Collection[str] = ()) -> Callable[[M], M]:
    """Add to a model, and to its `one_of`, each member of the oneof that it does not have already.

    `renamed` lists the members that the model has under another name.
    """

    def decorate(model: M) -> M:
        members: Any = message.DESCRIPTOR.oneofs_by_name[oneof].fields
        missing = [each for each in members if each.name not in (*model.one_of, *renamed)]
        if not missing:
            return model
        extended = _create_model(model.__name__, model, missing)
        extended.derived_keys = tuple(each.name for each in missing)
        extended.one_of = (*model.one_of, *extended.derived_keys)
        return cast(M, extended)

    return decorate


def _create_model(name: str, base: type[FileModel], fields: list[FieldDescriptor]) -> type[FileModel]:
    definitions: dict[str, Any] = {field.name: (_field_type(field) | None, None) for field in fields}
    doc = None if base is FileModel else base.__doc__
    return create_model(name, __base__=base, __doc__=doc, __module__=base.__module__, **definitions)


def _field_type(field: FieldDescriptor) -> Any:
    """A type whose dumped value the message's constructor accepts."""
    if field.message_type and field.message_type.GetOptions().map_entry:
        if field.message_type.fields_by_name["value"].message_type:
            raise _unsupported(field.full_name)
        key, value = map(_value_type, field.message_type.fields)
        return dict[key, value]  # type: ignore[valid-type]
    item = _value_type(field)
    return ListOf[item] if field.is_repeated else item  # type: ignore[valid-type]


def _value_type(field: FieldDescriptor) -> Any:
    if field.message_type:
        return _WELL_KNOWN_TYPES.get(field.message_type.full_name) or _message_model(field.message_type)
    if field.enum_type:
        return _enum_type(field.enum_type)
    return bytes if field.type == field.TYPE_BYTES else _SCALAR_TYPES[field.cpp_type]


@cache
def _message_model(message: Descriptor) -> type[FileModel]:
    # The oneofs with one member are those that protoc makes up for `optional` fields.
    oneofs = [oneof for oneof in message.oneofs if len(oneof.fields) > 1]
    if len(oneofs) > 1 or message.file.name == "google/protobuf/struct.proto":
        raise _unsupported(message.full_name)
    model = _create_model(message.name, FileModel, list(message.fields))
    model.one_of = tuple(field.name for oneof in oneofs for field in oneof.fields)
    return model


def _unsupported(name: str) -> TypeError:
    return TypeError(f"no campaign file model can be derived for {name}; write one in {__package__}")


def enum_text(enum: EnumDescriptor, number: int) -> str:
    """The file writes SPLIT_FAIR as `fair`."""
    return str(enum.values_by_number[number].name).lower().removeprefix(f"{to_snake(enum.name)}_")


def _enum_type(enum: EnumDescriptor) -> Any:
    names = {enum_text(enum, value.number): value.name for value in enum.values if value.number}
    return Annotated[str, BeforeValidator(partial(_parse_enum, names)), WithJsonSchema({"enum": list(names)})]


def _parse_enum(names: dict[str, str], value: object) -> str:
    if (text := normalise_text(value).lower()) not in names:
        raise ValueError(f"must be one of {', '.join(names)}")
    return names[text]


def _require_offset(time: datetime) -> datetime:
    if time.tzinfo is None:
        raise ValueError("needs its UTC offset, as in 2026-02-17 20:00 +08:00")
    return time


_WELL_KNOWN_TYPES: dict[str, Any] = {
    "google.protobuf.Duration": Duration,
    "google.protobuf.Timestamp": Annotated[BeginTime, AfterValidator(_require_offset)],
}
_SCALAR_TYPES: dict[int, Any] = {
    FieldDescriptor.CPPTYPE_INT32: whole_number_type(-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: whole_number_type(-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: whole_number_type(0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: whole_number_type(0, 2**64 - 1),
    FieldDescriptor.CPPTYPE_DOUBLE: float,
    FieldDescriptor.CPPTYPE_FLOAT: float,
    FieldDescriptor.CPPTYPE_BOOL: Boolean,
    FieldDescriptor.CPPTYPE_STRING: Text,
}
