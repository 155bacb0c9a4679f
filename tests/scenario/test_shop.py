"""Redeeming items: the price, the stock and the wins are taken together, and go back together."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from tests.harness.operating import ADDRESS, command, freeze, get_win, logged, recover, void
from tests.harness.shop import Stall
from windfall.activity.tables import purchases, refunds, reservations, sku_orders
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1 import award_pb2 as award
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.api.credit.v1.credit_pb2 import Price
from windfall.api.query.v1.query_pb2 import RECORD_KIND_REDEMPTION, RECORD_KIND_REFUND
from windfall.award.delivery.holding import lock_wins
from windfall.award.delivery.webhook import begin_attempts, end_attempts
from windfall.award.domain.webhook_attempts import WebhookResult
from windfall.award.tables import wins
from windfall.cli.statement.build import build_statement
from windfall.client import AsyncClient
from windfall.credit.tables import accounts
from windfall.errors import (
    Degraded,
    InsufficientCredit,
    ItemNotForSale,
    ItemSoldOut,
    LimitExceeded,
    NotFound,
    PriceChanged,
    RequestCancelled,
    RequestIdReused,
    StockBelowTaken,
    Unavailable,
    UserFrozen,
    WrongWinState,
)
from windfall.wire import from_error_message


def refusal_of(stall, user, kind, **fields):
    """The refusal of a Redeem, which a listing must have shown beforehand if it is for one unit."""
    shown = from_error_message(stall.listing(user).refusal) if not fields else None
    with pytest.raises(kind) as refusal:
        stall.redeem(user, **fields)
    assert shown is None or (type(shown), shown.metadata) == (kind, refusal.value.metadata)
    return refusal.value.metadata


def notes_of(suite, campaign):
    statement = build_statement(suite.client, campaign, None, None, "UTC")
    assert statement.faults == []
    return {note.item: note.amount for note in statement.notes}


@pytest.mark.core
def test_a_redemption_takes_the_price_and_the_stock_once_and_makes_a_win_of_each_unit(suite, client):
    stall, user = Stall(suite, stock=2), suite.user_with(120)
    replies = at_once(lambda _: stall.redeem(user, request_id="R", quantity=2), range(4))
    assert sum(not each.replayed for each in replies) == 1 and len({each.order_id for each in replies}) == 1
    assert list(replies[0].paid) == [Price(unit="points", amount=100)]
    suite.wait_for_events()
    assert (suite.balance(user), stall.listing().stock_left) == (20, 0)
    won = list(client.award.list_wins(user_id=user))
    assert sorted(each.draw_id for each in won) == list(replies[0].draw_ids)
    assert {(each.state, each.prize_id) for each in won} == {(award.WIN_STATE_UNCLAIMED, stall.id)}
    assert stall.redeem(user, request_id="R", quantity=2).replayed  # although it is sold out now
    with pytest.raises(RequestIdReused):
        stall.redeem(user, request_id="R")
    records = client.query.search_records(user_id=user, kinds=[RECORD_KIND_REDEMPTION])
    assert [(each.item_id, each.sku_id, each.amount) for each in records] == [(stall.id, "", 50)] * 2
    assert notes_of(suite, stall.id) == {"items sold": 100}
    assert not list(stall.api.list_sku_orders(user_id=user)) and not list(stall.api.list_quotas(user_id=user))


@pytest.mark.extra
def test_two_thousand_buyers_for_a_hundred_units_make_a_hundred_wins_and_charges(suite, client):
    stall, users = Stall(suite, {"nothing": {}}, stock=100), [suite.new() for _ in range(2000)]

    async def rush():
        async with AsyncClient(suite.target, origin="buyers", timeout=120) as buyers:
            turns = asyncio.Semaphore(200)

            async def buy(user):
                async with turns:
                    await buyers.credit.grant(user_id=user, amount=50)
                    return await buyers.activity.redeem(user_id=user, item_id=stall.id)

            return await asyncio.gather(*map(buy, users), return_exceptions=True)

    outcomes = asyncio.run(rush())
    assert Counter(type(each) for each in outcomes) == {pb.RedeemResponse: 100, ItemSoldOut: 1900}
    suite.wait_for_events()
    charged = {row.user_id for row in suite.rows(accounts, unit="points", balance=0)} & set(users)
    assert len(charged) == 100 and sorted(
        row.user_id for row in suite.rows(wins, award_id=stall.id)
    ) == sorted(charged)
    assert notes_of(suite, stall.id) == {"items sold": 5000}


def test_each_refusal_names_its_cause_and_costs_nothing(suite):
    stall, user, now = Stall(suite, stock=3, purchase_limit=2), suite.user_with(60), suite.clock.now()
    with pytest.raises(NotFound):
        stall.api.redeem(user_id=user, item_id=suite.new())
    assert refusal_of(stall, suite.new(), InsufficientCredit)["unit"] == "points"
    assert refusal_of(stall, user, PriceChanged, expected_prices=[{"amount": 49}])["price"] == "50 points"
    assert refusal_of(stall, suite.user_with(150), LimitExceeded, quantity=3)["limit"] == "2"
    assert refusal_of(stall, user, ItemSoldOut, quantity=4) == {
        "item_id": stall.id,
        "why": "sold_out",
        "left": "3",
    }
    with suite.toggled(degrade__exchange="on"):
        refusal_of(stall, user, Degraded)
    freeze(suite, cheat := suite.user_with(50))
    refusal_of(stall, cheat, UserFrozen)
    for why, changes in {
        "not_begun": {"begin_time": now + timedelta(days=1)},
        "ended": {"begin_time": None, "end_time": now},
        "closed": {"end_time": None, "state": pb.ITEM_STATE_CLOSED},
    }.items():
        stall.put(**changes)
        assert refusal_of(stall, user, ItemNotForSale)["why"] == why
    stall.put(state=pb.ITEM_STATE_OPEN)
    listing = stall.listing(user)
    assert (listing.stock_left, listing.purchases_left, listing.affordable) == (3, 2, 1)
    assert not listing.HasField("refusal")
    stall.redeem(user, expected_prices=[{"amount": 50}])
    with pytest.raises(StockBelowTaken, match=f"'{stall.id}'"):
        stall.put(stock=0)


def test_a_buyer_who_cannot_pay_holds_no_more_than_one_unit(suite):
    stall, user = Stall(suite, stock=100), suite.user_with(50)
    refusal_of(stall, user, InsufficientCredit, quantity=100)
    assert suite.rows(sku_orders, user_id=user) == []


def test_limits_count_by_day_week_month_and_ever(suite):
    limits = {"daily_limit": 1, "weekly_limit": 2, "monthly_limit": 3, "purchase_limit": 4}
    stall, user = Stall(suite, {"nothing": {}}, timezone="UTC", **limits), suite.user_with(1000)
    day = suite.clock.next("12:00")
    while not (day.weekday() == 0 and day.day <= 7):  # a month's first Monday
        day += timedelta(days=1)
    answers = []
    for days in (0, 0, 1, 2, 7, 8, 35, 36):
        with suite.clock.stopped(max(day + timedelta(days=days), suite.clock.now())):
            [answer] = at_once(stall.redeem, [user])
        answers.append(
            answer.metadata["what"].partition("' ")[2] if isinstance(answer, LimitExceeded) else "ok"
        )
    assert answers == ["ok", "in a day", "ok", "in a week", "ok", "in a month", "ok", ""]


def test_one_users_racing_orders_keep_to_their_limit(suite):
    stall, user = Stall(suite, daily_limit=2), suite.user_with(500)
    with suite.clock.stopped():
        outcomes = at_once(lambda _: stall.redeem(user), range(8))
    assert sum(isinstance(each, pb.RedeemResponse) for each in outcomes) == 2 and suite.balance(user) == 400


def test_paced_stock_goes_on_sale_by_its_schedule(suite):
    begins = suite.clock.now().replace(microsecond=0)
    stall, user = Stall(suite, stock=3, release={"begin_time": begins, "daily": [1, 2]}), suite.user_with(500)
    stall.redeem(user)
    assert refusal_of(stall, user, ItemSoldOut)["why"] == "not_released"
    listing = stall.listing()
    assert (listing.stock_left, listing.available) == (2, 0)
    suite.clock.jump_to(listing.next_release_time.ToDatetime(begins.tzinfo))
    stall.redeem(user, quantity=2)
    assert refusal_of(stall, user, ItemSoldOut)["why"] == "sold_out"


def test_nobody_pays_for_a_code_that_is_not_there(suite, client):
    stall, users = Stall(suite, {"code": {}}), [suite.user_with(50) for _ in range(8)]
    assert refusal_of(stall, users[0], ItemSoldOut)["why"] == "no_codes"
    client.award.add_codes(award_id=stall.id, codes=["A", "B", "C"])
    refusal_of(stall, suite.new(), InsufficientCredit)  # whose code goes back
    assert stall.listing().available == 3
    outcomes = at_once(stall.redeem, users)
    suite.wait_for_events()
    assert {each.metadata["why"] for each in outcomes if isinstance(each, Exception)} == {"no_codes"}
    assert sorted(win.code for user in users for win in client.award.list_wins(user_id=user)) == [
        "A",
        "B",
        "C",
    ]
    assert sorted(map(suite.balance, users)) == [0] * 3 + [50] * 5


def test_credit_can_be_bought_and_the_statement_balances(suite):
    stall = Stall(suite, {"credit": {"unit": "CNY", "min": 10, "max": 90}})
    order, _ = stall.bought(quantity=5)
    amounts = [each.amount for each in suite.client.award.list_wins(user_id=order["user_id"])]
    assert all(10 <= each <= 90 for each in amounts) and len(set(amounts)) > 1
    assert suite.balance(order["user_id"], "CNY") == sum(amounts)
    flow = build_statement(suite.client, stall.id, None, None, "UTC").money[0]
    assert (flow.unit, flow.funded, flow.paid) == ("CNY", sum(amounts), sum(amounts))


def test_a_changed_award_reaches_buyers_when_the_item_is_put_again(suite, client):
    stall = Stall(suite, {"nothing": {}, "title": "old", "cost": 7})
    client.award.put_award(award=award.Award(id=stall.id, campaign=stall.id, nothing={}, title="new"))
    assert (stall.listing().award.title, stall.listing().award.cost) == ("old", 0)
    assert [stall.put().change for _ in range(2)] == [CHANGE_UPDATED, CHANGE_UNCHANGED]
    assert get_win(suite, stall.bought()[1]).title == "new"
    with invalid("item.prices[1].unit"):
        stall.put(prices=[{"amount": 1}, {"amount": 2, "unit": "points"}])


@pytest.mark.core
def test_a_cancelled_order_gives_back_its_price_its_units_and_its_limit_once(suite, client):
    stall = Stall(suite, stock=2, daily_limit=2)
    order, win = stall.bought(quantity=2)
    client.award.claim_win(**win, address=ADDRESS)
    assert void(suite, win, restock=True).win.restocked and suite.balance(win["user_id"]) == 50
    at_once(lambda _: client.award.cancel_redemption(**order, reason="asked"), range(4))
    assert "price of 2 units back" in command(suite, "cancel", *order.values(), "--reason", "asked")
    listing = stall.listing(order["user_id"])
    assert (suite.balance(order["user_id"]), listing.stock_left, listing.purchases_left) == (100, 2, 2)
    suite.wait_for_events()
    records = client.query.search_records(user_id=order["user_id"], kinds=[RECORD_KIND_REFUND])
    assert [(each.item_id, each.sku_id, each.lottery_id) for each in records] == [(stall.id, "", "")] * 2
    assert len(logged(suite, user_id=order["user_id"], action="void win")) == 2
    assert "2 given back" in command(suite, "user", order["user_id"]) and notes_of(suite, stall.id) == {}
    assert suite.caught(refunds, suite.rows(refunds, **order)[0]) == {
        "exchanges",
        "ledger",
        "restocks",
        "skus-issued",
    }


@pytest.mark.parametrize(("answers", "is_refunded"), [([410], True), ([504, 410], False)])
def test_a_webhook_that_fails_for_good_is_refunded_unless_it_may_have_arrived(
    suite, client, receiver, answers, is_refunded
):
    path = receiver.new_path()
    receiver.answers[path] = list(answers)
    stall = Stall(suite, {"webhook": {"url": f"http://{receiver.host}{path}"}}, stock=1)
    _, win = stall.bought()
    suite.work_until(lambda: get_win(suite, win).last_error)
    recover(suite, lambda: get_win(suite, win).state == award.WIN_STATE_FAILED)
    recover(suite, lambda: get_win(suite, win).restocked == is_refunded)
    assert (suite.balance(win["user_id"]), stall.listing().stock_left) == (50 * is_refunded, is_refunded)
    if is_refunded:
        for again in (
            lambda: client.award.retry_delivery(**win),
            lambda: client.award.compensate_win(**win, amount=1),
        ):
            with pytest.raises(WrongWinState, match="gone back to the buyer"):
                again()


def test_an_item_that_is_never_claimed_is_refunded(suite):
    stall = Stall(suite, {"physical": {"claim_within": {"seconds": 600}}}, stock=1)
    _, win = stall.bought()
    suite.clock.advance(seconds=601)
    suite.work_until(lambda: get_win(suite, win).restocked)
    void(suite, win, restock=True)
    assert (suite.balance(win["user_id"]), stall.listing().stock_left) == (50, 1)


@pytest.mark.parametrize("rpc", ["ReserveCodes", "Spend"])
def test_a_redemption_is_finished_after_its_replies_were_lost(suite, client, rpc):
    stall, user = Stall(suite, {"code": {}}, stock=5), suite.user_with(50)
    client.award.add_codes(award_id=stall.id, codes=["A", "B"])
    with suite.faults.losing_replies(rpc), pytest.raises(Unavailable):
        stall.redeem(user)
    assert suite.breaches() == []
    recover(suite, lambda: [win.code for win in client.award.list_wins(user_id=user)] == ["A"])
    assert (suite.balance(user), stall.listing().stock_left, stall.listing().available) == (0, 4, 1)


def test_one_that_cannot_be_finished_is_cancelled(suite):
    stall, user = Stall(suite, stock=1), suite.user_with(50)
    with suite.faults.losing_replies("Spend"):
        with pytest.raises(Unavailable):
            stall.redeem(user, request_id="R")
        suite.clock.advance(minutes=16)
        suite.work_until(lambda: suite.rows(sku_orders, user_id=user)[0].state == "cancelled")
    with pytest.raises(RequestCancelled):
        stall.redeem(user, request_id="R")
    assert (suite.balance(user), stall.listing().stock_left) == (50, 1)


@pytest.mark.parametrize("rpc", ["ReturnItem", "Refund"])
def test_a_cancellation_is_finished_after_its_replies_were_lost(suite, client, rpc):
    stall = Stall(suite, stock=1)
    order, win = stall.bought()
    with suite.faults.losing_replies(rpc), pytest.raises(Unavailable):
        client.award.cancel_redemption(**order, reason="asked")
    assert suite.breaches() == []
    recover(suite, lambda: get_win(suite, win).restocked)
    assert (suite.balance(order["user_id"]), stall.listing().stock_left) == (50, 1)


@pytest.mark.parametrize("thing", ["item", "sku"])
def test_a_price_in_several_units_is_paid_whole_or_not_at_all(suite, client, thing):
    card, user = suite.new("card"), suite.user_with(100)
    client.credit.put_unit(unit={"id": card})
    if thing == "item":
        buy = Stall(suite, prices=[{"amount": 50}, {"amount": 2, "unit": card}]).redeem
    else:
        fair = Fair(suite, draws=2, price=50, extra_prices=[{"amount": 2, "unit": card}])
        buy = fair.exchange

    def holdings():
        return suite.balance(user), suite.balance(user, card)

    with pytest.raises(InsufficientCredit, match=card):
        buy(user)
    assert len(list(client.credit.list_entries(user_id=user))) == 1
    client.credit.grant(user_id=user, unit=card, amount=2)
    with ThreadPoolExecutor() as pool:  # the cards go after they were counted
        with suite.faults.holding("Spend") as fault:
            buying = pool.submit(buy, user)
            fault.wait_until_hit()
            client.credit.claw_back(user_id=user, unit=card, amount=1, reason="a race")
        with pytest.raises(InsufficientCredit, match=card):
            buying.result()
    assert holdings() == (100, 1)
    client.credit.grant(user_id=user, unit=card, amount=1)
    [bought] = (each for each in at_once(lambda _: buy(user), range(2)) if not isinstance(each, Exception))
    assert holdings() == (50, 0)
    suite.wait_for_events()
    undo = client.award.cancel_redemption if thing == "item" else client.activity.refund_exchange
    undo(user_id=user, order_id=bought.order_id, reason="asked")
    assert holdings() == (100, 2)


def test_ending_a_campaign_closes_its_items(suite, client):
    stall, user = Stall(suite), suite.user_with(50)
    assert "yes" in command(suite, "shop", "--campaign", stall.id, "--user", user)
    assert "paid 50 points" in command(
        suite, "redeem", stall.id, "--user", user, "--request-id", "R", role="service"
    )
    assert stall.id in command(suite, "user", user, "--request-id", "R")
    assert client.activity.end_campaign(campaign=stall.id).closed_item_ids == [stall.id]
    assert refusal_of(stall, user, ItemNotForSale)["why"] == "closed"


def test_the_audit_catches_a_redemption_that_is_changed(suite):
    stall = Stall(suite, stock=5, daily_limit=2)
    order, win = stall.bought(quantity=2)
    [row], [counted] = (
        suite.rows(sku_orders, id=order["order_id"]),
        suite.rows(purchases, user_id=win["user_id"]),
    )
    assert suite.caught(wins, suite.rows(wins, **win)[0]) == {"wins"}
    assert suite.caught(reservations, suite.rows(reservations, order_id=row.id)[0], units=1) == {
        "sku-stock",
        "skus-issued",
    }
    assert suite.caught(purchases, counted, bought=1) == {"purchases"}
    assert "purchase-limits" in suite.caught(sku_orders, row, quantity=3)


def test_a_failed_webhook_is_refunded_once_its_last_unanswered_call_is_known_to_have_failed(suite, receiver):
    path = receiver.new_path()
    receiver.answers[path] = [503] * 9
    _, win = Stall(suite, {"webhook": {"url": f"http://{receiver.host}{path}"}}).bought()
    suite.work_until(lambda: get_win(suite, win).last_error)

    def overtake_a_stalled_call(tx, keys):
        lock_wins(tx, keys)
        [stalled], [later] = (begin_attempts(tx, [(tx.one(wins, *keys), 0)]) for _ in range(2))
        end_attempts(tx, [(later, WebhookResult("gone", final=True))])
        return end_attempts(tx, [(stalled, WebhookResult("gone"))])

    shard = suite.app("award").store.of(win["user_id"])
    suite.run(shard.write(overtake_a_stalled_call, tuple(win.values())))
    recover(suite, lambda: get_win(suite, win).restocked)
    assert suite.balance(win["user_id"]) == 50
