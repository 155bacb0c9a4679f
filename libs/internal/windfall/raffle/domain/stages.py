"""The ways in which a draw can pick a candidate prize, in the order that it tries them."""

from collections.abc import Iterator
from typing import NamedTuple

from windfall.raffle.domain.draws import Draw, Picker, Prize
from windfall.raffle.domain.guarantees import Milestone, Pity
from windfall.raffle.domain.odds import Odds
from windfall.raffle.domain.versions import Version


class Stage(NamedTuple):
    """One way of picking a candidate. The first that applies decides the draw, except that a pity may not be
    due, and passes the draw on if none of its candidates ends in one of its awards."""

    picker: Picker
    odds: Odds[Prize]
    award_ids: tuple[str, ...] = ()  # what it guarantees, if anything
    pity: Pity | None = None
    label: str = "prize"  # of its roll


def pity_stage(pity: Pity, odds: Odds[Prize]) -> Stage:
    return Stage(Picker.PITY, odds, pity.award_ids, pity, f"pity-prize:{pity.id}")


def milestone_stage(milestone: Milestone, odds: Odds[Prize]) -> Stage:
    return Stage(Picker.MILESTONE, odds, milestone.award_ids)


def stages(version: Version, draw: Draw) -> Iterator[Stage]:
    """In order: the blacklist, pity, milestones and the ordinary odds."""
    if draw.blacklisted and version.plan.blacklist_prize:
        yield Stage(Picker.BLACKLIST, Odds([version.plan.blacklist_prize], [1]))
    for pity, odds in version.pity_odds:
        yield pity_stage(pity, odds)
    for milestone, odds in version.milestone_odds:
        if milestone.is_due(draw.number):
            yield milestone_stage(milestone, odds)
    yield Stage(Picker.ODDS, version.odds)
