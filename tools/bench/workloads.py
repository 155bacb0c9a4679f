"""The loads. Each sets up what it needs, and has `size` operations with distinct users and request ids."""

from collections.abc import Iterable
from typing import Any

from grpc import StatusCode

from bench.testbed import Load, Testbed
from windfall.api.activity.v1 import activity_pb2 as activity
from windfall.api.award.v1.award_pb2 import Award, CreditTerms, NothingTerms, PhysicalTerms
from windfall.api.credit.v1.credit_pb2 import Budget, GrantRequest, Price, SpendRequest
from windfall.api.rebate.v1 import rebate_pb2 as rebate
from windfall.api.redpacket.v1 import redpacket_pb2 as redpacket
from windfall.api.strategy.v1.strategy_pb2 import Prize, Strategy
from windfall.errors import ItemSoldOut

PER_CALL, BATCH_CALLERS = 100, 8


def _is_new_win(reply: redpacket.GrabResponse) -> bool:
    return reply.outcome == redpacket.OUTCOME_WON and not reply.replayed


def _send_packet(testbed: Testbed, shares: int) -> str:
    testbed.client.credit.grant(user_id=(sender := testbed.new_id()), amount=100 * shares)
    return testbed.client.redpacket.send(sender_id=sender, total=100 * shares, count=shares).packet.id


def _grab_requests(testbed: Testbed, packet_ids: Iterable[str]) -> list[redpacket.GrabRequest]:
    return [redpacket.GrabRequest(packet_id=packet_id, user_id=testbed.new_id()) for packet_id in packet_ids]


def grabs(testbed: Testbed, size: int, shares: int = 100_000) -> Load:
    return Load(
        "redpacket.Grab", _grab_requests(testbed, [_send_packet(testbed, shares)] * size), _is_new_win
    )


def late_grabs(testbed: Testbed, size: int) -> Load:
    packet_id = _send_packet(testbed, 100)
    testbed.client.redpacket.batch_grab(requests=_grab_requests(testbed, [packet_id] * 100))
    return Load(
        "redpacket.Grab",
        _grab_requests(testbed, [packet_id] * size),
        lambda r: r.outcome == redpacket.OUTCOME_SOLD_OUT,
    )


def small_packets(testbed: Testbed, size: int, losers_per_winner: int = 0) -> Load:
    """The packets of ten shares run out one after another."""
    grabs_each = 10 * (1 + losers_per_winner)
    testbed.client.credit.grant(user_id=(sender := testbed.new_id()), amount=100 * size)
    sent = [
        testbed.client.redpacket.send(sender_id=sender, total=1000, count=10).packet.id
        for _ in range(size // grabs_each)
    ]
    return Load(
        "redpacket.Grab",
        _grab_requests(testbed, [packet_id for packet_id in sent for _ in range(grabs_each)]),
        lambda r: _is_new_win(r) or (losers_per_winner > 0 and r.outcome == redpacket.OUTCOME_SOLD_OUT),
    )


def rain(testbed: Testbed, size: int, shares: int = 200_000) -> Load:
    testbed.client.credit.grant(company_id="acme", amount=100 * shares)
    definition = redpacket.Rain(
        id=testbed.new_id("rain"), funder_company_id="acme", total=100 * shares, count=shares
    )
    testbed.client.redpacket.put_rain(rain=definition)
    return Load("redpacket.Grab", _grab_requests(testbed, [definition.id] * size), _is_new_win)


def create_raffle(testbed: Testbed, prizes: int = 10, free_per_day: int = 1, campaign: str = "") -> str:
    """As in the demo's campaign, most draws win credit. One in ten lands on a limited prize."""
    id = testbed.new_id("raffle")
    for award in (
        Award(id="lamp", title="lamp", physical=PhysicalTerms()),
        Award(id="thanks", title="thanks", nothing=NothingTerms()),
        Award(id="points", title="points", credit=CreditTerms(min=1, max=100)),
    ):
        testbed.client.award.put_award(award=award)
    credit_prizes = prizes - 2
    odds = [
        Prize(award_id="lamp", weight=10 * credit_prizes, stock=10**9),
        Prize(award_id="thanks", weight=15 * credit_prizes),
    ]
    odds += [Prize(id=f"points-{n}", award_id="points", weight=75) for n in range(credit_prizes)]
    testbed.client.strategy.put_strategy(strategy=Strategy(id=id, prizes=odds, fallback_award_id="thanks"))
    skus = [activity.Sku(id=id, draws=1, price=1, stock=10**9)]
    testbed.client.activity.put_activity(
        activity=activity.Activity(
            id=id, campaign=campaign, strategy_id=id, free_per_day=free_per_day, skus=skus
        )
    )
    return id


def draws(testbed: Testbed, size: int, prizes: int = 10) -> Load:
    return _draws_by(testbed, create_raffle(testbed, prizes), (testbed.new_id() for _ in range(size)))


def budgeted_draws(testbed: Testbed, size: int, campaign: str) -> Load:
    """The budget never runs out."""
    testbed.client.credit.put_budget(budget=Budget(campaign=campaign, total=10**9))
    return _draws_by(
        testbed, create_raffle(testbed, campaign=campaign), (testbed.new_id() for _ in range(size))
    )


def one_user_batches(testbed: Testbed, calls: int) -> Load:
    """One call at a time, each with all the requests of one new user."""
    users = [user for _ in range(calls) for user in [testbed.new_id()] * PER_CALL]
    load = _draws_by(testbed, create_raffle(testbed, free_per_day=PER_CALL), users)
    return in_batches(load)._replace(callers=1)


def _draws_by(testbed: Testbed, activity_id: str, users: Iterable[str]) -> Load:
    requests = [
        activity.DrawRequest(request_id=testbed.new_id("request"), user_id=user, activity_id=activity_id)
        for user in users
    ]
    return Load("activity.Draw", requests, lambda reply: len(reply.results) * (not reply.replayed))


def in_batches(load: Load) -> Load:
    service, name = load.rpc.split(".")
    batch = {"Grab": redpacket.BatchGrabRequest, "Draw": activity.BatchDrawRequest}[name]
    calls = [batch(requests=load.requests[n : n + PER_CALL]) for n in range(0, len(load.requests), PER_CALL)]

    def count(reply: Any) -> int:
        done = [load.count_operations(each.response) for each in reply.results]
        return all(done) * sum(done)

    return Load(f"{service}.Batch{name}", calls, count, BATCH_CALLERS)


def check_ins(testbed: Testbed, size: int) -> Load:
    rule = rebate.Rebate(
        id="daily", behavior="check_in", rewards=[rebate.RewardTerms(credit=rebate.CreditReward(amount=10))]
    )
    testbed.client.rebate.put_rebate(rebate=rule)
    return Load(
        "rebate.CheckIn",
        [rebate.CheckInRequest(user_id=testbed.new_id()) for _ in range(size)],
        lambda r: len(r.rewards),
    )


def grants(testbed: Testbed, size: int) -> Load:
    requests = [GrantRequest(request_id="k", user_id=testbed.new_id(), amount=1) for _ in range(size)]
    return Load("credit.Grant", requests, lambda reply: reply.balance)


def _users_with_a_point(testbed: Testbed, size: int) -> list[str]:
    testbed.run(load := grants(testbed, size))
    return [request.user_id for request in load.requests]


def spends(testbed: Testbed, size: int) -> Load:
    users = _users_with_a_point(testbed, size)
    requests = [SpendRequest(request_id="k", user_id=user, amount=1) for user in users]
    return Load("credit.Spend", requests, lambda reply: not reply.replayed)


def exchanges(testbed: Testbed, size: int) -> Load:
    sku_id = create_raffle(testbed)
    requests = [
        activity.ExchangeRequest(request_id=testbed.new_id("request"), user_id=user, sku_id=sku_id)
        for user in _users_with_a_point(testbed, size)
    ]
    return Load("activity.Exchange", requests, lambda reply: reply.price)


def _put_item(testbed: Testbed, stock: int) -> str:
    testbed.client.award.put_award(award=Award(id="mug", title="mug", physical=PhysicalTerms()))
    item = activity.Item(id=testbed.new_id("item"), award_id="mug", prices=[Price(amount=1)], stock=stock)
    return testbed.client.activity.put_item(item=item).item.id


def _redemptions_by(testbed: Testbed, item_id: str, users: Iterable[str]) -> Load:
    requests = [
        activity.RedeemRequest(request_id=testbed.new_id("request"), user_id=user, item_id=item_id)
        for user in users
    ]
    return Load("activity.Redeem", requests, lambda reply: len(reply.draw_ids) * (not reply.replayed))


def redemptions(testbed: Testbed, size: int) -> Load:
    """The item has the price and the stock of the SKU in `exchanges`."""
    return _redemptions_by(testbed, _put_item(testbed, 10**9), _users_with_a_point(testbed, size))


def late_redemptions(testbed: Testbed, size: int) -> Load:
    """The generator sees only a refusal's status, so the reason of one is checked here."""
    item_id, (first, late) = _put_item(testbed, 1), _users_with_a_point(testbed, 2)
    testbed.client.activity.redeem(user_id=first, item_id=item_id)
    try:
        testbed.client.activity.redeem(user_id=late, item_id=item_id)
    except ItemSoldOut:
        load = _redemptions_by(testbed, item_id, (testbed.new_id() for _ in range(size)))
        return load._replace(count_operations=lambda _: 1, status=StatusCode.FAILED_PRECONDITION.value[0])
    raise AssertionError(f"{item_id} sold more than its stock")
