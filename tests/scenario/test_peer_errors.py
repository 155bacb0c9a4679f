"""When one service turns away another's call, the caller is told only that the outcome is unknown."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import NamedTuple

import pytest

from driver.descriptors import METHODS
from tests.conftest import TEST_SETTINGS
from tests.contract import definitions
from tests.contract.cases import CASES
from tests.contract.deployment import Deployment
from tests.contract.shapes import request_of
from tests.contract.world import World
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.calls import rpcs_called_by
from tests.harness.lottery import PRICE, Tombola
from tests.harness.shop import Stall
from windfall import errors
from windfall.activity.tables import sku_orders
from windfall.cli import services
from windfall.runtime.node import _function_for
from windfall.settings import Settings
from windfall.wire import to_error_message

COMPLAINTS = [
    errors.Overloaded(),
    errors.RateLimited(action="draw", retry_after_ms=1),
    errors.Unauthenticated(why="it has expired"),
    errors.PermissionDenied(why="no"),
    errors.InvalidArgument(field="unit", problem="is not declared"),
    errors.Degraded(toggle="degrade.draw"),
    errors.RequestIdReused(request_id="id"),
    errors.NotFound("from a proxy"),
]
NOT_FOUND = errors.NotFound(kind="thing", id="id")


class Row(NamedTuple):
    """How to make an RPC call a peer."""

    fields: Callable | None = None  # default: the RPC's contract case
    through: str = ""  # the RPC to send, if it is another that calls this one
    may_be_missing: bool = False  # the peer's NOT_FOUND is about something that the caller named
    succeeds: bool = False  # it answers without the peer, and leaves any other step to the recovery worker
    only_once: bool = False  # a retry leaves this step to the recovery worker, so each call is a new request


def draw_under_budget(w):
    return draw_in(w, w.activity(campaign=w.budget()))


def draw_under_new_version(w):
    return draw_in(w, w.activity(strategy=w.strategy()))


def draw_in(w, activity):
    return {"request_id": w.new("id"), "user_id": w.player(activity), "activity_id": activity.id}


def rebate(w, **reward):
    return {"id": w.new("rebate"), "behavior": w.new("behavior"), "rewards": [reward]}


def draws(w):
    return {"sku": {"sku_id": w.fair.skus[0].id}}


def points(w):
    return {"credit": {"amount": 5}}


def behavior(reward, *, keyed=True, budgeted=False):
    def fields(w):
        definition = rebate(w, **reward(w)) | {"campaign": w.budget() if budgeted else ""}
        w.must("rebate.PutRebate", rebate=definition)
        request_id = {"request_id": w.new("id")} if keyed else {}
        return {"user_id": w.new(), "behavior": definition["behavior"], **request_id}

    return fields


def an_award(w):
    return {"award_id": w.award(nothing={})}


def make_up(reward, *, budgeted=False):
    def fields(w):
        missed = w.missed_day(rewards=[reward(w)], campaign=w.budget() if budgeted else "")
        return {"request_id": w.new("id"), **missed}

    return fields


def reversal_of_a_win(w):
    fields = reversal(an_award)(w)
    w.deployment.wait(lambda: w.must("award.ListWins", user_id=fields["user_id"]).wins)
    return fields


def reversal(reward):
    def fields(w):
        w.must("rebate.ReportBehavior", **(report := behavior(reward)(w)))
        user, reported = report["user_id"], report["request_id"]
        return {"request_id": w.new("id"), "user_id": user, "report_request_id": reported}

    return fields


def reversal_that_fell_short(w):
    fields = reversal(points)(w)
    w.must("credit.Spend", request_id=w.new("id"), user_id=fields["user_id"], amount=5)
    w.must("rebate.ReverseBehavior", **fields)
    return fields


BOTH_UNITS = "points", "CNY"


def exchange_in_two_units(w):
    [sku] = w.must("activity.PutActivity", activity=definitions.activity(w)).activity.skus
    return {"request_id": w.new("id"), "user_id": w.rich(units=BOTH_UNITS), "sku_id": sku.id}


def entry_in_two_units(w):
    ids = {"request_id": w.new("id"), "user_id": w.rich(units=BOTH_UNITS)}
    return ids | {"lottery_id": w.lottery(units=BOTH_UNITS)}


def voucher(w):
    """An item whose award is a code."""
    award = w.award(code={})
    w.must("award.AddCodes", award_id=award, codes=["A"])
    return partial(w.item, award)


def sharing_item(w, campaign=""):
    fields = {"id": w.new("item"), "campaign": campaign, "award_id": w.points, "stock_id": w.stock()}
    return fields | {"prices": [{"amount": 1}]}


def shared(w, campaign=""):
    return w.must("activity.PutItem", item=sharing_item(w, campaign)).item.id


def purchase(make):
    return lambda w: {"request_id": w.new("id"), "user_id": w.rich(units=BOTH_UNITS), "item_id": make(w)}


def send_in(w, unit):
    return {
        "request_id": w.new("id"),
        "sender_id": w.rich(units=[unit]),
        "unit": unit,
        "total": 4,
        "count": 2,
    }


# A request that names a unit which the service has not met.
NAMING_A_UNIT = {
    "activity.PutActivity": lambda w, unit: {
        "activity": definitions.activity(w)
        | {"skus": [{"id": w.new("sku"), "draws": 1, "price": 1, "unit": unit}]}
    },
    "activity.PutItem": lambda w, unit: {
        "item": definitions.item(w) | {"prices": [{"unit": unit, "amount": 1}]}
    },
    "activity.PutLottery": lambda w, unit: {
        "lottery": definitions.lottery(w) | {"prices": [{"unit": unit, "amount": 1}]}
    },
    "award.PutAward": lambda w, unit: {"award": {"id": w.new("award"), "credit": {"unit": unit, "min": 1}}},
    "award.CompensateWin": lambda w, unit: CASES["award.CompensateWin"].fields(w) | {"unit": unit},
    "query.RankUsers": lambda w, unit: CASES["query.RankUsers"].fields(w) | {"unit": unit},
    "rebate.PutRebate": lambda w, unit: {"rebate": rebate(w, credit={"unit": unit, "amount": 5})},
    "redpacket.Send": send_in,
    "redpacket.PutRain": lambda w, unit: {
        "rain": definitions.rain(w) | {"funder_id": w.rich(units=[unit]), "unit": unit}
    },
}
ROWS = {
    **{
        (rpc, "credit.GetUnit"): Row(lambda w, fields=fields: fields(w, w.unit()), may_be_missing=True)
        for rpc, fields in NAMING_A_UNIT.items()
    },
    ("activity.Draw", "strategy.GetCurrentVersion"): Row(may_be_missing=True),
    ("activity.Draw", "strategy.GetVersionWithSeed"): Row(draw_under_new_version, may_be_missing=True),
    ("activity.Draw", "strategy.BatchRoll"): Row(draw_under_budget),
    ("activity.BatchDraw", "strategy.GetCurrentVersion"): Row(may_be_missing=True),
    ("activity.BatchDraw", "strategy.GetVersionWithSeed"): Row(
        lambda w: {"requests": [draw_under_new_version(w)]}, may_be_missing=True
    ),
    ("activity.BatchDraw", "strategy.BatchRoll"): Row(lambda w: {"requests": [draw_under_budget(w)]}),
    ("activity.Exchange", "credit.Spend"): Row(),
    ("activity.Exchange", "strategy.GetOdds"): Row(may_be_missing=True),
    ("activity.ListSkus", "strategy.GetOdds"): Row(may_be_missing=True, succeeds=True),
    ("activity.GetSku", "strategy.GetOdds"): Row(may_be_missing=True, succeeds=True),
    ("activity.ListPrizes", "strategy.GetOdds"): Row(may_be_missing=True),
    ("activity.PutActivity", "strategy.GetCurrentVersion"): Row(may_be_missing=True),
    ("activity.DrainVersion", "strategy.GetCurrentVersion"): Row(may_be_missing=True),
    ("activity.EndCampaign", "redpacket.CloseRains"): Row(),
    ("activity.EndCampaign", "rebate.CloseRebates"): Row(),
    ("activity.EndCampaign", "credit.Refund"): Row(
        lambda w: {"campaign": w.campaign(w.exchange), "refund_draws": True}, only_once=True
    ),
    ("activity.RefundExchange", "credit.Refund"): Row(),
    ("activity.Exchange", "credit.ListBalances"): Row(exchange_in_two_units, may_be_missing=True),
    ("activity.PutItem", "award.GetAward"): Row(may_be_missing=True),
    ("activity.ListItems", "credit.ListBalances"): Row(may_be_missing=True),
    ("activity.ListItems", "award.CountFreeCodes"): Row(
        lambda w: {"campaign": w.campaign(voucher(w))}, may_be_missing=True
    ),
    ("activity.Redeem", "award.CountFreeCodes"): Row(purchase(lambda w: voucher(w)()), may_be_missing=True),
    ("activity.Redeem", "award.ReserveCodes"): Row(purchase(lambda w: voucher(w)())),
    ("activity.Redeem", "credit.ListBalances"): Row(
        purchase(lambda w: w.item(units=BOTH_UNITS)), may_be_missing=True
    ),
    ("activity.PutItem", "strategy.GetStock"): Row(lambda w: {"item": sharing_item(w)}, may_be_missing=True),
    ("activity.ListItems", "strategy.GetStock"): Row(
        lambda w: {"campaign": w.campaign(partial(shared, w))}, may_be_missing=True, succeeds=True
    ),
    ("activity.Redeem", "strategy.GetStock"): Row(purchase(shared), may_be_missing=True),
    ("activity.Redeem", "strategy.ReserveStock"): Row(purchase(shared)),
    ("activity.ReturnItem", "strategy.ReserveStock"): Row(
        lambda w: w.redemption(user_id=w.rich(), item_id=shared(w))[0] | {"reason": "a change of mind"},
        through="award.CancelRedemption",
    ),
    ("activity.Redeem", "credit.Spend"): Row(),
    ("activity.PutLottery", "award.GetAward"): Row(may_be_missing=True),
    ("activity.EnterLottery", "credit.ListBalances"): Row(entry_in_two_units, may_be_missing=True),
    ("activity.EnterLottery", "credit.Spend"): Row(),
    ("activity.CancelLottery", "credit.Refund"): Row(),
    ("activity.ReplaceWinner", "award.VoidWin"): Row(may_be_missing=True),
    ("activity.ReturnItem", "credit.Refund"): Row(through="award.CancelRedemption"),
    ("award.CancelRedemption", "activity.ListRedemptions"): Row(may_be_missing=True),
    ("award.CancelRedemption", "activity.ReturnItem"): Row(),
    ("award.CancelRedemption", "credit.Grant"): Row(),
    ("award.CancelRedemption", "credit.Reclaim"): Row(),
    ("award.VoidWin", "activity.ReturnItem"): Row(
        lambda w: w.redemption()[1] | {"request_id": w.new("id"), "restock": True, "reason": "a bot"}
    ),
    ("award.VoidWin", "credit.Grant"): Row(),
    ("award.VoidWin", "credit.Reclaim"): Row(),
    ("award.VoidWin", "strategy.ReturnStock"): Row(),
    ("credit.FreezeUsers", "admin.ApplyFreezes"): Row(),
    ("credit.UnfreezeUsers", "admin.ApplyFreezes"): Row(),
    ("credit.ListHistory", "admin.DescribeSources"): Row(succeeds=True),
    ("query.ListUserPackets", "redpacket.FindFundedRains"): Row(
        lambda w: {"user_id": w.new(), "include_rains": True}, may_be_missing=True
    ),
    ("credit.EraseUser", "admin.EraseUserData"): Row(),
    ("credit.PutBudget", "strategy.AdjustBudget"): Row(),
    ("credit.PutBudget", "rebate.AdjustBudget"): Row(),
    ("credit.GetBudget", "strategy.AdjustBudget"): Row(),
    ("credit.GetBudget", "rebate.AdjustBudget"): Row(),
    ("credit.RefillBudget", "strategy.AdjustBudget"): Row(),
    ("credit.RefillBudget", "rebate.AdjustBudget"): Row(
        lambda w: {"campaign": w.budget(), "unit": "points", "holder": "rebate/0", "amount": 1}
    ),
    ("rebate.PutRebate", "activity.GetSku"): Row(
        lambda w: {"rebate": rebate(w, **draws(w))}, may_be_missing=True
    ),
    ("rebate.PutRebate", "award.GetAward"): Row(
        lambda w: {"rebate": rebate(w, **an_award(w))}, may_be_missing=True
    ),
    ("rebate.MakeUpCheckIn", "credit.Spend"): Row(),
    ("rebate.MakeUpCheckIn", "credit.RefillBudget"): Row(make_up(points, budgeted=True)),
    ("rebate.MakeUpCheckIn", "credit.Grant"): Row(succeeds=True),
    ("rebate.MakeUpCheckIn", "activity.GrantDraws"): Row(make_up(draws), may_be_missing=True, succeeds=True),
    ("rebate.ReverseBehavior", "award.VoidWin"): Row(reversal_of_a_win, succeeds=True),
    ("rebate.CheckIn", "credit.RefillBudget"): Row(behavior(points, keyed=False, budgeted=True)),
    ("rebate.CheckIn", "credit.Grant"): Row(behavior(points, keyed=False), succeeds=True),
    ("rebate.CheckIn", "activity.GrantDraws"): Row(
        behavior(draws, keyed=False), may_be_missing=True, succeeds=True
    ),
    ("rebate.ReportBehavior", "credit.RefillBudget"): Row(behavior(points, budgeted=True)),
    ("rebate.ReportBehavior", "credit.Grant"): Row(behavior(points), succeeds=True),
    ("rebate.ReportBehavior", "activity.GrantDraws"): Row(
        behavior(draws), may_be_missing=True, succeeds=True
    ),
    ("rebate.ReverseBehavior", "credit.Reclaim"): Row(reversal(points), succeeds=True),
    ("rebate.ReverseBehavior", "activity.RevokeDraws"): Row(reversal(draws), succeeds=True),
    ("rebate.ReverseBehavior", "credit.ListEntries"): Row(reversal_that_fell_short, may_be_missing=True),
    ("rebate.ListRebateOrders", "credit.ListEntries"): Row(
        lambda w: {"user_id": reversal_that_fell_short(w)["user_id"]}, may_be_missing=True
    ),
    ("redpacket.Send", "credit.Spend"): Row(),
    ("redpacket.PutRain", "credit.Spend"): Row(),
    ("strategy.PutStrategy", "award.GetAward"): Row(may_be_missing=True),
    ("strategy.GetOdds", "activity.CountDraws"): Row(
        lambda w: {"strategy_id": w.odds, "observe": True}, may_be_missing=True
    ),
    ("strategy.GetOdds", "activity.GetActivity"): Row(
        lambda w: {"strategy_id": w.odds, "activity_id": w.fair.id}, may_be_missing=True
    ),
    ("strategy.GetOdds", "activity.ListActivities"): Row(may_be_missing=True),
    ("strategy.GetOdds", "credit.GetBudget"): Row(
        lambda w: {"strategy_id": w.odds, "activity_id": w.activity(campaign=w.budget()).id},
        may_be_missing=True,
        succeeds=True,
    ),
    ("strategy.RevealSeed", "activity.DrainVersion"): Row(),
    ("strategy.BatchRoll", "credit.RefillBudget"): Row(draw_under_budget, through="activity.Draw"),
}
# The calls that the code seems able to make, and why each has no row.
LEFT_OUT = {
    ("activity.Exchange", "credit.Refund"): "it has a test of its own, as the exchange is refused",
    ("activity.Redeem", "credit.Refund"): "it has a test of its own, as the redemption is refused",
    ("activity.EnterLottery", "strategy.ReserveStock"): "only an item has shared stock",
    ("activity.CancelLottery", "strategy.ReserveStock"): "only an item has shared stock",
    ("activity.EnterLottery", "credit.Refund"): "it has a test of its own, as the entry is refused",
    ("activity.EnterLottery", "award.ReserveCodes"): "only an item has codes",
    ("activity.Exchange", "award.ReserveCodes"): "only an item has codes",
    ("activity.GrantDraws", "award.ReserveCodes"): "only an item has codes",
    **{
        (f"activity.{rpc}", "strategy.ReserveStock"): "only an item can share a stock"
        for rpc in ("Exchange", "GrantDraws", "RefundExchange", "EndCampaign")
    },
    ("award.CancelRedemption", "strategy.ReturnStock"): "a win that was bought took the shop's stock",
    **{
        (f"credit.{rpc}", "credit.GetUnit"): "the service reads its own units"
        for rpc in (
            *("Grant", "Spend", "Reclaim", "ClawBack", "GetBalance", "ListEntries"),
            *("PutBudget", "GetBudget", "ListHistory"),
        )
    },
    ("activity.GrantDraws", "credit.ListBalances"): "a grant has no price",
    ("activity.GrantDraws", "credit.Spend"): "a grant has no price",
    ("activity.GrantDraws", "credit.Refund"): "a grant has no price",
    ("activity.GrantDraws", "strategy.GetOdds"): "a grant is not a sale",
    **{
        (f"strategy.{rpc}", f"activity.{peer}"): "it writes nothing, and only a user's token causes the call"
        for rpc in ("GetVersion", "ListVersions")
        for peer in ("ListActivities", "GetDrawnVersions")
    },
    **{
        (rpc, "credit.GetBudgetUpdates"): "a holder that catches up goes on whatever the answer is"
        for rpc in (
            *("rebate.AdjustBudget", "rebate.CheckIn", "rebate.ReportBehavior", "strategy.AdjustBudget"),
            *("strategy.BatchRoll", "strategy.GetCurrentVersion", "strategy.GetOdds", "rebate.MakeUpCheckIn"),
        )
    },
    ("credit.GetBudgetUpdates", "rebate.AdjustBudget"): "it only reads the pool",
    ("credit.GetBudgetUpdates", "strategy.AdjustBudget"): "it only reads the pool",
    ("redpacket.Grab", "credit.Spend"): "only a rain that is paid for is found",
    ("redpacket.BatchGrab", "credit.Spend"): "only a rain that is paid for is found",
    ("redpacket.ClosePacket", "credit.Spend"): "only a rain that is paid for is found",
    (
        "redpacket.CloseRains",
        "credit.Spend",
    ): "it needs a rain that is not paid for, and has a test of its own",
    ("rebate.ReverseBehavior", "credit.Grant"): "it is the step that ReportBehavior left",
    ("rebate.ReverseBehavior", "activity.GrantDraws"): "it is the step that ReportBehavior left",
    (
        "award.RetryDelivery",
        "strategy.GetVersionAward",
    ): "it needs a large webhook, and has a test of its own",
    ("query.WatchWins", "activity.GetActivity"): "it writes nothing, and has a test of its own",
}


@pytest.fixture(scope="module")
def world(suite):
    with closing(Deployment(suite.target, wait=suite.work_until)) as deployment:
        yield World(deployment)


def test_every_call_between_services_is_in_the_table():
    calls = {
        (f"{service.name}.{method.name}", peer)
        for service in services.load()
        for method in service.api.methods
        for peer in rpcs_called_by(_function_for(service.rpc, method))
    }
    assert sorted(calls ^ (ROWS.keys() | LEFT_OUT.keys())) == []


@pytest.mark.parametrize(("rpc", "peer"), ROWS)
def test_a_peers_complaint_is_an_unknown_outcome_and_a_retry_succeeds(suite, world, rpc, peer):
    """All but the first call are retries of a request that may have written."""
    row = ROWS[rpc, peer]
    rpc = row.through or rpc
    request = None
    for error in COMPLAINTS + [NOT_FOUND] * (not row.may_be_missing):
        if request is None or row.only_once:
            request = request_of(METHODS[rpc], **(row.fields or CASES[rpc].fields)(world))
        with suite.faults.refusing(METHODS[peer].name, error) as fault:
            answer = world.deployment.ask(rpc, request)
        assert fault.hits, error.reason
        assert answer.reasons == (set() if row.succeeds else {"UNAVAILABLE"}), error.reason
    assert world.deployment.ask(rpc, request).failures == []


@pytest.mark.parametrize("thing", ["sku", "item", "ticket"])
def test_a_refused_order_gives_its_own_reason_while_its_refund_is_turned_away(suite, thing):
    buy = {
        "sku": lambda: Fair(suite, price=5).exchange,
        "item": lambda: Stall(suite).redeem,
        "ticket": lambda: Tombola(suite, **PRICE).enter,
    }[thing]()
    request = {"user": suite.new(), "request_id": "order"}
    for error in [*COMPLAINTS, NOT_FOUND]:
        with suite.faults.refusing("Refund", error) as fault, pytest.raises(errors.InsufficientCredit):
            buy(**request)
        assert fault.hits


def test_a_rain_whose_payment_is_turned_away_is_closed_once_it_is_paid_for(suite, world):
    rain = definitions.rain(world)
    closing_it = request_of(METHODS["redpacket.CloseRains"], campaign=rain["campaign"])
    with suite.faults.refusing("Spend", NOT_FOUND), pytest.raises(errors.Unavailable):
        suite.client.redpacket.put_rain(rain=rain)
    for error in [*COMPLAINTS, NOT_FOUND]:
        with suite.faults.refusing("Spend", error) as fault:
            assert world.deployment.ask("redpacket.CloseRains", closing_it).reasons == {"UNAVAILABLE"}
        assert fault.hits, error.reason
    assert world.deployment.ask("redpacket.CloseRains", closing_it).response.closed_ids == [rain["id"]]
    suite.wait_for_events()
    assert suite.balance(rain["funder_id"]) == 1000


def test_an_exchange_that_an_older_release_cancelled_for_a_peers_complaint_says_that_it_is_cancelled(suite):
    fair, user = Fair(suite, price=5), suite.new()
    with pytest.raises(errors.InsufficientCredit):
        fair.exchange(user, request_id="order")
    [order] = suite.rows(sku_orders, user_id=user)
    complaint = to_error_message(errors.Unauthenticated(why="it has expired")).SerializeToString()
    with suite.corrupted(sku_orders, order, answer=complaint), pytest.raises(errors.RequestCancelled):
        fair.exchange(user, request_id="order")


def test_a_viewer_is_not_blamed_for_the_query_services_token(suite):
    fair = Fair(suite)
    with (
        suite.faults.refusing("GetActivity", errors.Unauthenticated(why="it has expired")),
        pytest.raises(errors.Unavailable),
    ):
        next(suite.client.query.watch_wins(activity_id=fair.id))


def test_a_draw_that_took_its_quota_is_not_shed_as_unwritten_when_it_is_retried(tmp_path):
    settings = Settings(data=tmp_path, lane_room=1, **TEST_SETTINGS)
    with Suite(settings, names=["activity", "award", "credit", "strategy"]) as suite:
        fair = Fair(suite)
        fair.only_limited()
        user, newcomer = fair.player(), fair.player()
        with ThreadPoolExecutor(1) as thread, suite.faults.holding("BatchRoll") as fault:
            first = thread.submit(fair.draw, user, request_id="draw")
            fault.wait_until_hit()
            with pytest.raises(errors.Unavailable):
                fair.draw(user, request_id="draw")
            with pytest.raises(errors.Overloaded):
                fair.draw(newcomer)
        assert fair.draw(user, request_id="draw").results == first.result().results
