"""What operators do: remedies, shipping, toggles and dead letters."""

from tests.harness import eventually
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.redpacket.v1.events_pb2 import PacketGrabbed
from windfall.store.schema import saved_values


def stop_a_cheat(story):
    """In a campaign of its own, which is then ended."""
    named, why = {"user_id": "bot"}, {"reason": "它不是人"}
    story.call("award.PutAward", award={"id": "bonus", "campaign": "past", "credit": {"min": 5}})
    prizes = [{"award_id": "bonus", "weight": 1, "stock": 9}]
    story.call(
        "strategy.PutStrategy", strategy={"id": "past", "prizes": prizes, "fallback_award_id": "points"}
    )
    skus = [{"id": "past", "draws": 3, "price": 9}]
    activity = {"id": "past", "campaign": "past", "strategy_id": "past", "skus": skus}
    story.call("activity.PutActivity", activity=activity)
    story.keep("credit.Grant", **named, request_id="first", amount=100)
    story.keep("credit.Spend", **named, request_id="first", amount=30)
    story.keep("credit.Refund", **named, request_id="part", spend_request_id="first", amount=10)
    order = story.keep("activity.Exchange", **named, request_id="first", sku_id="past")
    [won] = story.call("activity.Draw", **named, request_id="first", activity_id="past").results
    story.suite.wait_for_events()
    story.keep("credit.FreezeUsers", request_id="freeze", user_ids=["bot", "suspect"], **why)
    story.keep("credit.UnfreezeUsers", request_id="unfreeze", user_ids=["suspect"], **why)
    story.keep("activity.RefundExchange", **named, order_id=order.order_id, **why)
    story.keep("credit.ClawBack", **named, request_id="all", amount=1000, **why)
    story.keep("award.VoidWin", **named, request_id="void", draw_id=won.draw_id, restock=True, **why)
    story.keep("award.GrantAward", user_id="suspect", request_id="sorry", award_id="lamp", **why)
    story.keep("credit.EraseUser", **named, request_id="erase", **why)
    story.keep("activity.EndCampaign", campaign="past", **why)
    story.keep("credit.ListFrozenUsers")
    for service in ("credit", "activity", "award"):
        story.keep("admin.ListLogEntries", service=service, **named)


def ship(story):
    """A parcel is lost, and its winner is paid instead."""
    named = {"user_id": "far-away", "request_id": "first"}
    named["draw_id"] = story.keep("award.GrantAward", **named, award_id="lamp", reason="a gift").win.draw_id
    story.keep("award.ClaimWin", **named, address={"recipient": "far-away", "street": "2 路"})
    story.keep("award.ShipWin", **named, tracking="SF 1")
    story.keep("award.ShipWin", **named | {"request_id": "second"}, tracking="SF 2", correct=True)
    story.keep("award.RetryDelivery", **named, resend=True, reason="lost")
    story.keep("award.CompensateWin", **named, amount=50, confirm_not_delivered=True)


def operate(story):
    story.keep("activity.PauseActivity", activity_id="paused", reason="not yet")
    poison = Envelope(id="poison", type=PacketGrabbed.DESCRIPTOR.full_name, data=b"\xff")
    story.suite.run(story.suite.nodes[0].consumers["credit"].deliver([poison]))
    story.keep("admin.DiscardDeadLetter", service="credit", dead_letter_id="poison", reason="not ours")
    story.call("admin.SetToggle", key="gate.grab", value="off")
    story.suite.await_toggles({"gate.grab": "off"})
    if story.suite.settings.data:
        story.keep("admin.GetToggle", key="gate.grab")
    else:
        eventually(
            lambda: story.suite.app("credit").store.catalog.read_blocking(lambda v: v.count(saved_values))
        )
