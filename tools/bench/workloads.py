"""Each sets itself up on a rig, and gives `size` operations by distinct users with distinct request ids."""

from bench.rig import Load
from windfall.api.activity.v1 import activity_pb2 as activity
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.credit.v1.credit_pb2 import GrantRequest
from windfall.api.rebate.v1 import rebate_pb2 as rebate
from windfall.api.redpacket.v1 import redpacket_pb2 as redpacket
from windfall.api.strategy.v1.strategy_pb2 import Strategy

PER_CALL, BATCH_CALLERS = 100, 8


def _won(reply):
    return reply.outcome == redpacket.OUTCOME_WON and not reply.replayed


def _packet(rig, shares):
    rig.client.credit.grant(user_id=(sender := rig.new()), amount=100 * shares)
    return rig.client.redpacket.send(sender_id=sender, total=100 * shares, count=shares).packet.id


def _hands(rig, packet_ids):
    return [redpacket.GrabRequest(packet_id=packet_id, user_id=rig.new()) for packet_id in packet_ids]


def grabs(rig, size, shares=100_000):
    return Load("redpacket.Grab", _hands(rig, [_packet(rig, shares)] * size), _won)


def late_grabs(rig, size):
    packet_id = _packet(rig, 100)
    rig.client.redpacket.batch_grab(requests=_hands(rig, [packet_id] * 100))
    return Load(
        "redpacket.Grab", _hands(rig, [packet_id] * size), lambda r: r.outcome == redpacket.OUTCOME_SOLD_OUT
    )


def small_packets(rig, size):
    rig.client.credit.grant(user_id=(sender := rig.new()), amount=100 * size)
    sent = [
        rig.client.redpacket.send(sender_id=sender, total=1000, count=10).packet.id for _ in range(size // 10)
    ]
    return Load("redpacket.Grab", _hands(rig, [packet_id for packet_id in sent for _ in range(10)]), _won)


def rain(rig, size, shares=200_000):
    rig.client.credit.grant(company_id="acme", amount=100 * shares)
    wanted = redpacket.Rain(id=rig.new("rain"), funder_company_id="acme", total=100 * shares, count=shares)
    rig.client.redpacket.put_rain(rain=wanted)
    return Load("redpacket.Grab", _hands(rig, [wanted.id] * size), _won)


def raffle(rig, prizes=10):
    """As in the demo's campaign, most draws win credit. One in ten lands on a limited prize."""
    id, terms = (
        rig.new("raffle"),
        {"lamp": {"physical": {}}, "thanks": {"nothing": {}}, "points": {"credit": {"min": 1, "max": 100}}},
    )
    for name, own in terms.items():
        rig.client.award.put_award(award=Award(id=name, title=name, **own))
    spread = prizes - 2
    odds = [
        {"award_id": "lamp", "weight": 10 * spread, "stock": 10**9},
        {"award_id": "thanks", "weight": 15 * spread},
    ]
    odds += [{"id": f"points-{n}", "award_id": "points", "weight": 75} for n in range(spread)]
    rig.client.strategy.put_strategy(strategy=Strategy(id=id, prizes=odds, fallback_award_id="thanks"))
    skus = [activity.Sku(id=id, draws=1, price=1, stock=10**9)]
    rig.client.activity.put_activity(
        activity=activity.Activity(id=id, strategy_id=id, free_per_day=1, skus=skus)
    )
    return id


def draws(rig, size, prizes=10):
    id = raffle(rig, prizes)
    requests = [
        activity.DrawRequest(request_id=rig.new("request"), user_id=rig.new(), activity_id=id)
        for _ in range(size)
    ]
    return Load("activity.Draw", requests, lambda reply: len(reply.results) * (not reply.replayed))


def in_batches(load):
    service, name = load.rpc.split(".")
    batch = {"Grab": redpacket.BatchGrabRequest, "Draw": activity.BatchDrawRequest}[name]
    calls = [batch(requests=load.requests[n : n + PER_CALL]) for n in range(0, len(load.requests), PER_CALL)]

    def count(reply):
        done = [load.count(each.response) for each in reply.results]
        return all(done) * sum(done)

    return Load(f"{service}.Batch{name}", calls, count, BATCH_CALLERS)


def check_ins(rig, size):
    rule = rebate.Rebate(id="daily", behavior="check_in", rewards=[{"credit": {"amount": 10}}])
    rig.client.rebate.put_rebate(rebate=rule)
    return Load(
        "rebate.CheckIn",
        [rebate.CheckInRequest(user_id=rig.new()) for _ in range(size)],
        lambda r: len(r.rewards),
    )


def exchanges(rig, size):
    sku_id, users = raffle(rig), [rig.new() for _ in range(size)]
    rig.run(
        Load(
            "credit.Grant",
            [GrantRequest(request_id="k", user_id=user, amount=1) for user in users],
            lambda r: r.balance,
        )
    )
    requests = [
        activity.ExchangeRequest(request_id=rig.new("request"), user_id=user, sku_id=sku_id) for user in users
    ]
    return Load("activity.Exchange", requests, lambda reply: reply.price)
