"""A behaviour, an activity and a SKU that no other test uses."""

from datetime import timedelta

from windfall.api.activity.v1.activity_pb2 import Activity, Sku
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.api.strategy.v1.strategy_pb2 import Prize, Strategy
from windfall.tokens import Keys

PENDING, DELIVERED, FAILED = pb.REWARD_STATE_PENDING, pb.REWARD_STATE_DELIVERED, pb.REWARD_STATE_FAILED


def credit(amount, unit="", **fields):
    return pb.RewardTerms(credit={"amount": amount, "unit": unit}, **fields)


def states(reply):
    return [reward.state for reward in reply.rewards]


def amounts(reply):
    return [reward.credit.amount for reward in reply.rewards]


def today(suite, days_later=0):
    return (suite.clock.now().astimezone(suite.settings.timezone) + timedelta(days=days_later)).date()


def skip_to_next_month(suite):
    suite.clock.advance(
        days=((today(suite).replace(day=1) + timedelta(days=31)).replace(day=1) - today(suite)).days
    )


def client_as_user(suite, user, segments=()):
    keys = Keys(suite.settings)
    return suite.client_of(user, token=keys.sign(user, ["user"], 3600, segments) if keys else "")


class Promotion:
    """Its one id names the behaviour, the campaign and each of its definitions."""

    def __init__(self, suite, **prize):
        self.suite, self.client, self.id = suite, suite.client, suite.new("promotion")
        self.draw = self.draws()
        self.offer(**prize or {"nothing": {}})
        self.stock(None)

    def draws(self, **fields):
        return pb.RewardTerms(sku={"sku_id": self.id}, **fields)

    def offer(self, **fields):
        self.client.award.put_award(award=Award(id=self.id, **fields))
        self.client.strategy.put_strategy(
            strategy=Strategy(id=self.id, prizes=[Prize(award_id=self.id, rate="100%")])
        )

    def stock(self, stock, withdrawn=False):
        skus = [] if withdrawn else [Sku(id=self.id, draws=1, stock=stock)]
        activity = Activity(id=self.id, campaign=self.id, strategy_id=self.id, skus=skus)
        self.client.activity.put_activity(activity=activity)

    def rebate(self, *rewards, **fields):
        return pb.Rebate(
            **{"id": self.id, "campaign": self.id, "behavior": self.id, "rewards": rewards} | fields
        )

    def put(self, *rewards, **fields):
        return self.client.rebate.put_rebate(rebate=self.rebate(*rewards, **fields))

    def check_in(self, user, **fields):
        return self.client.rebate.check_in(user_id=user, behavior=self.id, **fields)

    def make_up(self, user, days_ago=1, **fields):
        day = today(self.suite, -days_ago).isoformat()
        return self.client.rebate.make_up_check_in(user_id=user, behavior=self.id, **{"day": day} | fields)

    def calendar(self, user, **fields):
        return self.client.rebate.get_check_in_calendar(user_id=user, behavior=self.id, **fields)

    def tasks(self, user, **fields):
        return list(self.client.rebate.list_tasks(user_id=user, campaign=self.id, **fields))

    def reverse(self, user, report, **fields):
        return self.client.rebate.reverse_behavior(user_id=user, report_request_id=report, **fields)

    def get_check_in(self, user):
        return self.client.rebate.get_check_in(user_id=user, behavior=self.id)

    def report(self, user, **fields):
        return self.client.rebate.report_behavior(**{"user_id": user, "behavior": self.id} | fields)

    def orders(self, user):
        return list(self.client.rebate.list_rebate_orders(user_id=user))

    def holdings(self, user):
        """The user's points and draws."""
        quota = self.client.activity.get_quota(user_id=user, activity_id=self.id).quota
        return self.suite.balance(user), quota.total_left
