"""The prize wheel as one user sees it, with their progress towards locked prizes and milestones."""

from itertools import repeat
from operator import attrgetter

from windfall.activity.domain.activity import ActivitySpec
from windfall.activity.domain.quota import Quota
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1.strategy_pb2 import (
    AVAILABILITY_AVAILABLE,
    AVAILABILITY_OVER_BUDGET,
    AVAILABILITY_SOLD_OUT,
    AVAILABILITY_UNRELEASED,
    Availability,
    GetOddsResponse,
    Milestone,
    PrizeOdds,
)
from windfall.rpc import Page
from windfall.values.sizes import MAX_RESPONSE_BYTES
from windfall.wire import hide_private_terms

_RUN_OUT = AVAILABILITY_SOLD_OUT, AVAILABILITY_UNRELEASED, AVAILABILITY_OVER_BUDGET


def wheel_message(
    activity: ActivitySpec, odds: GetOddsResponse, quota: Quota, page: Page, max_bytes: int
) -> pb.ListPrizesResponse:
    # During an upgrade, a strategy service of release 0.1.0 sends no availability.
    promises = odds.milestone_availability or repeat(AVAILABILITY_AVAILABLE)
    milestones = map(_milestone_message, odds.milestones, promises, repeat(quota.used))
    wheel = pb.ListPrizesResponse(
        consolations=[
            _prize_message(each, each.award, 0) for each in odds.consolations if each.rate_now != "0%"
        ],
        milestones=sorted(milestones, key=attrgetter("at")),
        pity=odds.pity,
        draws_made=quota.used,
        draws_today=quota.day_used,
        strategy_id=activity.strategy_id,
        segment=activity.segment,
        strategy_version=odds.version,
        commitment=odds.commitment,
        rules_commitment=odds.rules_commitment,
        why_no_draws=odds.why_no_draws,
    )
    awards = {prize.award.id: prize.award for prize in reversed(odds.prizes)}  # only the first copy is whole
    prizes, wheel.next_page_token = page.paginate_large(
        odds.prizes,
        lambda prize: _prize_message(prize, awards[prize.award.id], quota.day_used),
        min(max_bytes, MAX_RESPONSE_BYTES - wheel.ByteSize()),
    )
    wheel.prizes.extend(prizes)
    return wheel


def _milestone_message(
    milestone: Milestone, availability: Availability.ValueType, draws_made: int
) -> pb.MilestoneProgress:
    if milestone.every:
        at = draws_made + milestone.every - draws_made % milestone.every
    else:
        at = milestone.at or max(milestone.from_draw, draws_made + 1)
    to_go = max(at - draws_made, 0) if availability == AVAILABILITY_AVAILABLE else 0
    return pb.MilestoneProgress(
        at=at, award_ids=milestone.award_ids, draws_to_go=to_go, availability=availability
    )


def _prize_message(prize: PrizeOdds, award: Award, draws_today: int) -> pb.WheelPrize:
    message = pb.WheelPrize(
        prize_id=prize.prize_id,
        award=award,
        unlock_after=prize.unlock_after,
        locked=draws_today < prize.unlock_after,
        draws_to_unlock=max(prize.unlock_after - draws_today, 0),
        rate=prize.rate,
        rate_now=prize.rate_now,
        availability=prize.availability,
        sold_out=prize.availability in _RUN_OUT,
        next_release_time=prize.next_release_time if prize.HasField("next_release_time") else None,
        capped=prize.capped,
        description=prize.description or award.description,
        image=prize.image or award.image,
        metadata=prize.metadata,
    )
    hide_private_terms(message.award)
    return message
