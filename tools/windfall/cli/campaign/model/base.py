"""The base classes of a campaign file's models."""

from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from windfall.cli.campaign.model.scalars import (
    BeginTime,
    Description,
    EndTime,
    Id,
    Metadata,
    OneOrList,
    State,
    Title,
    Zone,
)


class FileModel(BaseModel):
    """A mapping in the file. It refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
    one_of: ClassVar[tuple[str, ...]] = ()
    """Fields of which exactly one must be given."""
    derived_keys: ClassVar[tuple[str, ...]] = ()
    """The fields that `with_oneof_members` added."""

    @model_validator(mode="before")
    @classmethod
    def _treat_blank_as_empty_mapping(cls, value: object) -> object:
        return value or {}

    @model_validator(mode="after")
    def _check_one_of(self) -> Self:
        given = [key for key in self.one_of if key in self.model_fields_set]
        if self.one_of and len(given) != 1:
            keys = {name: key for key, name in self.field_names().items()}
            has = " and ".join(keys[name] for name in given) or "none"
            raise ValueError(f"needs exactly one of {', '.join(keys[n] for n in self.one_of)}, and has {has}")
        return self

    @classmethod
    def field_names(cls) -> dict[str, str]:
        """Each field's name, by its key in the file. They differ where a key is a Python keyword."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}


class NoTerms(FileModel):
    """Written as {}."""


class Described(FileModel):
    description: Description = ""
    image: str = ""
    """The address of a picture. Windfall never fetches it."""
    metadata: Metadata = Field(default_factory=dict)
    """Your own facts, kept as text."""


class Named(Described):
    id: Id
    """Unique among things of its kind, in every campaign."""
    title: Title = ""
    """Its name for users."""


class ForSegments(FileModel):
    segments: OneOrList[Id] = Field(default_factory=list, max_length=20)
    """It is only for users in one of these, such as vip. Default: for everyone."""


class Timed(Named):
    timezone: Zone | None = None
    """The IANA zone of `begins` and `ends`, and of its days and months. Default: the file's."""
    begins: BeginTime | None = None
    """The first instant of its window, such as 2026-02-17 00:00. Default: no limit."""
    ends: EndTime | None = None
    """The first instant after its window. Default: no limit."""


class Scheduled(Timed):
    state: State | None = None
    """Default: open for a new one; an existing one keeps its state."""
