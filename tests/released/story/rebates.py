"""Check-in rules, and shortfalls."""

from datetime import date, timedelta


def make_up_a_day(story):
    """A day is made up, which completes a task whose reward is an award."""
    named = {"user_id": "regular", "behavior": "check_in_gym"}
    daily = {
        "id": "gym",
        "make_up": {"price": 3, "limit": 1},
        "rewards": [{"credit": {"amount": 3}, "up_to": 9}],
    }
    twice = {
        "id": "twice",
        "task": {"period": "PERIOD_EVER", "times": 2},
        "rewards": [{"award_id": "lamp"}],
    }
    for rebate in (daily, twice):
        story.keep("rebate.PutRebate", rebate=rebate | {"behavior": named["behavior"]})
    yesterday = date.fromisoformat(story.call("rebate.CheckIn", **named).day) - timedelta(days=1)
    story.keep("rebate.MakeUpCheckIn", **named, request_id="first", day=yesterday.isoformat())
    story.keep("rebate.ListTasks", user_id=named["user_id"])
    story.keep("rebate.GetCheckInCalendar", **named)


def fall_short(story):
    """A reversal finds its reward spent, and a refund then pays a part of the shortfall."""
    named = {"user_id": "debtor", "request_id": "first"}
    rebate = {"id": "cashback", "behavior": "order", "rewards": [{"credit": {"amount": 30}}]}
    story.keep("rebate.PutRebate", rebate=rebate)
    story.keep("rebate.ReportBehavior", **named, behavior="order")
    story.keep("credit.Spend", **named, amount=30)
    story.keep("rebate.ReverseBehavior", **named, report_request_id="first")
    story.keep("credit.Refund", **named, spend_request_id="first", amount=10)
    story.keep("credit.GetBalance", user_id="debtor")
