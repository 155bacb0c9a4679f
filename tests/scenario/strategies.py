"""Strategies to test with, rolled directly rather than through an activity."""

import pytest

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.strategy.tables import outcomes, stock
from windfall.wire import from_error_message


class Raffle:
    """A strategy id and awards of its own. Tests call the awards by short names."""

    def __init__(self, suite):
        self.suite, self.api = suite, suite.client.strategy
        self.id = suite.new("strategy")
        self.lamp = self.award(
            "lamp", physical={}, description="Brass", image="lamp.png", metadata={"a": "b"}
        )
        self.thanks = self.award("thanks", nothing={})
        self.points = self.award("points", credit={"min": 1, "max": 100})
        self.point = self.award("point", credit={"min": 1, "max": 1})

    def award(self, name, **terms):
        award = Award(id=f"{self.id}-{name}", title=name, **terms)
        return self.suite.client.award.put_award(award=award).award.id

    def put(self, *prizes, etag="", validate_only=False, **fields):
        defaults = {"id": self.id, "fallback_award_id": self.points, "blacklist_award_id": self.point}
        strategy = pb.Strategy(prizes=prizes, **defaults | fields)
        return self.api.put_strategy(strategy=strategy, etag=etag, validate_only=validate_only)

    def only_lamps(self, stock=None, **fields):
        return self.put(pb.Prize(award_id=self.lamp, rate="100%", stock=stock), **fields)

    def run(self, user="ann", count=1, first=1, **fields):
        draw_ids = [f"{self.id}/{user}/{first + n}" for n in range(count)]
        defaults = {"strategy_id": self.id, "version": 1, "activity_id": "spring", "draw_ids": draw_ids}
        return pb.RollRequest(user_id=user, first_draw_number=first, **defaults | fields)

    def roll_all(self, runs):
        """Each run's rolls, or its error."""
        return [
            from_error_message(each.error) if each.HasField("error") else list(each.response.rolls)
            for each in self.api.batch_roll(requests=runs).results
        ]

    def roll(self, *run, **fields):
        [rolls] = self.roll_all([self.run(*run, **fields)])
        return rolls

    def won(self, *run, **fields):
        return [roll.award.title for roll in self.roll(*run, **fields)]

    def blacklist(self, *add, remove=(), **fields):
        counts = self.api.update_blacklist(
            strategy_id=self.id, add_user_ids=add, remove_user_ids=remove, **fields
        )
        return counts.added_count, counts.removed_count

    def odds(self):
        return self.api.get_odds(strategy_id=self.id)

    def lamps_left(self):
        return self.odds().prizes[0].stock_left

    def records(self):
        return self.suite.rows(outcomes, strategy_id=self.id)


@pytest.fixture
def raffle(suite):
    """No activity knows of these draws, so the audit would rightly report the stock that they took.

    After the test, the stock must agree with the records, and both are removed from the shared suite.
    """
    raffle = Raffle(suite)
    yield raffle
    records, rows = raffle.records(), suite.rows(stock, strategy_id=raffle.id)

    def erase(tx, commands):
        for record in records:
            tx.delete(outcomes, outcomes.key_of(record))
        for row in rows:
            tx.put(stock, row._replace(taken=0))
        return commands

    suite.run(suite.app("strategy").store.catalog.write(erase, None))
    for row in rows:
        wins = sum(each.stock_taken for each in records if each.award_id == row.award_id)
        assert wins == row.taken
        assert row.total is None or wins <= row.total
