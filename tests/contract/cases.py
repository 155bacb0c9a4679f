"""One valid request for each RPC. `w` is a World."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.contract import definitions
from tests.contract.shapes import pages, takes_request_id
from tests.contract.world import ADDRESS, REASON


class Case(NamedTuple):
    fields: Callable
    other: Callable | None = None  # with a request id: fields that make it another request
    items: int | None = None  # of a list: how many it must come to hold, at least
    gives: str = ""  # the reason that it must get, if it can't succeed on every deployment
    because: str = ""  # why it can't succeed, or can't have two items


def gaps(methods, cases):
    """What the table lacks, in words."""
    found = [f"{rpc} is no RPC" for rpc in cases.keys() - methods.keys()]
    for rpc, method in methods.items():
        if not (case := cases.get(rpc)):
            found.append(f"{rpc} has no case")
        elif takes_request_id(method) and not case.other:
            found.append(f"{rpc} needs `other`")
        elif pages(method) and case.items is None:
            found.append(f"{rpc} needs `items`")
        elif (case.gives or case.items in (0, 1)) and not case.because:
            found.append(f"{rpc} needs `because`")
    return found


def _keyed(w, **fields):
    return {"request_id": w.new("id"), **fields}


def _explained(w, **fields):
    return _keyed(w, reason=REASON, **fields)


def _changing(**fields):
    return lambda w: fields


def _draw(w):
    return _keyed(w, user_id=w.player(), activity_id=w.fair.id)


def _order(w):
    return _keyed(w, user_id=w.rich(), sku_id=w.fair.skus[0].id)


def _purchase(w):
    return _keyed(w, user_id=w.rich(), item_id=w.item())


def _future_win(w):
    """Its pool is empty. A code that was set aside with no redemption would fail the audit."""
    return {"award_id": w.award(code={}), "draw_ids": [w.new("draw")]}


def _other_sku(w):
    return {"sku_id": w.fair.skus[1].id}


def _transfer(w, user):
    return _keyed(w, user_id=user, amount=1, source={"kind": w.new("kind"), "id": w.new("order")})


def _grab(w):
    return {"packet_id": w.packet(), "user_id": w.new()}


def _pooled_code(w):
    fields = {"award_id": w.award(code={}), "codes": [w.new("code")]}
    w.must("award.AddCodes", **fields)
    return fields


def _winner(w):
    return {"user_id": w.three_wins[0]["user_id"]}


def _strategy(w):
    return {"strategy_id": w.odds}


def _activity(w):
    return {"activity_id": w.fair.id}


def _retired(w):
    return {"strategy_id": w.strategy(versions=2), "version": 1}


def _blacklisted(w):
    user = w.new()
    for _ in range(3):
        w.must("strategy.UpdateBlacklist", strategy_id=w.strategy(), add_user_ids=[user])
    return {"user_id": user}


def _roll(w):
    run = {"activity_id": w.new("activity"), "user_id": w.new(), "draw_ids": [w.new("draw")]}
    return run | {"strategy_id": w.odds, "version": 1, "first_draw_number": 1}


def _terms(w):
    """Of a campaign that pays nobody, so nothing is spent from an allowance that no budget handed out."""
    return {"terms": {"campaign": w.new("campaign"), "unit": "points", "revision": 1}}


def _ending(w):
    campaign = w.campaign(w.exchange, w.item, w.rain, w.rebate)
    return {"campaign": campaign, "refund_draws": True, "reason": REASON}


def _closing(w, make):
    return {"campaign": w.campaign(make), "operator": {"actor": w.new("operator"), "reason": REASON}}


def _known_freeze(w):
    """The service has heard it already. A freeze that credit had not stored would fail the audit."""
    return {"service": "award", "states": [{"user_id": user, "changes": 1} for user in w.frozen()]}


def _all_frozen(w):
    """Only the whole list has more than one page."""
    w.frozen(3)
    return {}


def _three(make):
    """The case of a list of a campaign's definitions."""
    return Case(lambda w: {"campaign": w.campaign(make(w), each=3)}, items=3)


_NO_LETTERS = "no call can make a dead letter, and those that are there are not ours to touch"


def _letter(**fields):
    return Case(
        lambda w: {"service": "credit", "dead_letter_id": w.new("event"), **fields},
        gives="NOT_FOUND",
        because=_NO_LETTERS,
    )


CASES = {
    "activity.Draw": Case(_draw, _changing(count=2)),
    "activity.BatchDraw": Case(lambda w: {"requests": [_draw(w)]}, _changing(count=2)),
    "activity.GrantDraws": Case(_order, _other_sku),
    "activity.Exchange": Case(_order, _other_sku),
    "activity.GetQuota": Case(lambda w: _activity(w) | {"user_id": w.player()}),
    "activity.ListPrizes": Case(_activity, items=3),
    "activity.GetDraw": Case(lambda w: {"draw_id": w.three_wins[0]["draw_id"]}),
    "activity.ListDraws": Case(_winner, items=3),
    "activity.ListSkus": Case(_activity, items=3),
    "activity.GetSku": Case(_other_sku),
    "activity.PutActivity": Case(lambda w: {"activity": definitions.activity(w)}),
    "activity.GetActivity": Case(_activity),
    "activity.ListActivities": _three(lambda w: w.activity),
    "activity.PauseActivity": Case(lambda w: {"activity_id": w.activity().id}),
    "activity.ResumeActivity": Case(lambda w: {"activity_id": w.activity().id}),
    "activity.EndCampaign": Case(_ending),
    "activity.RefundExchange": Case(lambda w: w.exchange() | {"reason": REASON}),
    "activity.CountDraws": Case(lambda w: _strategy(w) | {"version": 1}),
    "activity.ListQuotas": Case(lambda w: {"user_id": w.player(w.fair, w.activity(), w.activity())}, items=3),
    "activity.ListSkuOrders": Case(lambda w: {"user_id": w.player(*[w.fair] * 3)}, items=3),
    "activity.DrainVersion": Case(_retired),
    "activity.GetDrawnVersions": Case(lambda w: _strategy(w) | {"user_id": w.new()}),
    "activity.RevokeDraws": Case(lambda w: w.used_grant()),
    "activity.PutItem": Case(lambda w: {"item": definitions.item(w)}),
    "activity.GetItem": Case(lambda w: {"item_id": w.item()}),
    "activity.ListItems": Case(
        lambda w: {"campaign": w.campaign(w.item, each=3), "user_id": w.rich()}, items=3
    ),
    "activity.Redeem": Case(_purchase, _changing(quantity=2)),
    "activity.ListRedemptions": Case(lambda w: {"user_id": w.buyer(redemptions=3)}, items=3),
    "activity.ReturnItem": Case(lambda w: w.returned_item()),
    "activity.PutLottery": Case(lambda w: {"lottery": definitions.lottery(w)}),
    "activity.GetLottery": Case(lambda w: w.lottery_winner()),
    "activity.ListLotteries": Case(lambda w: {"campaign": w.campaign(w.lottery, each=3)}, items=3),
    "activity.EnterLottery": Case(
        lambda w: _keyed(w, user_id=w.rich(), lottery_id=w.lottery()), _changing(tickets=2)
    ),
    "activity.ImportEntrants": Case(
        lambda w: {"lottery_id": w.lottery(), "entrants": [{"user_id": w.new(), "tickets": 2}]}
    ),
    "activity.CloseLottery": Case(lambda w: {"lottery_id": w.lottery(entrants=1)}),
    "activity.DrawLottery": Case(lambda w: {"lottery_id": w.lottery(entrants=1), "tier_ids": [w.points]}),
    "activity.ReplaceWinner": Case(lambda w: w.lottery_winner() | {"reason": REASON}),
    "activity.CancelLottery": Case(lambda w: {"lottery_id": w.lottery(entrants=1), "reason": REASON}),
    "activity.ListLotteryEntrants": Case(lambda w: {"lottery_id": w.lottery(entrants=3)}, items=3),
    "activity.ListLotteryWinners": Case(lambda w: {"lottery_id": w.drawn_lottery(3, 3)}, items=3),
    "activity.ListLotteryEntries": Case(
        lambda w: {"user_id": w.entrant(w.lottery(), w.lottery(), w.lottery())}, items=3
    ),
    "admin.GetCaller": Case(lambda w: {}),
    "admin.SumRecords": Case(lambda w: {"service": "credit", "campaign": w.new("campaign")}),
    "admin.FindRequest": Case(lambda w: _keyed(w, service="credit", user_id=w.new())),
    "admin.ListLogEntries": Case(
        lambda w: {"service": "activity", "campaign": w.campaign(w.activity, each=3)}, items=3
    ),
    "admin.ListToggles": Case(lambda w: {}, items=3),
    "admin.GetToggle": Case(lambda w: {"key": w.toggle()}),
    "admin.SetToggle": Case(lambda w: {"key": w.toggle(), "value": "on"}),
    "admin.UnsetToggle": Case(lambda w: {"key": w.toggle()}),
    "admin.ListDeadLetters": Case(lambda w: {"service": "credit"}, items=0, because=_NO_LETTERS),
    "admin.GetDeadLetter": _letter(),
    "admin.ReplayDeadLetter": _letter(reason=REASON),
    "admin.DiscardDeadLetter": _letter(reason=REASON),
    "admin.ApplyFreezes": Case(_known_freeze),
    "admin.EraseUserData": Case(
        lambda w: {"service": "query", "user_id": w.sender(packets=1), "erase_time": definitions.END}
    ),
    "admin.DescribeSources": Case(
        lambda w: {"service": "rebate", "user_id": w.new(), "sources": [{"kind": "rebate", "id": "order-0"}]}
    ),
    "award.PutAward": Case(lambda w: {"award": definitions.award(w)}),
    "award.GetAward": Case(lambda w: {"award_id": w.points}),
    "award.ListAwards": _three(lambda w: partial(w.award, nothing={})),
    "award.ListWins": Case(_winner, items=3),
    "award.GetWin": Case(lambda w: w.three_wins[0]),
    "award.ListDeliveries": Case(
        lambda w: {"state": "WIN_STATE_UNCLAIMED", "award_id": w.unclaimed_award(wins=3)}, items=3
    ),
    "award.AddCodes": Case(lambda w: {"award_id": w.award(code={}), "codes": [w.new("code")]}),
    "award.WithdrawCodes": Case(_pooled_code),
    "award.GetCodePool": Case(lambda w: {"award_id": w.award(code={})}),
    "award.ClaimWin": Case(
        lambda w: _keyed(w, address=ADDRESS, **w.unclaimed()), _changing(address={"city": "Elsewhere"})
    ),
    "award.ShipWin": Case(lambda w: _keyed(w, **w.claimed()), _changing(tracking="Another")),
    # An expired win stands for a failed webhook too, which needs a host that the deployment allows.
    "award.RetryDelivery": Case(lambda w: _keyed(w, **w.expired()), lambda w: {"draw_id": w.new("draw")}),
    "award.CompensateWin": Case(lambda w: _keyed(w, amount=1, **w.unclaimed()), _changing(amount=2)),
    "award.VoidWin": Case(
        lambda w: _explained(w, restock=True, **w.wins(w.points)[0]), _changing(reason="Another")
    ),
    "award.GrantAward": Case(
        lambda w: _explained(w, user_id=w.new(), award_id=w.points), _changing(amount=1)
    ),
    "award.CancelRedemption": Case(lambda w: w.redemption()[0] | {"reason": REASON}),
    "award.ReserveCodes": Case(_future_win),
    "award.CountFreeCodes": Case(lambda w: {"award_ids": [_pooled_code(w)["award_id"]]}),
    "credit.Grant": Case(lambda w: _transfer(w, w.new()), _changing(amount=2)),
    "credit.Spend": Case(lambda w: _transfer(w, w.rich()), _changing(amount=2)),
    "credit.Refund": Case(
        lambda w: _keyed(w, amount=1, **w.spend()), lambda w: {"spend_request_id": w.new("id")}
    ),
    "credit.ClawBack": Case(lambda w: _explained(w, user_id=w.rich(), amount=1), _changing(amount=2)),
    "credit.GetBalance": Case(lambda w: {"user_id": w.rich()}),
    "credit.ListBalances": Case(lambda w: {"user_id": w.rich(units=("points", "CNY"))}, items=2),
    "credit.ListHistory": Case(lambda w: {"user_id": w.sender(packets=3)}, items=3),
    "credit.ListEntries": Case(lambda w: {"user_id": w.rich(grants=3)}, items=3),
    "credit.PutUnit": Case(lambda w: {"unit": definitions.unit(w)}),
    "credit.GetUnit": Case(lambda w: {"unit_id": w.unit()}),
    "credit.ListUnits": _three(lambda w: w.unit),
    "credit.PutBudget": Case(lambda w: {"budget": {"campaign": w.new("campaign"), "total": 100}}),
    "credit.GetBudget": Case(lambda w: {"campaign": w.budget()}),
    "credit.ListBudgets": Case(lambda w: {"campaign": w.budget(units=("points", "CNY"))}, items=2),
    "credit.FreezeUsers": Case(lambda w: _explained(w, user_ids=[w.new()]), _changing(reason="Another")),
    "credit.UnfreezeUsers": Case(lambda w: _explained(w, user_ids=w.frozen()), _changing(reason="Another")),
    "credit.ListFrozenUsers": Case(_all_frozen, items=3),
    "credit.EraseUser": Case(
        lambda w: _explained(w, user_id=w.sender(packets=1)), _changing(reason="Another")
    ),
    "credit.GetBudgetUpdates": Case(lambda w: {"holder": "strategy"}),
    "credit.RefillBudget": Case(
        lambda w: {"campaign": w.budget(), "unit": "points", "holder": "strategy", "amount": 1}
    ),
    # From an empty account: credit that was taken with no reversal would fail the audit.
    "credit.Reclaim": Case(lambda w: _transfer(w, w.new()), _changing(amount=2)),
    "query.SearchRecords": Case(_winner, items=3),
    "query.ListUserPackets": Case(lambda w: {"user_id": w.sender(packets=3)}, items=3),
    "query.GetTotals": Case(lambda w: {"activity_id": w.played(), "interval": "INTERVAL_DAY"}),
    "query.RankUsers": Case(lambda w: {"activity_id": w.played(), "ranking": "RANKING_VALUE"}),
    "query.WatchWins": Case(_activity),
    "rebate.CheckIn": Case(lambda w: {"user_id": w.new(), "behavior": w.rebate("check_in").behavior}),
    "rebate.GetCheckIn": Case(lambda w: {"user_id": w.new()}),
    "rebate.MakeUpCheckIn": Case(lambda w: _keyed(w, **w.missed_day()), _changing(day="2020-01-01")),
    "rebate.GetCheckInCalendar": Case(lambda w: {"user_id": w.new(), "behavior": w.missed_day()["behavior"]}),
    "rebate.ListTasks": Case(lambda w: {"user_id": w.new(), "campaign": w.campaign(w.task, each=3)}, items=3),
    "rebate.ReportBehavior": Case(
        lambda w: _keyed(w, user_id=w.new(), behavior=w.rebate().behavior), _changing(amount=2)
    ),
    "rebate.ReverseBehavior": Case(lambda w: _keyed(w, amount=1, **w.reports()), _changing(amount=2)),
    "rebate.ListRebateOrders": Case(lambda w: {"user_id": w.reports(3)["user_id"]}, items=3),
    "rebate.PutRebate": Case(lambda w: {"rebate": definitions.rebate(w)}),
    "rebate.GetRebate": Case(lambda w: {"rebate_id": w.rebate().id}),
    "rebate.ListRebates": _three(lambda w: w.rebate),
    "rebate.CloseRebates": Case(lambda w: _closing(w, w.rebate)),
    "rebate.AdjustBudget": Case(_terms),
    "redpacket.Send": Case(lambda w: _keyed(w, sender_id=w.rich(), total=4, count=2), _changing(total=5)),
    "redpacket.Grab": Case(_grab),
    "redpacket.BatchGrab": Case(lambda w: {"requests": [_grab(w)]}),
    "redpacket.GetPacket": Case(lambda w: {"packet_id": w.packet()}),
    "redpacket.ListGrabs": Case(lambda w: {"packet_id": w.packet(grabs=3)}, items=3),
    "redpacket.BatchGetPackets": Case(lambda w: {"packet_ids": [w.packet()], "user_id": w.new()}),
    "redpacket.ClosePacket": Case(lambda w: {"packet_id": w.packet()}),
    "redpacket.PutRain": Case(lambda w: {"rain": definitions.rain(w)}),
    "redpacket.GetRain": Case(lambda w: {"rain_id": w.rain()}),
    "redpacket.ListRains": _three(lambda w: w.rain),
    "redpacket.FindFundedRains": Case(lambda w: {"funder_id": w.new(), "limit": 1}),
    "redpacket.CloseRains": Case(lambda w: _closing(w, w.rain)),
    "strategy.PutStrategy": Case(lambda w: {"strategy": definitions.strategy(w)}),
    "strategy.GetStrategy": Case(_strategy),
    "strategy.ListStrategies": _three(lambda w: w.strategy),
    "strategy.GetCurrentVersion": Case(_strategy),
    "strategy.GetOdds": Case(_strategy),
    "strategy.ListVersions": Case(lambda w: {"strategy_id": w.strategy(versions=3)}, items=3),
    "strategy.GetVersion": Case(lambda w: _strategy(w) | {"version": 1}),
    "strategy.GetVersionAward": Case(lambda w: _strategy(w) | {"version": 1, "award_id": w.points}),
    "strategy.GetVersionWithSeed": Case(lambda w: _strategy(w) | {"version": 1}),
    "strategy.RetireVersion": Case(lambda w: {"strategy_id": w.strategy(), "version": 1}),
    "strategy.RevealSeed": Case(_retired),
    "strategy.UpdateBlacklist": Case(lambda w: {"strategy_id": w.strategy(), "add_user_ids": [w.new()]}),
    "strategy.ListBlacklistEntries": Case(_blacklisted, items=3),
    "strategy.BatchRoll": Case(lambda w: {"requests": [_roll(w)]}),
    "strategy.PutStock": Case(lambda w: {"stock": definitions.stock(w)}),
    "strategy.GetStock": Case(lambda w: {"stock_id": w.stock()}),
    "strategy.ListStocks": _three(lambda w: w.stock),
    # A release: a unit that was held with no order would fail the audit.
    "strategy.ReserveStock": Case(
        lambda w: {"stock_id": w.stock(total=0), "reservation_id": w.new("order"), "release": True}
    ),
    "strategy.AdjustBudget": Case(_terms),
    # Of a draw that took no stock: a unit that came back with no voided win would fail the audit.
    "strategy.ReturnStock": Case(lambda w: {"draw_id": w.three_wins[0]["draw_id"]}),
}
