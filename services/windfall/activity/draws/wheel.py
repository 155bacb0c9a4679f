"""The prize wheel as one user sees it, with their progress towards locked prizes and milestones."""

from operator import attrgetter

from windfall.activity.domain.quota import Quota
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.strategy.v1.strategy_pb2 import (
    AVAILABILITY_AVAILABLE,
    GetOddsResponse,
    Milestone,
    PrizeOdds,
)
from windfall.rpc import Page
from windfall.wire import hide_private_terms


def wheel_message(odds: GetOddsResponse, quota: Quota, page: Page) -> pb.ListPrizesResponse:
    prizes, token = page.paginate(odds.prizes)
    return pb.ListPrizesResponse(
        prizes=[_prize_message(prize, quota.day_used) for prize in prizes],
        next_page_token=token,
        milestones=sorted(
            (_milestone_message(each, quota.used) for each in odds.milestones), key=attrgetter("at")
        ),
        pity=odds.pity,
        draws_made=quota.used,
        draws_today=quota.day_used,
        strategy_version=odds.version,
        commitment=odds.commitment,
    )


def _milestone_message(milestone: Milestone, draws_made: int) -> pb.MilestoneProgress:
    if milestone.every:
        at = draws_made + milestone.every - draws_made % milestone.every
    else:
        at = milestone.at or max(milestone.from_draw, draws_made + 1)
    return pb.MilestoneProgress(at=at, award_ids=milestone.award_ids, draws_to_go=max(at - draws_made, 0))


def _prize_message(prize: PrizeOdds, draws_today: int) -> pb.WheelPrize:
    message = pb.WheelPrize(
        prize_id=prize.prize_id,
        award=prize.award,
        unlock_after=prize.unlock_after,
        locked=draws_today < prize.unlock_after,
        draws_to_unlock=max(prize.unlock_after - draws_today, 0),
        sold_out=prize.availability != AVAILABILITY_AVAILABLE,
        next_release_time=prize.next_release_time if prize.HasField("next_release_time") else None,
        capped=prize.capped,
        description=prize.description or prize.award.description,
        image=prize.image or prize.award.image,
        metadata=prize.metadata,
    )
    hide_private_terms(message.award)
    return message
