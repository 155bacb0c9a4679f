"""Makes the protobuf messages of a check-in calendar."""

from collections.abc import Mapping
from datetime import date

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.domain.calendar import Calendar, DayPreview
from windfall.rebate.domain.orders import RebateOrder, Reward
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.rewards.messages import reward_message


def day_message(
    day: date,
    order: RebateOrder | None,
    rewards: list[Reward],
    preview: DayPreview | None,
    rebates: Mapping[str, pb.Rebate],
) -> pb.CalendarDay:
    if order:
        return pb.CalendarDay(
            day=order.day,
            checked_in=True,
            made_up=order.made_up,
            streak=order.streak_days,
            rewards=map(reward_message, rewards),
        )
    expected, offer = preview or DayPreview([])
    return pb.CalendarDay(
        day=day.isoformat(),
        expected=[
            pb.ExpectedReward(rebate_id=id, terms=rebates[id].rewards[place]) for id, place in expected
        ],
        make_up=rebates[offer.rule.id].make_up if offer else None,
    )


def progress_message(
    calendar: Calendar, rule: RebateRule, rebate: pb.Rebate, listing: pb.RebateListing
) -> pb.CheckInProgress:
    terms = rule.make_up
    return pb.CheckInProgress(
        rebate=listing,
        streaks=rebate.streaks,
        streak=calendar.streak_in(rule),
        days_in_month=calendar.days_in_month(rule),
        make_up=rebate.make_up if terms else None,
        make_ups_left=max(terms.cap.limit - calendar.applicant.used(rule, terms), 0) if terms else 0,
    )
