"""A lottery to test with, on awards and in a campaign of its own."""

from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.api.award.v1.award_pb2 import Award
from windfall.cli.verify.lottery import LotteryProof, Noted, repeat_draw

PRICE = {"prices": [{"amount": 10}]}


class Tombola:
    """Unless told otherwise, it is free. Its first tier is a parcel, and its second is two of 100 points."""

    def __init__(self, suite, first=1, second=2, **lottery):
        self.suite, self.api, self.id = suite, suite.client.activity, suite.new("tombola")
        terms = {"first": {"physical": {}}, "second": {"credit": {"min": 100}}}
        for tier in terms:
            award = Award(id=f"{self.id}-{tier}", campaign=self.id, title=tier.title(), **terms[tier])
            suite.client.award.put_award(award=award)
        tiers = [
            {"id": tier, "award_id": f"{self.id}-{tier}", "winners": winners}
            for tier, winners in (("first", first), ("second", second))
        ]
        self.definition = {"id": self.id, "campaign": self.id, "tiers": tiers}
        self.put(**lottery)

    def put(self, **changes):
        stored = self.api.put_lottery(lottery=pb.Lottery(**self.definition | changes))
        self.definition |= changes
        return stored

    def enter(self, user, **fields):
        return self.api.enter_lottery(user_id=user, lottery_id=self.id, **fields)

    def give(self, tickets, **fields):
        listed = [{"user_id": user, "tickets": count} for user, count in tickets.items()]
        return self.api.import_entrants(lottery_id=self.id, entrants=listed, **fields)

    def invite(self, count):
        users = [self.suite.new() for _ in range(count)]
        self.give(dict.fromkeys(users, 1))
        return users

    def close(self, **fields):
        return self.api.close_lottery(lottery_id=self.id, **fields).status

    def draw(self, *tier_ids, **fields):
        return self.api.draw_lottery(lottery_id=self.id, tier_ids=tier_ids, **fields).status

    def replace(self, user, reason="absent"):
        return self.api.replace_winner(lottery_id=self.id, user_id=user, reason=reason)

    def cancel(self, reason="a storm"):
        return self.api.cancel_lottery(lottery_id=self.id, reason=reason).status

    def status(self):
        return self.api.get_lottery(lottery_id=self.id).status

    def winners(self):
        return list(self.api.list_lottery_winners(lottery_id=self.id))

    def tickets(self):
        return {each.user_id: each.tickets for each in self.api.list_lottery_entrants(lottery_id=self.id)}

    def verified(self):
        """How many winners come out the same."""
        verdict = repeat_draw(LotteryProof.fetch(self.suite.client, self.id), Noted())
        assert verdict.faults == []
        return verdict.verified
