"""The chain that offers a draw its candidates: blacklist, pity, milestone, and last the ordinary odds."""

from collections.abc import Iterator
from typing import NamedTuple

from windfall.strategy.domain.draws import Draw, Picker
from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rolls import roll
from windfall.strategy.domain.versions import Version


class Candidate(NamedTuple):
    picker: Picker
    prize: Prize
    only_if: tuple[str, ...] = ()  # it stands only if its tree gives one of these awards


def candidates(version: Version, draw: Draw) -> Iterator[Candidate]:
    """The first that stands decides. The last always stands."""
    if draw.blacklisted and version.plan.blacklist_prize:
        yield Candidate(Picker.BLACKLIST, version.plan.blacklist_prize)
    for pity, odds in version.pity_odds:
        if pity.is_due(version.seed, draw):
            first = _pick(odds, version, draw, f"pity-prize:{pity.id}")
            for prize in dict.fromkeys((first, *odds.choices)):
                yield Candidate(Picker.PITY, prize, pity.award_ids)
    for milestone, odds in version.milestone_odds:
        if milestone.falls_on(draw.number):
            yield Candidate(Picker.MILESTONE, _pick(odds, version, draw, "prize"))
    yield Candidate(Picker.ODDS, _pick(version.odds, version, draw, "prize"))


def _pick(odds: Odds[Prize], version: Version, draw: Draw, label: str) -> Prize:
    return odds.pick(roll(version.seed, label, draw, odds.total))
