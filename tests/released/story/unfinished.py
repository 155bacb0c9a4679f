"""What a release may find at an upgrade: sagas that have stopped half-way, and events that still wait.

The clock stands still, so no recovery worker resumes them.
"""

from datetime import date, timedelta
from unittest.mock import AsyncMock

import pytest

from tests.harness.losses import intercepted
from windfall.api.events.v1.events_pb2 import Parcel
from windfall.errors import Unavailable
from windfall.events.deferred import _defer_events

WHY = {"reason": "cut short"}
PRICES = [{"amount": 3}]


def interrupt_a_draw(story):
    """Gives its request, which its caller will repeat."""
    request = {"request_id": "cut-short", "user_id": "ann", "activity_id": "wheel"}
    with story.suite.faults.failing("BatchRoll"), pytest.raises(Unavailable):
        story.call("activity.Draw", **request)
    return request


def interrupt_payments(story):
    _put_campaign(story, "late")
    story.call("activity.PutItem", item={"id": "late", "award_id": "late", "prices": PRICES, "stock": 9})
    _put_lottery(story, "late")
    gym = {"id": "late", "behavior": "check_in_late", "make_up": {"price": 3, "limit": 1}}
    story.call("rebate.PutRebate", rebate=gym | {"rewards": [{"credit": {"amount": 1}}]})
    today = story.call("rebate.CheckIn", user_id="late-regular", behavior=gym["behavior"]).day
    missed = {"behavior": gym["behavior"], "day": str(date.fromisoformat(today) - timedelta(days=1))}
    for rpc, user, fields, balance in [
        ("activity.Exchange", "late-player", {"sku_id": "late"}, 7),
        ("activity.Redeem", "late-buyer", {"item_id": "late"}, 7 + 5),
        ("activity.EnterLottery", "late-entrant", {"lottery_id": "late"}, 7),
        ("rebate.MakeUpCheckIn", "late-regular", missed, 7 + 2),
    ]:
        story.interrupt(rpc, at="Spend", balances={user: balance}, **_funded(story, user), **fields)
    packet = {"request_id": "first", "sender_id": _funded(story, "late-sender")["user_id"], "total": 3}
    story.interrupt("redpacket.Send", at="Spend", balances={"late-sender": 7}, **packet, count=1)


def interrupt_remedies(story):
    _put_campaign(story, "undone")
    for user, step in (("late-void", "Reclaim"), ("late-restock", "ReturnStock")):
        named = _funded(story, user)
        story.call("activity.Exchange", **named, sku_id="undone")
        [won] = story.call("activity.Draw", **named, activity_id="undone").results
        story.suite.wait_for_events()
        void = named | WHY | {"draw_id": won.draw_id, "restock": True}
        story.interrupt("award.VoidWin", at=step, balances={user: 7}, **void)
    order = story.call("activity.Exchange", **_funded(story, "late-refund"), sku_id="undone")
    refund = WHY | {"user_id": "late-refund", "order_id": order.order_id}
    story.interrupt("activity.RefundExchange", at="Refund", balances={"late-refund": 10}, **refund)
    story.call("activity.Exchange", **_funded(story, "late-ending"), sku_id="undone")
    ending = WHY | {"campaign": "undone", "refund_draws": True}
    story.interrupt("activity.EndCampaign", at="CloseRebates", balances={"late-ending": 10}, **ending)
    freeze = WHY | {"request_id": "late", "user_ids": ["late-cheat"]}
    story.interrupt("credit.FreezeUsers", at="ApplyFreezes", balances={}, **freeze)
    erasure = WHY | _funded(story, "late-leaver")
    story.interrupt("credit.EraseUser", at="EraseUserData", balances={"late-leaver": 10}, **erasure)
    story.interrupt(
        "credit.PutBudget", at="AdjustBudget", balances={}, budget={"campaign": "late", "total": 99}
    )


def interrupt_lotteries(story):
    named = _put_lottery(story, "called-off")
    story.call("activity.EnterLottery", **named, **_funded(story, "late-ticket"))
    story.interrupt("activity.CancelLottery", at="Refund", balances={"late-ticket": 10}, **named, **WHY)
    named, users = _put_lottery(story, "redrawn"), {"late-guest", "late-host"}
    story.call("activity.ImportEntrants", **named, entrants=[{"user_id": user} for user in sorted(users)])
    story.call("activity.DrawLottery", **named)
    story.suite.wait_for_events()
    [absent] = story.call("activity.ListLotteryWinners", **named).winners
    balances = {user: 0 if user == absent.user_id else 5 for user in sorted(users)}
    replacement = named | WHY | {"user_id": absent.user_id}
    story.interrupt("activity.ReplaceWinner", at="VoidWin", balances=balances, **replacement)


def stop_with_events_waiting(story):
    """One grab's event is left deferred, and another's in its outbox. Gives the balances that they owe."""
    suite, named = story.suite, _funded(story, "last-sender")
    terms = {"request_id": "first", "sender_id": named["user_id"], "total": 10, "count": 2}
    packet = story.call("redpacket.Send", **terms, split="SPLIT_EQUAL").packet
    with intercepted(suite, lost_to=["credit"]) as envelopes:
        story.call("redpacket.Grab", packet_id=packet.id, user_id="deferred")
    [node] = suite.nodes
    for relay in node._relays:
        relay._send = AsyncMock()
    story.call("redpacket.Grab", packet_id=packet.id, user_id="unsent")
    suite.stop(node)
    credit = suite.auditor.stores["credit"]
    row = int(credit.of("deferred").position), suite.clock(), Parcel(envelopes=envelopes.values())
    credit.catalog.write_blocking(_defer_events, [row])
    return {"deferred": 5, "unsent": 5}


def _funded(story, user):
    named = {"request_id": "first", "user_id": user}
    story.call("credit.Grant", **named, amount=10)
    return named


def _put_campaign(story, id):
    """A draw costs 3 points, and wins 5 from a stock."""
    story.call("award.PutAward", award={"id": id, "campaign": id, "credit": {"min": 5}})
    prizes = [{"award_id": id, "weight": 1, "stock": 9}]
    story.call("strategy.PutStrategy", strategy={"id": id, "prizes": prizes, "fallback_award_id": "points"})
    skus = [{"id": id, "draws": 1, "price": 3}]
    story.call("activity.PutActivity", activity={"id": id, "campaign": id, "strategy_id": id, "skus": skus})


def _put_lottery(story, id):
    story.call("activity.PutLottery", lottery={"id": id, "tiers": [{"award_id": "late"}], "prices": PRICES})
    return {"lottery_id": id}
