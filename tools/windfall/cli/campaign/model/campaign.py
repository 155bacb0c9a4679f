"""A campaign file's root, its awards and its activities."""

from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, WithJsonSchema, model_validator

from windfall.api.award.v1 import award_pb2
from windfall.cli.campaign.model.base import FileModel, ForSegments, Named, NoTerms, Scheduled
from windfall.cli.campaign.model.expiry import Expires
from windfall.cli.campaign.model.lotteries import Lottery
from windfall.cli.campaign.model.money import Budget, Rain, Rebate, Unit
from windfall.cli.campaign.model.oneofs import with_oneof_members
from windfall.cli.campaign.model.prices import Price
from windfall.cli.campaign.model.scalars import (
    Amount,
    Boolean,
    Draws,
    Duration,
    Id,
    ListOf,
    Metadata,
    OneOrList,
    PositiveAmount,
    PositiveDraws,
    Title,
    Zone,
)
from windfall.cli.campaign.model.shop import Item
from windfall.cli.campaign.model.strategies import Stock, Strategy
from windfall.cli.campaign.source import Source

TIMED_SECTIONS = ("activities", "shop", "lotteries", "rebates", "rains")


class Credit(FileModel):
    """Every whole amount from min to max is equally likely."""

    min: PositiveAmount
    max: PositiveAmount | None = None
    """Default: min."""
    unit: Id | None = None
    """Default: points."""
    expires: Expires | None = None
    """Such as 30 days, 2027-03-31 or end of next month. Default: as its unit says."""


class Physical(FileModel):
    """It is claimed with an address, and then shipped."""

    claim_within: Duration | None = None
    """Such as 7 days or 48h. Default: 30 days."""
    restock_expired: Boolean = False
    """Return the unit to stock when a win is not claimed in time."""


class SuccessBody(FileModel):
    """The body with which the receiver says that it has delivered."""

    field: Id | None = None
    """The JSON field to check, such as errcode or data.status. Default: the whole body, as plain text."""
    equals: Annotated[OneOrList[Title], WithJsonSchema({"type": ["string", "number", "boolean", "array"]})]
    """The value that means success, such as 0 or OK, or a list of them."""


class Webhook(FileModel):
    """A signed POST to another system, which delivers it."""

    url: str
    """Its host must be in the award service's WINDFALL_WEBHOOKS."""
    metadata: Metadata = Field(default_factory=dict)
    """Sent with each call."""
    success: SuccessBody | None = None
    """What the body of a 2xx answer must hold. Default: any 2xx answer will do."""


@with_oneof_members(award_pb2.Award, "terms")
class Award(Named):
    """A thing that can be won."""

    one_of = ("credit", "code", "physical", "webhook", "nothing")
    credit: Credit | None = None
    code: NoTerms | None = None
    """The next code of its pool, which `windfall codes` fills."""
    physical: Physical | None = None
    webhook: Webhook | None = None
    nothing: NoTerms | None = None
    cost: Amount = 0
    """What one costs you, in the unit's smallest part. A credit award costs what it pays."""
    unit: Id | None = None
    """The unit of cost. Default: points."""


class Sku(ForSegments, Named):
    """A bundle of draws."""

    draws: PositiveDraws
    per_day: Draws | None = None
    """What it adds, for good, to the most that the user may draw in a day. Default: draws."""
    per_month: Draws | None = None
    """The same for a month."""
    price: Price = 0
    """In the unit's smallest part, or in several: {points: 100, card-a: 1}. Default: granted, never sold."""
    unit: Id | None = None
    """The unit of a price that is one amount. Default: points."""
    stock: Amount | None = None
    """How many can ever be granted or sold. Default: no limit."""
    today_only: Boolean = False
    """Its draws lapse at the end of the day on which they are added."""
    purchase_limit: PositiveDraws | None = None
    """How many one user may ever buy. Default: no limit."""


class SegmentOdds(FileModel):
    """The odds of one segment's users."""

    segment: Id
    strategy: Id


class Activity(ForSegments, Scheduled):
    """A raffle: a strategy, a time, and the ways to get draws."""

    strategy: Id
    segment_odds: ListOf[SegmentOdds] = Field(default_factory=list, max_length=20)
    """A user gets the first whose segment they are in, or else `strategy`."""
    skus: ListOf[Sku] = Field(default_factory=list, max_length=100)
    """All of its SKUs: one that is left out can no longer be granted or sold."""
    free_per_day: Draws = 0
    """Draws that every user has each day for nothing."""
    daily_limit: PositiveDraws | None = None
    """The most draws that one user may make in a day. Default: no limit."""
    draw_cap: Amount | None = None
    """The most draws that all users together may ever make. Default: no cap."""
    channels: ListOf[Id] = Field(default_factory=list, max_length=20)
    """Where it is shown, such as app or wechat."""

    @property
    def strategies(self) -> list[str]:
        return [self.strategy, *(each.strategy for each in self.segment_odds)]


class Campaign(FileModel):
    """A campaign file, for `windfall apply`."""

    campaign: Id
    """Its id. Other campaigns can use what it defines, but not change it."""
    timezone: Zone | None = None
    """The IANA zone of everything in the file that names none. Default: the suite's."""
    units: ListOf[Unit] = Field(default_factory=list, max_length=1000)
    budgets: ListOf[Budget] = Field(default_factory=list)
    awards: ListOf[Award] = Field(default_factory=list)
    stocks: ListOf[Stock] = Field(default_factory=list)
    strategies: ListOf[Strategy] = Field(default_factory=list)
    activities: ListOf[Activity] = Field(default_factory=list)
    shop: ListOf[Item] = Field(default_factory=list)
    lotteries: ListOf[Lottery] = Field(default_factory=list)
    rebates: ListOf[Rebate] = Field(default_factory=list)
    rains: ListOf[Rain] = Field(default_factory=list)

    _source: Source = PrivateAttr(Source("campaign", ""))

    @model_validator(mode="after")
    def _hand_down_zone(self) -> Self:
        for section in TIMED_SECTIONS if self.timezone else ():
            listed: list[Any] = getattr(self, section)
            listed[:] = [
                each.model_copy(update={"timezone": each.timezone or self.timezone}) for each in listed
            ]
        return self

    @property
    def source(self) -> Source:
        """Where it was read from, so that a problem can name its line."""
        return self._source

    def zones_of(self, strategy: Strategy) -> set[str | None]:
        """The time zones of the activities that use a strategy. None stands for the suite's zone."""
        return {each.timezone for each in self.activities if strategy.id in each.strategies}

    def zone_of(self, strategy: Strategy) -> str | None:
        zones = self.zones_of(strategy)
        return zones.pop() if len(zones) == 1 else self.timezone
