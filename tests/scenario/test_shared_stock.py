"""One stock for prizes of several strategies, and for an item of the shop."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial
from operator import call

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from tests.harness.shop import Stall
from windfall.api.errors.v1.errors_pb2 import REASON_UNAVAILABLE
from windfall.api.strategy.v1.strategy_pb2 import AVAILABILITY_SOLD_OUT, Prize, Stock
from windfall.errors import InsufficientCredit, ItemSoldOut, NotFound, StockBelowTaken, Unavailable
from windfall.strategy.tables import reservations, stock


class Shared:
    def __init__(self, suite, total, **fields):
        self.suite, self.api, self.id = suite, suite.client.strategy, suite.new("stock")
        self.put(total, **fields)

    def put(self, total, **fields):
        return self.api.put_stock(stock=Stock(id=self.id, total=total, **fields))

    def fair(self):
        fair = Fair(self.suite, draws=10)
        fair.only_lamps(stock_id=self.id)
        return fair

    def stall(self):
        return Stall(self.suite, stock_id=self.id)

    def taken(self):
        return self.api.get_stock(stock_id=self.id).taken


def test_two_wheels_and_a_shop_in_a_rush_give_out_exactly_the_stock(suite):
    shared = Shared(suite, 7)
    fairs, stall = [shared.fair(), shared.fair()], shared.stall()

    def buy(user):
        with suppress(ItemSoldOut):
            return ["lamp"] * len(stall.redeem(user).draw_ids)
        return []

    buyers = [suite.user_with(50) for _ in range(5)]
    draws = [partial(fair.won, fair.player(), 2) for fair in fairs * 3]
    results = at_once(call, [*(partial(buy, user) for user in buyers), *draws])
    assert sum(each.count("lamp") for each in results) == shared.taken() == 7
    assert [suite.balance(user) for user in buyers] == [50 - 50 * len(each) for each in results[:5]]
    assert {fair.wheel().prizes[0].availability for fair in fairs} == {AVAILABILITY_SOLD_OUT}
    assert (stall.listing().stock_left, stall.listing().refusal.metadata["why"]) == (0, "sold_out")


def test_two_prizes_of_one_order_never_take_the_same_last_unit(suite):
    shared, fair = Shared(suite, 3), Fair(suite, draws=20)
    fair.odds(
        *(Prize(award_id=id, weight=1, stock_id=shared.id) for id in (fair.lamp, fair.only(physical={})))
    )
    assert Counter(fair.won(fair.player(), 20))["points"] == 17


def test_a_voided_win_and_a_cancelled_order_each_return_one_unit_to_it(suite, client):
    shared = Shared(suite, 2)
    fair, (order, _) = shared.fair(), shared.stall().bought()
    win = fair.win()
    fair.only_lamps(stock=0)  # the unit goes back to where it came from, whatever the prize has now
    for _ in range(2):
        client.award.void_win(request_id="void", restock=True, reason="a bot", **win)
        client.award.cancel_redemption(reason="a change of mind", **order)
        assert (shared.taken(), fair.lamps_left()) == (0, 0)


def test_a_buyer_who_cannot_pay_holds_nothing(suite):
    shared = Shared(suite, 1)
    with pytest.raises(InsufficientCredit):
        shared.stall().redeem(suite.new())
    assert shared.taken() == 0


def test_an_order_whose_reservation_lost_its_reply_is_finished_with_one_unit(suite):
    shared, user = Shared(suite, 1), suite.user_with(50)
    stall = shared.stall()
    with suite.faults.losing_replies("ReserveStock"), pytest.raises(Unavailable):
        stall.redeem(user, request_id="once")
    suite.assert_clean_audit()
    assert stall.redeem(user, request_id="once").replayed
    assert (shared.taken(), suite.balance(user)) == (1, 0)


def test_its_release_paces_both_the_wheel_and_the_shop(suite):
    shared = Shared(suite, 5, release={"begin_time": suite.clock.now() - timedelta(hours=1), "daily": [1]})
    fair, stall = shared.fair(), shared.stall()
    assert fair.won(fair.player(), 2) == ["lamp", "points"]
    with pytest.raises(ItemSoldOut, match="until more is released"):
        stall.redeem(suite.user_with(50))
    suite.clock.advance(days=1)
    stall.bought()
    assert fair.won(fair.player()) == ["points"]


def test_it_is_restocked_without_a_new_version_and_never_set_below_what_is_taken(suite):
    shared = Shared(suite, 1)
    fair = shared.fair()
    user, version = fair.player(), fair.wheel().strategy_version
    assert fair.won(user, 2) == ["lamp", "points"]
    with pytest.raises(StockBelowTaken):
        shared.put(0)
    shared.put(2)
    assert (fair.won(user, 2), fair.wheel().strategy_version) == (["lamp", "points"], version)


def test_a_stock_that_is_missing_or_beside_another_is_refused(suite):
    shared, fair = Shared(suite, 1), Fair(suite)
    for put, field in ((fair.only_lamps, "strategy.prizes[0].stock_id"), (Stall(suite).put, "item.stock_id")):
        with pytest.raises(NotFound, match="no stock 'typo'"):
            put(stock_id="typo")
        with invalid(field):
            put(stock_id=shared.id, stock=1)


def test_while_it_cannot_be_read_only_its_own_item_is_listed_as_refused(suite, client):
    shared = Shared(suite, 1).stall()
    plain = Stall(suite)
    with suite.faults.failing("GetStock"):
        refusals = {each.item.id: each.refusal.reason for each in client.activity.list_items(page_size=1000)}
    assert (refusals[shared.id], refusals[plain.id]) == (REASON_UNAVAILABLE, 0)


def test_the_audit_recounts_it(suite):
    shared = Shared(suite, 2)
    shared.fair().win(), shared.stall().bought()
    [row], [held] = suite.rows(stock, award_id=shared.id), suite.rows(reservations, sku_id=shared.id)
    assert suite.caught(stock, row, total=1) == {"prize-limits"}
    assert suite.caught(reservations, held) == {"prizes-taken", "shared-stock"}
