"""The campaign file's shape. The docstrings become the descriptions in its JSON Schema."""

from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from windfall.cli.campaign.scalars import (
    Amount,
    Beginning,
    Description,
    Draws,
    Ending,
    Id,
    Many,
    Metadata,
    PositiveAmount,
    PositiveDraws,
    Rate,
    State,
    Title,
    Zone,
)
from windfall.cli.campaign.source import Source


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
    one_of: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _nothing_is_an_empty_mapping(cls, value: object) -> object:
        return value or {}

    @model_validator(mode="after")
    def _has_one_alternative(self) -> Self:
        given = [key for key in self.one_of if key in self.model_fields_set]
        if self.one_of and len(given) != 1:
            has = " and ".join(given) or "none"
            raise ValueError(f"needs exactly one of {', '.join(self.one_of)}, and has {has}")
        return self


class Described(Part):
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


class Scheduled(Named):
    state: State | None = None
    """Default: open for a new one; an existing one keeps its state."""
    timezone: Zone | None = None
    """The IANA zone of `begins` and `ends`, and of an activity's days and months. Default: the suite's."""
    begins: Beginning | None = None
    """The first instant of its window, such as 2026-02-17 00:00. Default: no limit."""
    ends: Ending | None = None
    """The first instant after its window. Default: no limit."""


class Credit(Part):
    """Every whole amount from min to max is equally likely."""

    min: PositiveAmount
    max: PositiveAmount | None = None
    """Default: min."""
    unit: Id | None = None
    """Default: points."""


class NoTerms(Part):
    """Written as {}."""


class Award(Named):
    """A thing that can be won."""

    one_of = ("credit", "code", "physical", "nothing")
    credit: Credit | None = None
    code: NoTerms | None = None
    physical: NoTerms | None = None
    nothing: NoTerms | None = None


class Prize(Described):
    """An award's place in a strategy."""

    one_of = ("rate", "weight")
    award: Id
    id: Id | None = None
    """Unique in the strategy. Default: the award's id."""
    rate: Rate | None = None
    """3%, 0.03 or 3/100; or rest, for one prize. A strategy's rates total exactly 100%."""
    weight: Amount | None = None
    """A share of the sum of the weights, if no prize of the strategy has a rate."""
    stock: Amount | None = None
    """How many can ever be won. Applying again refills nothing; raising it restocks. Default: no limit."""
    unlock_after: Draws = 0
    """It is locked until the user has finished this many draws that day."""


class Milestone(Part):
    """A draw that picks among a few prizes only, by their rates."""

    at: PositiveAmount
    """Which of a user's draws in an activity."""
    awards: Many[Id] = Field(min_length=1)


class Blacklist(Part):
    award: Id | None = None
    """What a listed user wins from every draw. Default: the fallback."""
    users: Many[Id] = Field(default_factory=list)
    """Users to add. A file never removes one."""


class Strategy(Named):
    """The odds and rules of a raffle."""

    prizes: Many[Prize] = Field(min_length=1, max_length=1000)
    fallback: Id | None = None
    """The award given in place of a prize that is locked or out of stock."""
    milestones: Many[Milestone] = Field(default_factory=list, max_length=100)
    blacklist: Blacklist = Field(default_factory=Blacklist)


class Sku(Named):
    """A bundle of draws."""

    draws: PositiveDraws
    per_day: Draws | None = None
    """What it adds, for good, to the most that the user may draw in a day. Default: draws."""
    per_month: Draws | None = None
    """The same for a month."""
    price: Amount = 0
    """In the unit's smallest part. Default: granted, never sold."""
    unit: Id | None = None
    """Default: points."""
    stock: Amount | None = None
    """How many can ever be granted or sold. Default: no limit."""


class Activity(Scheduled):
    """A raffle: a strategy, a time, and the ways to get draws."""

    strategy: Id
    skus: Many[Sku] = Field(default_factory=list, max_length=100)
    """All of its SKUs: one that is left out can no longer be granted or sold."""


class Reward(Part):
    one_of = ("credit", "sku")
    credit: PositiveAmount | None = None
    unit: Id | None = None
    """The unit of credit. Default: points."""
    sku: Id | None = None


class Rebate(Scheduled):
    """A rule that rewards a behaviour."""

    behavior: Id
    """Such as check_in or payment."""
    min_amount: Amount = 0
    """The least amount that it rewards."""
    rewards: Many[Reward] = Field(min_length=1, max_length=20)


class Campaign(Part):
    """A campaign file, for `windfall apply`."""

    campaign: Id
    """Its id. Other campaigns can use what it defines, but not change it."""
    awards: Many[Award] = Field(default_factory=list)
    strategies: Many[Strategy] = Field(default_factory=list)
    activities: Many[Activity] = Field(default_factory=list)
    rebates: Many[Rebate] = Field(default_factory=list)

    _source: Source = PrivateAttr(Source("campaign", ""))

    @property
    def source(self) -> Source:
        """Where it was read from, to give a fault its line."""
        return self._source
