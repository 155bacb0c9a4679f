"""Decide a batch of runs. Only those that meet stock or a budget go through a transaction."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from windfall.allowances.budgets import STRATEGY_HOLDER, refills
from windfall.errors import NotFound, Outcome, SeedRevealed, WindfallError
from windfall.runtime import App
from windfall.store import Key, View
from windfall.strategy.blacklist import listed
from windfall.strategy.domain.draws import Draw
from windfall.strategy.domain.runs import Decided, Run, decide_without_stock
from windfall.strategy.editions import Edition, edition_of
from windfall.strategy.tables import reveals
from windfall.strategy.take import Claim, take_stock


class Roll(NamedTuple):
    strategy_id: str
    version: int
    first: Draw
    draw_ids: Sequence[str]
    budget_campaign: str

    @property
    def player(self) -> tuple[str, str]:
        return self.strategy_id, self.first.user_id


class Rolled(NamedTuple):
    edition: Edition
    first: Draw
    decided: Decided


async def roll_all(app: App, rolls: list[Roll]) -> list[Outcome[Rolled]]:
    editions = {
        key: await _edition(app, *key) for key in {(each.strategy_id, each.version) for each in rolls}
    }
    blacklisted, revealed = await app.store.catalog.read(partial(_bars, rolls))

    outcomes: dict[int, Outcome[Rolled]] = {}
    claims: dict[int, Claim] = {}
    for place, roll in enumerate(rolls):
        edition = editions[roll.strategy_id, roll.version]
        if isinstance(edition, NotFound):
            outcomes[place] = edition
            continue
        if (roll.strategy_id, roll.version) in revealed:
            outcomes[place] = SeedRevealed(strategy_id=roll.strategy_id, version=roll.version)
            continue
        first = roll.first._replace(blacklisted=True) if roll.player in blacklisted else roll.first
        run = Run(edition.version, first, roll.draw_ids, bool(roll.budget_campaign))
        if decided := decide_without_stock(run):
            outcomes[place] = Rolled(edition, first, decided)
        else:
            claims[place] = Claim(edition, run, roll.budget_campaign)

    # Assured: the user's quota is already spent, so this is a later step of their request.
    write = partial(app.store.catalog.write_all, take_stock, critical=True)
    taken = await app.singleton(refills).run(list(claims.values()), write, holder=lambda _: STRATEGY_HOLDER)
    for (place, claim), each in zip(claims.items(), taken, strict=True):
        outcomes[place] = (
            each if isinstance(each, WindfallError) else Rolled(claim.edition, claim.run.first, each)
        )
    return [outcomes[place] for place in range(len(rolls))]


def _bars(rolls: list[Roll], view: View) -> tuple[set[Key], set[Key]]:
    """The players who are blacklisted, and the versions whose seeds are public."""
    pinned = {(each.strategy_id, each.version) for each in rolls}
    return listed({each.player for each in rolls}, view), {key for key in pinned if view.get(reveals, key)}


async def _edition(app: App, strategy_id: str, number: int) -> Edition | NotFound:
    try:
        return await edition_of(app, strategy_id, number)
    except NotFound as unknown:
        return unknown
