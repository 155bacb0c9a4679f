"""The prizes as one user sees them."""

from windfall.activity.domain.quota import Quota
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.strategy.v1.strategy_pb2 import GetOddsResponse, PrizeOdds


def wheel(odds: GetOddsResponse, quota: Quota) -> pb.ListPrizesResponse:
    milestones = [
        pb.MilestoneProgress(at=each.at, award_ids=each.award_ids, draws_to_go=max(each.at - quota.used, 0))
        for each in odds.milestones
    ]
    return pb.ListPrizesResponse(
        prizes=[_prize(prize, quota.day_used) for prize in odds.prizes],
        milestones=milestones,
        draws_made=quota.used,
        draws_today=quota.day_used,
        strategy_version=odds.version,
    )


def _prize(prize: PrizeOdds, draws_today: int) -> pb.WheelPrize:
    return pb.WheelPrize(
        prize_id=prize.prize_id,
        award=prize.award,
        unlock_after=prize.unlock_after,
        locked=draws_today < prize.unlock_after,
        draws_to_unlock=max(prize.unlock_after - draws_today, 0),
        sold_out=prize.HasField("stock_left") and prize.stock_left == 0,
        description=prize.description or prize.award.description,
        image=prize.image or prize.award.image,
        metadata=prize.metadata,
    )
