"""An item to test with, on an award and in a campaign of its own."""

from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1.award_pb2 import Award


class Stall:
    """Unless told otherwise, it sells a physical award for 50 points. Its one id names everything."""

    def __init__(self, suite, terms=None, **item):
        self.suite, self.api, self.id = suite, suite.client.activity, suite.new("stall")
        suite.client.award.put_award(award=Award(id=self.id, campaign=self.id, **terms or {"physical": {}}))
        self._item = {"id": self.id, "campaign": self.id, "award_id": self.id, "prices": [{"amount": 50}]}
        self.put(**item)

    def put(self, **changes):
        self._item |= changes
        return self.api.put_item(item=pb.Item(**self._item))

    def redeem(self, user, **fields):
        return self.api.redeem(user_id=user, item_id=self.id, **fields)

    def bought(self, **fields):
        """A new user spends all that they have. Gives the order and its first win, as requests name them."""
        user = self.suite.user_with(50 * fields.get("quantity", 1))
        reply = self.redeem(user, **fields)
        self.suite.wait_for_events()
        return {"user_id": user, "order_id": reply.order_id}, {"user_id": user, "draw_id": reply.draw_ids[0]}

    def listing(self, user=""):
        [listing] = self.api.list_items(campaign=self.id, user_id=user)
        return listing
