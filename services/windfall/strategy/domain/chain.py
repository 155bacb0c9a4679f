"""The chain that picks a draw's candidate. The first link with an answer decides."""

from windfall.strategy.domain.draws import Draw, Picker
from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rolls import roll
from windfall.strategy.domain.versions import Version


def pick(version: Version, draw: Draw) -> tuple[Picker, Prize]:
    for picker, link in _LINKS:
        if prize := link(version, draw):
            return picker, prize
    return Picker.ODDS, _roll_among(version.odds, version, draw)


def _blacklist(version: Version, draw: Draw) -> Prize | None:
    return version.plan.blacklist_prize if draw.blacklisted else None


def _milestone(version: Version, draw: Draw) -> Prize | None:
    for milestone, odds in version.milestone_odds:
        if milestone.falls_on(draw.number):
            return _roll_among(odds, version, draw)
    return None


def _roll_among(odds: Odds[Prize], version: Version, draw: Draw) -> Prize:
    return odds.pick(roll(version.seed, "prize", draw, odds.total))


_LINKS = ((Picker.BLACKLIST, _blacklist), (Picker.MILESTONE, _milestone))
