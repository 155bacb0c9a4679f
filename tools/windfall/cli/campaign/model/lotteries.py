"""A campaign file's lotteries."""

from typing import Annotated

from pydantic import Field

from windfall.cli.campaign.model.base import FileModel, ForSegments, Timed
from windfall.cli.campaign.model.prices import Price
from windfall.cli.campaign.model.scalars import WHOLE_NUMBER, BeginTime, Boolean, Id, ListOf, Title

_UpToTenThousand = Annotated[int, Field(ge=1, le=10_000), WHOLE_NUMBER]


class Tier(FileModel):
    """A lottery's prizes of one award."""

    id: Id | None = None
    """Unique in its lottery. Default: the award's."""
    title: Title = ""
    """Its name for users, such as First prize."""
    award: Id
    winners: _UpToTenThousand | None = None
    """How many win it. Default: 1."""


class Lottery(ForSegments, Timed):
    """Users enter from `begins` until `ends`, and then the winners are drawn, nobody twice."""

    draw_at: BeginTime | None = None
    """When every tier is drawn, and when entries close if there is no `ends`. Default: an operator draws."""
    price: Price = 0
    """Of one ticket, in the unit's smallest part, or in several units that are all paid. Default: free."""
    unit: Id | None = None
    """The unit of a price that is one amount. Default: points."""
    max_tickets: _UpToTenThousand | None = None
    """How many tickets one user may hold. Default: 1."""
    invited_only: Boolean = False
    """Users can't enter with their own token. Your backend enters them, or an operator imports them."""
    public_value_source: Title = ""
    """Names a value that nobody knows until entries have closed. An operator then draws with that value."""
    tiers: Annotated[ListOf[Tier], Field(min_length=1, max_length=20)]
    """The best first."""
