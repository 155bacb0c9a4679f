"""The shop, with units of its own and a stock that it shares with a segment's odds."""

from datetime import timedelta


def redeem(story):
    """An item is paid for in two units that expire, and one of its two orders is cancelled."""
    named, next_month = {"user_id": "buyer"}, story.suite.clock.now() + timedelta(days=30)
    unit = {
        "id": "福",
        "campaign": "eve",
        "expiry": {"end_of_year": 1},
        "grace_period": timedelta(days=3),
    }
    story.keep("credit.PutUnit", unit=unit)
    prices = [{"amount": 10}, {"unit": "福", "amount": 1}]
    item = {"id": "lucky-bag", "campaign": "eve", "award_id": "points", "prices": prices}
    story.keep("activity.PutItem", item=item | {"stock": 9, "daily_limit": 5})
    story.keep("credit.Grant", **named, request_id="points", amount=100, expire_time=next_month)
    story.keep("credit.Grant", **named, request_id="cards", unit="福", amount=5)
    story.keep("activity.Redeem", **named, request_id="kept", item_id="lucky-bag", quantity=2)
    order = story.keep("activity.Redeem", **named, request_id="returned", item_id="lucky-bag")
    story.suite.wait_for_events()
    story.keep("award.CancelRedemption", **named, order_id=order.order_id, reason="asked")
    story.suite.wait_for_events()
    for rpc in (
        "activity.ListItems",
        "activity.ListRedemptions",
        "credit.ListBalances",
        "credit.ListEntries",
    ):
        story.keep(rpc, **named)


def share_a_stock(story):
    """A segment's own odds, with a featured prize and a monthly limit, share a stock with an item."""
    named = {"user_id": "member", "request_id": "first"}
    story.keep("strategy.PutStock", stock={"id": "lamps", "total": 5})
    nodes = [
        {
            "name": "once",
            "max_wins": 1,
            "period": "WIN_PERIOD_MONTH",
            "on_pass": "left",
            "on_fail": "else",
        },
        {"name": "left", "stock": {}, "on_fail": "else"},
        {"name": "else", "award_id": "points"},
    ]
    lamp = {"award_id": "lamp", "weight": 1, "stock_id": "lamps", "tree_id": "once"}
    strategy = {
        "id": "vip",
        "prizes": [lamp, {"award_id": "points", "weight": 1}],
        "trees": [{"id": "once", "nodes": nodes}],
        "pity": [{"award_ids": ["lamp", "points"], "featured_award_ids": ["lamp"], "within": 1}],
    }
    story.keep("strategy.PutStrategy", strategy=strategy)
    odds = {"strategy_id": "wheel", "segment_odds": [{"segment": "vip", "strategy_id": "vip"}]}
    story.keep("activity.PutActivity", activity={"id": "club", "free_per_day": 3, **odds})
    story.keep("activity.Draw", **named, activity_id="club", count=3, segments=["vip"])
    item = {"id": "lamp", "award_id": "lamp", "prices": [{"amount": 1}], "stock_id": "lamps"}
    story.keep("activity.PutItem", item=item)
    story.keep("credit.Grant", **named, amount=1)
    story.keep("activity.Redeem", **named, item_id="lamp")
    story.keep("strategy.GetStock", stock_id="lamps")
