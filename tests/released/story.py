"""Calls that leave a row in every table, and some work unfinished."""

from datetime import date, timedelta

import pytest
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS, call
from tests.harness import eventually
from tests.harness.activities import Fair
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.redpacket.v1.events_pb2 import PacketGrabbed
from windfall.award.wins.archive import archive_wins
from windfall.errors import InsufficientCredit, Unavailable
from windfall.query.index.archive import archive_records
from windfall.store import Operator
from windfall.store.archives import MIN_AGE, Archive
from windfall.store.schema import saved_values

USERS = ("ann", "张三", "🧧")
AWARDS = {"points": {"credit": {"min": 1, "max": 9}}, "lamp": {"physical": {}}, "voucher": {"code": {}}}


class Story:
    def __init__(self, suite):
        self.suite, self.calls = suite, []

    def tell(self):
        """Gives the calls whose answers must last, and the request of a draw that is left unfinished."""
        self.archive()
        self.lapse()
        self.design()
        for user in USERS:
            self.play(user)
        self.share()
        self.shop()
        self.members()
        self.lottery()
        self.attend()
        self.remedy()
        self.operate()
        unfinished = {"request_id": "cut-short", "user_id": "ann", "activity_id": "wheel"}
        self.suite.wait_for_events()
        for user in USERS:
            for rpc in (
                "credit.ListEntries",
                "award.ListWins",
                "rebate.ListRebateOrders",
                "query.SearchRecords",
            ):
                self.keep(rpc, user_id=user)
        with self.suite.faults.failing("BatchRoll"), pytest.raises(Unavailable):
            self.call("activity.Draw", **unfinished)
        return {"moment": self.suite.clock(), "calls": self.calls, "unfinished": unfinished}

    def empty_tables(self):
        stores = self.suite.auditor.stores.values()
        return [table for store in stores for table in store.schema.tables if not self.suite.rows(table)]

    def call(self, rpc, **fields):
        return call(self.suite.client, rpc, **fields)

    def keep(self, rpc, **fields):
        """A write is made twice, so that the answer that is kept is a replay's."""
        first, again = self.call(rpc, **fields), self.call(rpc, **fields)
        request = GetMessageClass(METHODS[rpc].input_type)(**fields)
        self.calls.append({"rpc": rpc, "request": MessageToDict(request), "answer": MessageToDict(again)})
        return first

    def archive(self):
        """A campaign of ten days ago, with one win."""
        suite, today = self.suite, self.suite.clock.now()
        suite.clock.stand_at(today - timedelta(days=10))
        fair = Fair(suite)
        fair.win()
        fair.put(state="ACTIVITY_STATE_CLOSED")
        suite.clock.stand_at(today)
        old = Archive(fair.id, suite.clock() - MIN_AGE)
        assert suite.run(archive_wins(suite.app("award").store, old, Operator("tests"))) == 1
        assert suite.run(archive_records(suite.settings, suite.app("query").store, old)) == 1

    def lapse(self):
        """Two rewards of five days ago have expired, and one of them is reversed."""
        clock, today, named = self.suite.clock, self.suite.clock.now(), {"user_id": "saver"}
        clock.stand_at(today - timedelta(days=5))
        rewards = [{"credit": {"amount": 10}, "expiry": {"after": timedelta(days=1)}}]
        self.keep("rebate.PutRebate", rebate={"id": "review", "behavior": "review", "rewards": rewards})
        for request_id in ("first", "second"):
            self.call("rebate.ReportBehavior", **named, request_id=request_id, behavior="review")
        self.suite.wait_for_events()
        clock.stand_at(today)
        self.keep("rebate.ReverseBehavior", **named, request_id="first", report_request_id="first")
        self.keep("credit.ListEntries", **named)

    def design(self):
        for id, terms in AWARDS.items():
            self.keep("award.PutAward", award={"id": id, "campaign": "eve", "title": f"奖 {id}", **terms})
        self.keep("award.AddCodes", award_id="voucher", codes=[f"CODE-{n}" for n in range(9)])
        self.call("award.AddCodes", award_id="voucher", codes=["LEAKED"])
        self.keep("award.WithdrawCodes", award_id="voucher", codes=["LEAKED"])
        self.keep("credit.PutBudget", budget={"campaign": "eve", "total": 1000})
        prizes = [{"award_id": id, "weight": 1, "stock": None if id == "points" else 9} for id in AWARDS]
        strategy = {
            "id": "wheel",
            "prizes": prizes,
            "fallback_award_id": "points",
            "milestones": [{"at": 1, "award_ids": ["lamp"]}, {"at": 2, "award_ids": ["voucher"]}],
            "pity": [{"award_ids": ["lamp"], "within": 5}],
        }
        self.call("strategy.PutStrategy", strategy=strategy)
        self.keep("strategy.UpdateBlacklist", strategy_id="wheel", add_user_ids=["cheat"])
        skus = [{"id": "given", "draws": 1}, {"id": "bought", "draws": 5, "price": 7, "stock": 9}]
        activity = {"campaign": "eve", "strategy_id": "wheel", "draw_cap": 100}
        self.keep("activity.PutActivity", activity=activity | {"id": "wheel", "skus": skus})
        self.keep("activity.PutActivity", activity=activity | {"id": "paused"})
        for behavior in ("check_in", "payment"):
            rebate = {
                "id": behavior,
                "campaign": "eve",
                "behavior": behavior,
                "rewards": [{"credit": {"amount": 10}}, {"sku": {"sku_id": "given"}}],
                "caps": [{"period": "PERIOD_MONTH", "times": 5}],
            }
            self.keep("rebate.PutRebate", rebate=rebate)

    def play(self, user):
        named = {"request_id": "first", "user_id": user}
        self.keep("credit.Grant", **named, amount=100)
        self.keep("credit.Spend", **named, amount=30)
        self.keep("credit.Refund", **named, spend_request_id="first")
        with pytest.raises(InsufficientCredit):
            self.call("credit.Spend", request_id="too-much", user_id=user, amount=10**15)
        self.keep("rebate.CheckIn", user_id=user)
        self.call("rebate.ReportBehavior", **named, behavior="payment", amount=50)
        self.keep("rebate.ReverseBehavior", **named, report_request_id="first")
        self.keep("rebate.ReportBehavior", **named, behavior="payment", amount=50)
        self.keep("activity.GrantDraws", **named, sku_id="given")
        self.keep("activity.Exchange", **named, sku_id="bought")
        lamp, *_ = self.keep("activity.Draw", **named, activity_id="wheel", count=4).results
        self.suite.wait_for_events()
        self.keep(
            "award.ClaimWin", **named, draw_id=lamp.draw_id, address={"recipient": user, "street": "1 路"}
        )

    def share(self):
        self.keep("credit.Grant", request_id="funds", company_id="acme", amount=500)
        rain = {"id": "midnight", "campaign": "eve", "funder_company_id": "acme", "total": 500, "count": 50}
        self.keep("redpacket.PutRain", rain=rain)
        self.keep("redpacket.Grab", packet_id="midnight", user_id="ann")
        terms = {"sender_id": "ann", "total": 20, "count": 2, "ttl": timedelta(days=1)}
        for request_id, winners in (("open", USERS[:1]), ("sold-out", USERS[:2])):
            packet = self.keep("redpacket.Send", request_id=request_id, recipient_ids=USERS, **terms).packet
            for user in winners:
                self.keep("redpacket.Grab", packet_id=packet.id, user_id=user)
            self.keep("redpacket.GetPacket", packet_id=packet.id)
        many = [f"guest-{number}" for number in range(30)]
        packet = self.keep("redpacket.Send", request_id="closed", recipient_ids=many, **terms).packet
        self.keep("redpacket.ClosePacket", packet_id=packet.id)
        self.keep("redpacket.Grab", packet_id=packet.id, user_id=many[0])

    def shop(self):
        """An item is paid for in two units that expire, and one of its two orders is cancelled."""
        named, next_month = {"user_id": "buyer"}, self.suite.clock.now() + timedelta(days=30)
        unit = {
            "id": "福",
            "campaign": "eve",
            "expiry": {"end_of_year": 1},
            "grace_period": timedelta(days=3),
        }
        self.keep("credit.PutUnit", unit=unit)
        prices = [{"amount": 10}, {"unit": "福", "amount": 1}]
        item = {"id": "lucky-bag", "campaign": "eve", "award_id": "points", "prices": prices}
        self.keep("activity.PutItem", item=item | {"stock": 9, "daily_limit": 5})
        self.keep("credit.Grant", **named, request_id="points", amount=100, expire_time=next_month)
        self.keep("credit.Grant", **named, request_id="cards", unit="福", amount=5)
        self.keep("activity.Redeem", **named, request_id="kept", item_id="lucky-bag", quantity=2)
        order = self.keep("activity.Redeem", **named, request_id="returned", item_id="lucky-bag")
        self.suite.wait_for_events()
        self.keep("award.CancelRedemption", **named, order_id=order.order_id, reason="asked")
        self.suite.wait_for_events()
        for rpc in (
            "activity.ListItems",
            "activity.ListRedemptions",
            "credit.ListBalances",
            "credit.ListEntries",
        ):
            self.keep(rpc, **named)

    def members(self):
        """A segment's own odds, with a featured prize and a monthly limit, share a stock with an item."""
        named = {"user_id": "member", "request_id": "first"}
        self.keep("strategy.PutStock", stock={"id": "lamps", "total": 5})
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
        self.keep("strategy.PutStrategy", strategy=strategy)
        odds = {"strategy_id": "wheel", "segment_odds": [{"segment": "vip", "strategy_id": "vip"}]}
        self.keep("activity.PutActivity", activity={"id": "club", "free_per_day": 3, **odds})
        self.keep("activity.Draw", **named, activity_id="club", count=3, segments=["vip"])
        item = {"id": "lamp", "award_id": "lamp", "prices": [{"amount": 1}], "stock_id": "lamps"}
        self.keep("activity.PutItem", item=item)
        self.keep("credit.Grant", **named, amount=1)
        self.keep("activity.Redeem", **named, item_id="lamp")
        self.keep("strategy.GetStock", stock_id="lamps")

    def attend(self):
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
            self.keep("rebate.PutRebate", rebate=rebate | {"behavior": named["behavior"]})
        yesterday = date.fromisoformat(self.call("rebate.CheckIn", **named).day) - timedelta(days=1)
        self.keep("rebate.MakeUpCheckIn", **named, request_id="first", day=yesterday.isoformat())
        self.keep("rebate.ListTasks", user_id=named["user_id"])

    def lottery(self):
        """A paid entry and an import are drawn, and the winner is replaced."""
        named, user = {"lottery_id": "tombola"}, {"user_id": "entrant", "request_id": "ticket"}
        lottery = {"id": "tombola", "tiers": [{"award_id": "points"}], "prices": [{"amount": 1}]}
        self.keep("activity.PutLottery", lottery=lottery)
        self.keep("credit.Grant", **user, amount=1)
        self.keep("activity.EnterLottery", **named, **user)
        self.call("activity.ImportEntrants", **named, entrants=[{"user_id": "guest"}])
        self.call("activity.DrawLottery", **named)
        self.suite.wait_for_events()
        [winner] = self.suite.client.activity.list_lottery_winners(**named)
        self.keep("activity.ReplaceWinner", **named, user_id=winner.user_id, reason="absent")
        for rpc in ("activity.GetLottery", "activity.ListLotteryEntrants", "activity.ListLotteryWinners"):
            self.keep(rpc, **named)

    def remedy(self):
        """In a campaign of its own, which is then ended."""
        named, why = {"user_id": "bot"}, {"reason": "它不是人"}
        self.call("award.PutAward", award={"id": "bonus", "campaign": "past", "credit": {"min": 5}})
        prizes = [{"award_id": "bonus", "weight": 1, "stock": 9}]
        self.call(
            "strategy.PutStrategy", strategy={"id": "past", "prizes": prizes, "fallback_award_id": "points"}
        )
        skus = [{"id": "past", "draws": 3, "price": 9}]
        activity = {"id": "past", "campaign": "past", "strategy_id": "past", "skus": skus}
        self.call("activity.PutActivity", activity=activity)
        self.keep("credit.Grant", **named, request_id="first", amount=100)
        self.keep("credit.Spend", **named, request_id="first", amount=30)
        self.keep("credit.Refund", **named, request_id="part", spend_request_id="first", amount=10)
        order = self.keep("activity.Exchange", **named, request_id="first", sku_id="past")
        [won] = self.call("activity.Draw", **named, request_id="first", activity_id="past").results
        self.suite.wait_for_events()
        self.keep("credit.FreezeUsers", request_id="freeze", user_ids=["bot", "suspect"], **why)
        self.keep("credit.UnfreezeUsers", request_id="unfreeze", user_ids=["suspect"], **why)
        self.keep("activity.RefundExchange", **named, order_id=order.order_id, **why)
        self.keep("credit.ClawBack", **named, request_id="all", amount=1000, **why)
        self.keep("award.VoidWin", **named, request_id="void", draw_id=won.draw_id, restock=True, **why)
        self.keep("award.GrantAward", user_id="suspect", request_id="sorry", award_id="lamp", **why)
        self.keep("credit.EraseUser", **named, request_id="erase", **why)
        self.call("activity.EndCampaign", campaign="past", **why)
        self.keep("credit.ListFrozenUsers")
        for service in ("credit", "activity", "award"):
            self.keep("admin.ListLogEntries", service=service, **named)

    def operate(self):
        self.keep("activity.PauseActivity", activity_id="paused", reason="not yet")
        self.keep("strategy.RetireVersion", strategy_id="wheel", version=1)
        self.keep("strategy.RevealSeed", strategy_id="wheel", version=1)
        self.keep("strategy.GetVersion", strategy_id="wheel", version=1)
        self.keep("strategy.GetStrategy", strategy_id="wheel")
        poison = Envelope(id="poison", type=PacketGrabbed.DESCRIPTOR.full_name, data=b"\xff")
        self.suite.run(self.suite.nodes[0].consumers["credit"].deliver([poison]))
        self.keep("admin.DiscardDeadLetter", service="credit", dead_letter_id="poison", reason="not ours")
        self.call("admin.SetToggle", key="gate.grab", value="off")
        self.suite.await_toggles({"gate.grab": "off"})
        if self.suite.settings.data:
            self.keep("admin.GetToggle", key="gate.grab")
        else:
            eventually(
                lambda: self.suite.app("credit").store.catalog.read_blocking(lambda v: v.count(saved_values))
            )
