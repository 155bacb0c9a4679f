"""A campaign file's units, budgets, rebates and rains."""

from typing import Annotated

from pydantic import Field

from windfall.cli.campaign.model.base import FileModel, ForSegments, Named, Scheduled, Timed
from windfall.cli.campaign.model.expiry import Expires
from windfall.cli.campaign.model.scalars import (
    WHOLE_NUMBER,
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


class Streaks(FileModel):
    """How the rebate counts the days of a streak. Default: all the days in a row."""

    cycle: PositiveDraws | None = None
    """Start again after this many days: with 7, day 8 is day 1."""
    within_dates: Boolean = False
    """Count only from the day on which the rebate begins."""
    within_month: Boolean = False
    """Start again on the first of each month."""


class MakeUp(FileModel):
    """Lets a user fill a day that they missed (补签)."""

    price: Amount = 0
    """What one day costs. Default: nothing."""
    unit: Id | None = None
    """The unit of the price. Default: points."""
    limit: PositiveDraws
    """The most days that a user can make up during one period."""
    per: Period = "month"
    """The period of the limit. Default: month."""
    within_days: PositiveDraws | None = None
    """How far back it reaches: 1 is yesterday alone. Up to 62. Default: 7."""


class Task(FileModel):
    """A goal that a user's behaviours in one period add up to."""

    one_of = ("times", "total")

    times: PositiveAmount | None = None
    """This many behaviours."""
    total: PositiveAmount | None = None
    """This sum of their amounts."""
    per: Period


class Reward(FileModel):
    one_of = ("credit", "sku", "award")

    credit: PositiveAmount | None = None
    up_to: PositiveAmount | None = None
    """Makes the credit a random amount, from `credit` up to this."""
    unit: Id | None = None
    """The unit of credit. Default: points."""
    sku: Id | None = None
    award: Id | None = None
    """An award of any kind, which becomes a win."""
    per: PositiveAmount | None = None
    """Give it for each this much of the reported amount, rounded down: credit 2 per 100 is 2%."""
    max: PositiveAmount | None = None
    """With per: the most credit, or SKUs, for one behaviour. Default: any credit, or 10 SKUs."""
    streak: Streak | None = None
    """Default: whatever the streak."""
    days_in_month: Annotated[int, Field(ge=1, le=31), WHOLE_NUMBER] | None = None
    """Give it when the user has checked in on this many days of a month, in a row or not."""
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


class Rebate(ForSegments, Scheduled):
    """A rule that rewards a behaviour."""

    behavior: Id
    """Such as check_in or payment."""
    min_amount: Amount = 0
    """The least amount that it rewards."""
    task: Task | None = None
    """Give the rewards when this goal is reached, and not for each behaviour."""
    streaks: Streaks | None = None
    make_up: MakeUp | None = None
    rewards: ListOf[Reward] = Field(min_length=1, max_length=20)
    caps: ListOf[Cap] = Field(default_factory=list, max_length=10)
    collect_shortfall: Boolean = False
    """If a reversal can't take all its credit back, take the rest from whatever the user gets later."""
    restore_caps: Boolean = False
    """When an order is reversed, give back what it used of the user's caps."""


class Rain(ForSegments, Timed):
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
