"""Lotteries that have been drawn and cancelled."""


def draw(story):
    """A paid entry and an import are drawn, and the winner is replaced."""
    named, user = {"lottery_id": "tombola"}, {"user_id": "entrant", "request_id": "ticket"}
    lottery = {"id": "tombola", "tiers": [{"award_id": "points"}], "prices": [{"amount": 1}]}
    story.keep("activity.PutLottery", lottery=lottery)
    story.keep("credit.Grant", **user, amount=1)
    story.keep("activity.EnterLottery", **named, **user)
    story.call("activity.ImportEntrants", **named, entrants=[{"user_id": "guest"}])
    story.keep("activity.CloseLottery", **named)
    story.keep("activity.DrawLottery", **named)
    story.suite.wait_for_events()
    [winner] = story.suite.client.activity.list_lottery_winners(**named)
    story.keep("activity.ReplaceWinner", **named, user_id=winner.user_id, reason="absent")
    for rpc in ("activity.GetLottery", "activity.ListLotteryEntrants", "activity.ListLotteryWinners"):
        story.keep(rpc, **named)


def cancel(story):
    named, user = {"lottery_id": "rained-off"}, {"user_id": "refunded", "request_id": "ticket"}
    lottery = {"id": "rained-off", "tiers": [{"award_id": "points"}], "prices": [{"amount": 1}]}
    story.call("activity.PutLottery", lottery=lottery)
    story.call("credit.Grant", **user, amount=1)
    story.call("activity.EnterLottery", **named, **user)
    story.keep("activity.CancelLottery", **named, reason="rain")
    story.keep("activity.ListLotteryEntries", user_id="refunded")
