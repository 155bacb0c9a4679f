"""A campaign file's shop."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from windfall.cli.campaign.model.base import ForSegments, Timed
from windfall.cli.campaign.model.prices import PositivePrice
from windfall.cli.campaign.model.scalars import Amount, Id, PositiveDraws
from windfall.cli.campaign.model.strategies import Release
from windfall.cli.parsing import normalise_text


class Item(ForSegments, Timed):
    """An award that the shop sells for credit."""

    award: Id
    state: (
        Annotated[Literal["open", "closed"], BeforeValidator(lambda v: normalise_text(v).lower())] | None
    ) = None
    """Default: open for a new one; an existing one keeps its state."""
    price: PositivePrice
    """In the unit's smallest part, or in several units that are all paid: {points: 100, card-a: 1}."""
    unit: Id | None = None
    """The unit of a price that is one amount. Default: points."""
    stock: Amount | None = None
    """How many can ever be sold. Applying again refills nothing; raising it restocks. Default: no limit."""
    release: Release | None = None
    """Default: all its stock at once."""
    shared_stock: Id | None = None
    """One of `stocks`, which it draws on in place of a stock of its own."""
    purchase_limit: PositiveDraws | None = None
    """How many one user may ever buy. Default: no limit."""
    daily_limit: PositiveDraws | None = None
    """The same for a day."""
    weekly_limit: PositiveDraws | None = None
    """The same for a week, from Monday."""
    monthly_limit: PositiveDraws | None = None
    """The same for a month."""
