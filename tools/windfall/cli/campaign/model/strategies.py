"""A campaign file's strategies."""

from pydantic import Field

from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.campaign.model.base import Described, FileModel, Named, NoTerms
from windfall.cli.campaign.model.oneofs import with_oneof_members
from windfall.cli.campaign.model.scalars import (
    Amount,
    BeginTime,
    Draws,
    EndTime,
    Id,
    ListOf,
    OneOrList,
    Period,
    PositiveAmount,
    PositiveDraws,
    Rate,
    Title,
    Zone,
)


class Release(FileModel):
    """A pace for stock. What is released and not won carries forward."""

    one_of = ("ends", "daily")
    begins: BeginTime
    """When the first is released."""
    ends: EndTime | None = None
    """Release evenly, so that all is out before this."""
    daily: OneOrList[Amount] = Field(default_factory=list, max_length=1000)
    """How many to release each day, at the time of `begins`: a number, or a list whose last repeats."""
    timezone: Zone | None = None
    """Default: its item's, or that of this file's activities on its strategy, or else the file's."""


class Stock(FileModel):
    """One stock for several prizes and items, which name it as their shared_stock."""

    id: Id
    """Unique among stocks, in every campaign."""
    title: Title = ""
    """Its name for people."""
    total: Amount
    """How many can ever be won or sold. Applying again refills nothing; raising it restocks."""
    release: Release | None = None
    """Default: all of it at once."""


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
    release: Release | None = None
    """Default: all its stock at once."""
    shared_stock: Id | None = None
    """One of `stocks`, which it draws on in place of a stock of its own."""
    tree: Id | None = None
    """One of the strategy's trees. Default: unlock_after, then stock, else the fallback."""


@with_oneof_members(strategy_pb2.Node, "rule", renamed=("award_id",))
class Node(FileModel):
    """A rule, and where each of its answers leads."""

    one_of = ("unlock_after", "stock", "max_wins", "award")
    name: Id
    unlock_after: PositiveDraws | None = None
    """Passes once the user has finished this many draws that day."""
    stock: NoTerms | None = None
    """Passes while the prize has released stock left."""
    max_wins: PositiveDraws | None = None
    """Passes while the user has won the prize's award fewer times than this."""
    among: ListOf[Id] = Field(default_factory=list, max_length=100)
    """With max_wins: count the wins of all these awards together."""
    per: Period = "ever"
    """With max_wins: count only the wins of the draw's own day, week or month."""
    award: Id | None = None
    """Puts this award in the prize's place, and passes."""
    on_pass: Id | None = Field(None, alias="pass")
    """The next node. Default: the end, where the prize is won."""
    on_fail: Id | None = Field(None, alias="fail")
    """The next node if the rule fails."""


class Tree(FileModel):
    """Rules that judge a picked prize."""

    id: Id
    nodes: ListOf[Node] = Field(min_length=1, max_length=50)
    """The first is the root."""


class Pity(FileModel):
    """A guarantee against a dry spell: a user's draws since they last won one of the awards."""

    awards: ListOf[Id] = Field(min_length=1)
    id: Id | None = None
    """A dry spell carries over to a new version with the same id. Default: kept while they share an award."""
    within: PositiveDraws | None = None
    """This draw of a dry spell is certain to end it."""
    soft_from: PositiveDraws | None = None
    """The awards' rate climbs from this draw of a dry spell."""
    soft_step: Rate | None = None
    """What each of those draws adds to the rate, such as 6%."""
    featured: OneOrList[Id] = Field(default_factory=list)
    """Some of its awards. After a win of one of the others, the user's next is one of these."""
    also_reset_by: OneOrList[Id] = Field(default_factory=list)
    """Better awards, which also end a dry spell, and which it never displaces."""


class Milestone(FileModel):
    """A draw that picks among a few prizes only, by their rates."""

    one_of = ("at", "every", "from_draw")
    at: PositiveAmount | None = None
    """This one of a user's draws in an activity."""
    every: PositiveAmount | None = None
    """Each multiple of this."""
    from_draw: PositiveAmount | None = Field(None, alias="from")
    """This draw and all that follow."""
    awards: ListOf[Id] = Field(min_length=1)


class Blacklist(FileModel):
    award: Id | None = None
    """What a listed user wins from every draw. Default: the fallback."""
    users: ListOf[Id] = Field(default_factory=list)
    """Users to add. A file never removes one."""


class Strategy(Named):
    """The odds and rules of a raffle."""

    prizes: ListOf[Prize] = Field(min_length=1, max_length=1000)
    fallback: Id | None = None
    """The award given in place of a prize that is locked or out of stock."""
    milestones: ListOf[Milestone] = Field(default_factory=list, max_length=100)
    pity: ListOf[Pity] = Field(default_factory=list, max_length=10)
    trees: ListOf[Tree] = Field(default_factory=list, max_length=20)
    blacklist: Blacklist = Field(default_factory=Blacklist)
