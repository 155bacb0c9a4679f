"""Makes the protobuf messages and events that describe orders and rewards."""

from collections.abc import Iterable

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.api.rebate.v1.events_pb2 import AwardRewarded, CreditRewarded, SkuRewarded
from windfall.rebate.domain.orders import RebateOrder, Reward, RewardState
from windfall.rpc import timestamp

_STATES = {state: pb.RewardState.Value(f"REWARD_STATE_{state.name}") for state in RewardState}


def reward_message(reward: Reward) -> pb.Reward:
    credit = pb.CreditReward(unit=reward.unit, amount=reward.amount) if reward.unit else None
    message = pb.Reward(
        id=reward.id,
        rebate_id=reward.rebate_id,
        campaign=reward.campaign,
        sku=pb.SkuReward(sku_id=reward.sku_id) if reward.sku_id else None,
        credit=None if reward.award else credit,
        award=_award_message(reward, reward.award, credit) if reward.award else None,
        state=_STATES[reward.state],
        reversed=reward.reversed,
        expire_time=timestamp(reward.expires_at or None),
    )
    if reward.failure:
        message.failure.ParseFromString(reward.failure)
    return message


def _award_message(reward: Reward, award: bytes, credit: pb.CreditReward | None) -> pb.AwardReward:
    title, draw_id = Award.FromString(award).title, reward.win_id if reward.is_owed else ""
    return pb.AwardReward(award_id=reward.award_id, title=title, draw_id=draw_id, credit=credit)


def order_message(order: RebateOrder, rewards: Iterable[Reward]) -> pb.RebateOrder:
    return pb.RebateOrder(
        id=order.id,
        user_id=order.user_id,
        behavior=order.behavior,
        amount=order.amount,
        day=order.day,
        streak=order.streak_days,
        origin=order.origin,
        request_id=order.reference if order.operation == "report" else "",
        rewards=map(reward_message, rewards),
        occurred_at=timestamp(order.occurred_at),
        create_time=timestamp(order.created_at),
        made_up=order.made_up,
    )


def rewarded_message(reward: Reward) -> CreditRewarded | SkuRewarded | AwardRewarded:
    user_id, campaign = reward.user_id, reward.campaign
    if reward.award:
        return AwardRewarded(
            draw_id=reward.win_id,
            user_id=user_id,
            rebate_id=reward.rebate_id,
            campaign=campaign,
            award=Award.FromString(reward.award),
            unit=reward.unit,
            amount=reward.amount if reward.unit else 0,
            reward_time=timestamp(reward.created_at),
        )
    if reward.sku_id:
        return SkuRewarded(reward_id=reward.id, user_id=user_id, sku_id=reward.sku_id, campaign=campaign)
    return CreditRewarded(
        reward_id=reward.id,
        user_id=user_id,
        unit=reward.unit,
        amount=reward.amount,
        campaign=campaign,
        expire_time=timestamp(reward.expires_at or None),
    )
