"""A raffle with its rebates, and three users who play it. The checks of every data set rely on these."""

import pytest

from windfall.errors import InsufficientCredit

USERS = ("ann", "张三", "🧧")
AWARDS = {"points": {"credit": {"min": 1, "max": 9}}, "lamp": {"physical": {}}, "voucher": {"code": {}}}


def design(story):
    for id, terms in AWARDS.items():
        story.keep("award.PutAward", award={"id": id, "campaign": "eve", "title": f"奖 {id}", **terms})
    story.keep("award.AddCodes", award_id="voucher", codes=[f"CODE-{n}" for n in range(9)])
    story.call("award.AddCodes", award_id="voucher", codes=["LEAKED"])
    story.keep("award.WithdrawCodes", award_id="voucher", codes=["LEAKED"])
    story.keep("credit.PutBudget", budget={"campaign": "eve", "total": 1000})
    prizes = [{"award_id": id, "weight": 1, "stock": None if id == "points" else 9} for id in AWARDS]
    strategy = {
        "id": "wheel",
        "prizes": prizes,
        "fallback_award_id": "points",
        "milestones": [{"at": 1, "award_ids": ["lamp"]}, {"at": 2, "award_ids": ["voucher"]}],
        "pity": [{"award_ids": ["lamp"], "within": 5}],
    }
    story.call("strategy.PutStrategy", strategy=strategy)
    story.keep("strategy.UpdateBlacklist", strategy_id="wheel", add_user_ids=["cheat"])
    skus = [{"id": "given", "draws": 1}, {"id": "bought", "draws": 5, "price": 7, "stock": 9}]
    activity = {"campaign": "eve", "strategy_id": "wheel", "draw_cap": 100}
    story.keep("activity.PutActivity", activity=activity | {"id": "wheel", "skus": skus})
    story.keep("activity.PutActivity", activity=activity | {"id": "paused"})
    for behavior in ("check_in", "payment"):
        rebate = {
            "id": behavior,
            "campaign": "eve",
            "behavior": behavior,
            "rewards": [{"credit": {"amount": 10}}, {"sku": {"sku_id": "given"}}],
            "caps": [{"period": "PERIOD_MONTH", "times": 5}],
        }
        story.keep("rebate.PutRebate", rebate=rebate)


def play(story, user):
    named = {"request_id": "first", "user_id": user}
    story.keep("credit.Grant", **named, amount=100)
    story.keep("credit.Spend", **named, amount=30)
    story.keep("credit.Refund", **named, spend_request_id="first")
    with pytest.raises(InsufficientCredit):
        story.call("credit.Spend", request_id="too-much", user_id=user, amount=10**15)
    story.keep("rebate.CheckIn", user_id=user)
    story.call("rebate.ReportBehavior", **named, behavior="payment", amount=50)
    story.keep("rebate.ReverseBehavior", **named, report_request_id="first")
    story.keep("rebate.ReportBehavior", **named, behavior="payment", amount=50)
    story.keep("activity.GrantDraws", **named, sku_id="given")
    story.keep("activity.Exchange", **named, sku_id="bought")
    lamp, *_ = story.keep("activity.Draw", **named, activity_id="wheel", count=4).results
    story.suite.wait_for_events()
    story.keep("award.ClaimWin", **named, draw_id=lamp.draw_id, address={"recipient": user, "street": "1 路"})
    for rpc in ("credit.ListEntries", "award.ListWins", "rebate.ListRebateOrders", "query.SearchRecords"):
        story.keep(rpc, user_id=user)


def draw_in_a_batch(story):
    named = {"request_id": "first", "user_id": "batched"}
    story.call("activity.GrantDraws", **named, sku_id="given")
    story.keep("activity.BatchDraw", requests=[named | {"activity_id": "wheel"}])


def reveal(story):
    for rpc in ("strategy.RetireVersion", "strategy.RevealSeed", "strategy.GetVersion"):
        story.keep(rpc, strategy_id="wheel", version=1)
    story.keep("strategy.GetStrategy", strategy_id="wheel")
