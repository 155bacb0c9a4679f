"""The featured prize: a user who last won another of a pity's awards wins a featured one next."""

from windfall.raffle.domain.draws import Draw, Picker, Prize
from windfall.raffle.domain.guarantees import Pity
from windfall.raffle.domain.stages import Stage
from windfall.raffle.domain.versions import Version

_LABEL = "featured:"


def featured_stage(version: Version, draw: Draw, stage: Stage, won: Prize) -> Stage | None:
    """The pick that replaces what a stage has won, if one is owed. It keeps that stage's own guarantee."""
    if stage.label.startswith(_LABEL) or stage.picker is Picker.BLACKLIST:
        return None
    for pity in version.plan.featuring:
        is_other = won.award_id in pity.award_ids and won.award_id not in pity.featured
        if is_other and pity.owes_featured(draw.state):
            allowed = tuple(each for each in pity.featured if not stage.award_ids or each in stage.award_ids)
            if allowed:
                return featured_pick(version, pity, allowed, stage.label)
    return None


def featured_pick(version: Version, pity: Pity, award_ids: tuple[str, ...], label: str = "") -> Stage:
    return Stage(Picker.PITY, version.odds_of(award_ids), award_ids, pity, _LABEL + label)
