"""A campaign file's units, budgets, rebates and rains."""

from pydantic import Field

from windfall.cli.campaign.model.base import FileModel, Named, Scheduled, Timed
from windfall.cli.campaign.model.expiry import Expires
from windfall.cli.campaign.model.scalars import (
    Amount,
    Boolean,
    Duration,
    Id,
    ListOf,
    Period,
    PositiveAmount,
    PositiveDraws,
    Shares,
    Split,
    Title,
)
from windfall.values import DEFAULT_UNIT


class Unit(Named):
    """A kind of credit, such as points or a collectable card."""

    expires: Expires | None = None
    """When a user's credit expires, if what gave it doesn't say. Default: never."""
    grace_period: Duration | None = None
    """Credit that has expired by the time that it is refunded lasts this much longer. Default: no longer."""
    remind_before: Duration | None = None
    """How long before an expiry its CreditExpiring event is sent. Default: 7 days."""


class Budget(FileModel):
    """The most that the campaign pays in one unit, as credit prizes and rebates together."""

    total: Amount
    """In the unit's smallest part. It counts from when it is first applied."""
    unit: Id = DEFAULT_UNIT
    """Default: points."""


class Streak(FileModel):
    """Some days of a check-in streak."""

    one_of = ("at", "every", "from_day")

    at: PositiveDraws | None = None
    """This one."""
    every: PositiveDraws | None = None
    """Each multiple of this."""
    from_day: PositiveDraws | None = Field(None, alias="from")
    """This one and all that follow."""


class Reward(FileModel):
    one_of = ("credit", "sku")

    credit: PositiveAmount | None = None
    unit: Id | None = None
    """The unit of credit. Default: points."""
    sku: Id | None = None
    per: PositiveAmount | None = None
    """Give it for each this much of the reported amount, rounded down: credit 2 per 100 is 2%."""
    max: PositiveAmount | None = None
    """With per: the most credit, or SKUs, for one behaviour. Default: any credit, or 10 SKUs."""
    streak: Streak | None = None
    """Default: whatever the streak."""
    expires: Expires | None = None
    """For credit: such as 30 days, 2027-03-31 or end of next month. Default: as its unit says."""


class Cap(FileModel):
    """The most that one user can earn from the rebate in a period."""

    one_of = ("times", "credit")

    per: Period
    times: PositiveAmount | None = None
    """How many behaviours are rewarded."""
    credit: PositiveAmount | None = None
    """A reward that would pass it is cut to fit."""
    unit: Id | None = None
    """The unit of credit. Default: points."""


class Rebate(Scheduled):
    """A rule that rewards a behaviour."""

    behavior: Id
    """Such as check_in or payment."""
    min_amount: Amount = 0
    """The least amount that it rewards."""
    rewards: ListOf[Reward] = Field(min_length=1, max_length=20)
    caps: ListOf[Cap] = Field(default_factory=list, max_length=10)
    collect_shortfall: Boolean = False
    """If a reversal can't take all its credit back, take the rest from whatever the user gets later."""
    restore_caps: Boolean = False
    """When an order is reversed, give back what it used of the user's caps."""


class Rain(Timed):
    """Shares for a whole audience, paid for when the file is applied. It opens at `begins`, or at once, and
    what is left goes back at `ends`, or after 24 hours."""

    company: Id
    """The company whose account pays."""
    total: PositiveAmount
    """In the unit's smallest part."""
    count: Shares
    """The number of shares."""
    unit: Id = DEFAULT_UNIT
    """Default: points."""
    split: Split = "fair"
    """Default: fair."""
    min_share: PositiveAmount | None = None
    max_share: PositiveAmount | None = None
    sender: Id | None = None
    """Who is shown as sending it. Default: the company."""
    greeting: Title = ""
