"""Which of a version's guarantees can be promised to a user, and within how many draws."""

from typing import NamedTuple

from windfall.raffle.domain.draws import Availability, RuleState
from windfall.raffle.domain.featured import featured_pick
from windfall.raffle.domain.stages import milestone_stage, pity_stage
from windfall.strategy.domain.availability import Outlook


class Promise(NamedTuple):
    availability: Availability
    draws_to_go: int = 0
    featured_next: bool = False


def promises(
    outlook: Outlook, state: RuleState, draws_left: int | None
) -> tuple[list[Promise], list[Promise]]:
    """One for each pity, and one for each milestone. `draws_left` is how many draws can still be made."""

    def promise(availability: Availability, draws_to_go: int) -> Promise:
        if draws_left is not None and draws_left < max(draws_to_go, 1):
            return Promise(Availability.NO_DRAWS)
        return Promise(availability, draws_to_go if availability is Availability.AVAILABLE else 0)

    of_pity: list[Promise] = []
    for pity, odds in outlook.version.pity_odds:
        to_go = max(pity.certain_at - pity.draws_since_win(state), 1)
        # One draw pays one pity. The rest wait, unless its prize is good enough for them too.
        taken = {
            promised.draws_to_go
            for earlier, promised in zip(outlook.version.plan.pity, of_pity, strict=False)
            if not (pity.gives_way_to(earlier) or earlier.gives_way_to(pity))
        }
        while to_go in taken:
            to_go += 1
        promised = promise(outlook.of_guarantee(pity_stage(pity, odds)), to_go)
        if pity.featured and pity.owes_featured(state):
            featured = outlook.of_guarantee(featured_pick(outlook.version, pity, pity.featured))
            promised = promised._replace(featured_next=featured is Availability.AVAILABLE)
        of_pity.append(promised)

    of_milestones: list[Promise] = []
    for milestone, odds in outlook.version.milestone_odds:
        availability = outlook.of_guarantee(milestone_stage(milestone, odds))
        to_go = milestone.draws_to_go(outlook.draw.number)
        # Only for the next draw is it known whether another guarantee takes precedence.
        if availability is Availability.AVAILABLE and to_go == 1:
            wanted = {
                prize.id for prize in outlook.version.plan.prizes if prize.award_id in milestone.award_ids
            }
            if not outlook.rates().keys() <= wanted:
                availability = Availability.RULED_OUT
        of_milestones.append(promise(availability, to_go))
    return of_pity, of_milestones
