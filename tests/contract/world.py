"""Things for the cases to name. All are this run's own, and are made through the API."""

from datetime import date, timedelta
from functools import cached_property

from driver.descriptors import METHODS
from tests.contract.shapes import request_of
from tests.harness import eventually
from windfall.api.award.v1.award_pb2 import WIN_STATE_EXPIRED
from windfall.values import MAX_ID_LENGTH

ADDRESS = {"recipient": "Ada", "street": "1 Main Street"}
REASON = "A test"


class World:
    """A method makes a new thing each time. A property is shared, so no case may use it up."""

    def __init__(self, deployment):
        self.deployment, self.new, self.must = deployment, deployment.new, deployment.must

    def rich(self, grants=1, units=("points",)):
        user = self.new()
        for unit in units * grants:
            self.must("credit.Grant", request_id=self.new("id"), user_id=user, amount=1000, unit=unit)
        return user

    def spend(self):
        fields = {"request_id": self.new("id"), "user_id": self.rich()}
        self.must("credit.Spend", amount=100, **fields)
        return {"user_id": fields["user_id"], "spend_request_id": fields["request_id"]}

    def frozen(self, count=1):
        users = [self.new() for _ in range(count)]
        self.must("credit.FreezeUsers", request_id=self.new("id"), user_ids=users, reason=REASON)
        return users

    def unit(self, campaign=""):
        return self.must("credit.PutUnit", unit={"id": self.new("unit"), "campaign": campaign}).unit.id

    def budget(self, units=("points",)):
        campaign = self.new("campaign")
        for unit in units:
            self.must("credit.PutBudget", budget={"campaign": campaign, "unit": unit, "total": 100})
        return campaign

    def award(self, **terms):
        return self.must("award.PutAward", award={"id": self.new("award"), **terms}).award.id

    @cached_property
    def points(self):
        return self.award(credit={"min": 1})

    @cached_property
    def spare_awards(self):
        return self.award(physical={}), self.award(nothing={})

    def strategy(self, award=None, prizes=1, versions=1, campaign=""):
        """It has no stock, so BatchRoll can take none behind the audit's back."""
        name = self.new("strategy")
        wheel = [
            {"id": self.new("prize"), "award_id": award or self.points, "weight": 1} for _ in range(prizes)
        ]
        strategy = {"id": name, "campaign": campaign, "prizes": wheel, "fallback_award_id": self.points}
        self.must("strategy.PutStrategy", strategy=strategy)
        for version in range(1, versions):
            self.must("strategy.RetireVersion", strategy_id=name, version=version)
        return name

    def stock(self, campaign="", total=1000):
        stock = {"id": self.new("stock"), "campaign": campaign, "total": total}
        return self.must("strategy.PutStock", stock=stock).stock.id

    @cached_property
    def odds(self):
        return self.strategy(prizes=3)

    def activity(self, strategy=None, campaign="", draws=1000):
        skus = [{"id": self.new("sku"), "draws": draws, "price": 1} for _ in range(3)]
        fields = {"id": self.new("activity"), "campaign": campaign, "strategy_id": strategy or self.odds}
        return self.must("activity.PutActivity", activity=fields | {"skus": skus}).activity

    @cached_property
    def fair(self):
        return self.activity()

    def campaign(self, *makers, each=1):
        """It has `each` of what every one of these methods makes."""
        campaign = self.new("campaign")
        for make in makers * each:
            make(campaign=campaign)
        return campaign

    def exchange(self, campaign=""):
        """None of its draws is used."""
        user, sku = self.rich(), self.activity(campaign=campaign).skus[0]
        bought = self.must("activity.Exchange", request_id=self.new("id"), user_id=user, sku_id=sku.id)
        return {"user_id": user, "order_id": bought.order_id}

    def player(self, *activities):
        user = self.new()
        for activity in activities or [self.fair]:
            self.must(
                "activity.GrantDraws", request_id=self.new("id"), user_id=user, sku_id=activity.skus[0].id
            )
        return user

    def draw(self, user, activity, count=1):
        fields = {"request_id": self.new("id"), "user_id": user, "activity_id": activity.id, "count": count}
        return [result.draw_id for result in self.must("activity.Draw", **fields).results]

    def played(self):
        self.draw(self.player(), self.fair)
        return self.fair.id

    def used_grant(self):
        """Revoking it takes nothing. Draws that were taken with no reversal would fail the audit."""
        activity, user, request_id = self.activity(draws=1), self.new(), self.new("id")
        self.must("activity.GrantDraws", request_id=request_id, user_id=user, sku_id=activity.skus[0].id)
        self.draw(user, activity)
        return {"user_id": user, "grant_request_id": request_id}

    def wins(self, award, count=1, state=None):
        """A new user's, once they are recorded, as the fields that name each in a request."""
        activity = self.activity(self.strategy(award))
        user = self.player(activity)
        draws = self.draw(user, activity, count)
        wait = (
            self.deployment.wait if state else eventually
        )  # a state is a worker's doing, and not an event's
        wait(lambda: len(self.must("award.ListWins", user_id=user, state=state).wins) == count)
        return [{"user_id": user, "draw_id": draw} for draw in draws]

    @cached_property
    def three_wins(self):
        return self.wins(self.points, 3)

    def unclaimed(self):
        return self.wins(self.award(physical={}))[0]

    def unclaimed_award(self, wins):
        award = self.award(physical={})
        self.wins(award, wins)
        return award

    def claimed(self):
        win = self.unclaimed()
        self.must("award.ClaimWin", request_id=self.new("id"), address=ADDRESS, **win)
        return win

    def expired(self):
        return self.wins(self.award(physical={"claim_within": {"seconds": 1}}), state=WIN_STATE_EXPIRED)[0]

    def item_id(self):
        return self.new("item")[: MAX_ID_LENGTH - 1]

    def item(self, award=None, campaign="", units=("points",)):
        fields = {"id": self.item_id(), "campaign": campaign, "award_id": award or self.points, "stock": 1000}
        prices = [{"unit": unit, "amount": 1} for unit in units]
        return self.must("activity.PutItem", item=fields | {"prices": prices}).item.id

    def buyer(self, redemptions):
        user, item = self.rich(), self.item()
        for _ in range(redemptions):
            self.must("activity.Redeem", request_id=self.new("id"), user_id=user, item_id=item)
        return user

    def redemption(self, **fields):
        """Once its wins are recorded. Gives the order and its first win, as requests name them."""
        fields = fields or {"user_id": self.rich(), "item_id": self.item()}
        user, bought = fields["user_id"], self.must("activity.Redeem", request_id=self.new("id"), **fields)
        eventually(
            lambda: (
                len(self.must("award.ListWins", user_id=user, page_size=1000).wins) == len(bought.draw_ids)
            )
        )
        return {"user_id": user, "order_id": bought.order_id}, {
            "user_id": user,
            "draw_id": bought.draw_ids[0],
        }

    def returned_item(self):
        """It is back already. A unit that came back with no voided win would fail the audit."""
        order, win = self.redemption()
        self.must("award.CancelRedemption", reason=REASON, **order)
        return win

    def lottery(self, campaign="", units=("points",), entrants=0, winners=1):
        id, tiers = self.item_id(), [{"award_id": self.points, "winners": winners}]
        terms = {"tiers": tiers, "prices": [{"unit": unit, "amount": 1} for unit in units], "max_tickets": 9}
        self.must("activity.PutLottery", lottery={"id": id, "campaign": campaign, **terms})
        for _ in range(entrants):
            self.entrant(id)
        return id

    def entrant(self, *lotteries):
        user = self.rich()
        for id in lotteries:
            self.must("activity.EnterLottery", request_id=self.new("id"), user_id=user, lottery_id=id)
        return user

    def drawn_lottery(self, entrants, winners):
        id = self.lottery(entrants=entrants, winners=winners)
        self.must("activity.DrawLottery", lottery_id=id)
        return id

    def lottery_winner(self):
        """Once their win is recorded."""
        id = self.drawn_lottery(entrants=2, winners=1)
        [winner] = self.must("activity.ListLotteryWinners", lottery_id=id).winners
        eventually(lambda: self.must("award.ListWins", user_id=winner.user_id).wins)
        return {"lottery_id": id, "user_id": winner.user_id}

    def packet(self, sender=None, grabs=0):
        fields = {"request_id": self.new("id"), "sender_id": sender or self.rich(), "total": 100, "count": 50}
        packet = self.must("redpacket.Send", **fields).packet.id
        for _ in range(grabs):
            self.must("redpacket.Grab", packet_id=packet, user_id=self.new())
        return packet

    def sender(self, packets):
        user = self.rich()
        for _ in range(packets):
            self.packet(user)
        return user

    def rain(self, campaign=""):
        rain = {"id": self.new("rain"), "funder_id": self.rich(), "total": 10, "count": 5}
        return self.must("redpacket.PutRain", rain=rain | {"campaign": campaign}).rain.id

    def rebate(self, behavior="payment", campaign="", **fields):
        """Of a behaviour that is its own, so that no other campaign's rebate pays."""
        rebate = {
            "id": self.new("rebate"),
            "campaign": campaign,
            "behavior": self.new(behavior),
            "rewards": [{"credit": {"amount": 5}}],
        }
        return self.must("rebate.PutRebate", rebate=rebate | fields).rebate

    def task(self, campaign=""):
        return self.rebate(campaign=campaign, task={"period": "PERIOD_WEEK", "times": 3})

    def missed_day(self, behavior="", **fields):
        """A user who can pay to make up yesterday."""
        fields |= {"make_up": {"price": 1, "limit": 3}}
        whose = {"user_id": self.rich(), "behavior": behavior or self.rebate("check_in", **fields).behavior}
        today = date.fromisoformat(self.must("rebate.GetCheckIn", **whose).day)
        return whose | {"day": (today - timedelta(days=1)).isoformat()}

    def reports(self, count=1):
        fields = {"user_id": self.new(), "behavior": self.rebate().behavior, "amount": 100}
        for request_id in [self.new("id") for _ in range(count)]:
            self.must("rebate.ReportBehavior", request_id=request_id, **fields)
        return {"user_id": fields["user_id"], "report_request_id": request_id}

    def toggle(self):
        """Of an activity that doesn't exist."""
        return f"degrade.draw.{self.new('activity')}"

    def request(self, rpc, case):
        return request_of(METHODS[rpc], **case.fields(self))
