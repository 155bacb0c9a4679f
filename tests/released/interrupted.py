"""Release 0.1.0 runs this file, so it uses that release's names. It dies with all kinds of work unfinished.

It takes its settings from the environment, and prints as JSON the requests that it was given, and what its
own audit finds undone. tests/processes/test_unfinished_upgrade.py runs it.
"""

import asyncio
import itertools
import json
import logging
import math
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from windfall.runtime.books import Books

from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.events.v1.events_pb2 import Parcel
from windfall.award import call_webhooks
from windfall.award.tables import wins
from windfall.cli import services
from windfall.cli.background import Background
from windfall.client import Client
from windfall.errors import InsufficientCredit, Unavailable
from windfall.events.consumer import Consumer
from windfall.events.relay import Relay
from windfall.runtime.node import Node
from windfall.settings import Settings
from windfall.store.committer import Committer
from windfall.store.schema import outbox

WEBHOOK_URL = sys.argv[1]
requests = []  # each has a `flow`, and the `name` of its own user, campaign and definitions


class Commits:
    """Once none is left, every commit fails, which leaves what a crash at that point would."""

    left, ran_out, run = math.inf, False, Committer.run

    @staticmethod
    def run_if_any_is_left(committer, use_case, commands, sent):
        if use_case.__module__ != Relay.__module__:
            if Commits.left <= 0:
                Commits.ran_out = True
                return [Unavailable()] * len(commands)
            Commits.left -= 1
        return Commits.run(committer, use_case, commands, sent)


async def hang(*_):
    await asyncio.Event().wait()


async def fail(*_):
    raise RuntimeError("a bug")


def call(rpc, **fields):
    service, method = rpc.split(".")
    return getattr(getattr(client, service), method)(**fields)


def named(name):
    return {"request_id": name, "user_id": name}


def put_raffle(name, **award):
    """Its one SKU costs 3, and its draws meet stock, a cap and a budget."""
    client.award.put_award(award={"id": name, "campaign": name, **(award or {"credit": {"min": 7}})})
    prizes = [{"award_id": name, "weight": 1, "stock": 5}]
    client.strategy.put_strategy(strategy={"id": name, "prizes": prizes, "fallback_award_id": "thanks"})
    client.credit.put_budget(budget={"campaign": name, "total": 100})
    skus = [{"id": name, "draws": 1, "price": 3, "stock": 5}]
    activity = {"id": name, "campaign": name, "strategy_id": name, "draw_cap": 5, "skus": skus}
    client.activity.put_activity(activity=activity)
    return activity


# Each flow prepares for a request, and gives it. All users start with 10 points.


def send(name):
    return "redpacket.send", {"request_id": name, "sender_id": name, "total": 4, "count": 2}


def refused_send(name):
    return "redpacket.send", {"request_id": name, "sender_id": name, "total": 11, "count": 2}


def grab(name):
    packet = client.redpacket.send(sender_id="rich", total=4, count=1).packet
    return "redpacket.grab", {"packet_id": packet.id, "user_id": name}


def expiry(name):
    packet = client.redpacket.send(sender_id=name, total=4, count=1, ttl=timedelta(seconds=1)).packet
    return "redpacket.get_packet", {"packet_id": packet.id}


def rain(name):
    return "redpacket.put_rain", {"rain": {"id": name, "funder_id": name, "total": 4, "count": 2}}


def closing(name):
    client.redpacket.put_rain(**rain(name)[1])
    return "redpacket.close_packet", {"packet_id": name}


def grant(name):
    put_raffle(name)
    return "activity.grant_draws", named(name) | {"sku_id": name}


def exchange(name):
    put_raffle(name)
    return "activity.exchange", named(name) | {"sku_id": name}


def refused_exchange(name):
    client.credit.spend(user_id=name, amount=8)
    return exchange(name)


def draw(name, **award):
    put_raffle(name, **award)
    client.activity.grant_draws(user_id=name, sku_id=name)
    return "activity.draw", named(name) | {"activity_id": name}


def code(name):
    request = draw(name, code={})
    client.award.add_codes(award_id=name, codes=["first", "second"])
    return request


def webhook(name):
    return draw(name, webhook={"url": WEBHOOK_URL})


def rebate(name):
    put_raffle(name)
    rewards = [{"credit": {"amount": 5}}, {"sku": {"sku_id": name}}]
    client.rebate.put_rebate(rebate={"id": name, "campaign": name, "behavior": name, "rewards": rewards})
    return "rebate.report_behavior", named(name) | {"behavior": name}


def reversal(name):
    client.rebate.report_behavior(**rebate(name)[1])
    return "rebate.reverse_behavior", named(name) | {"report_request_id": name}


def budget(name):
    put_raffle(name)
    return "credit.put_budget", {"budget": {"campaign": name, "total": 6}}


def cap(name):
    return "activity.put_activity", {"activity": put_raffle(name) | {"draw_cap": 1}}


def deliver(name):
    """What the award service does with the draw's event, which also stays in its outbox."""
    rows = node.apps["activity"].store.of(name).read_blocking(lambda view: view.select(outbox))
    envelopes = [each for row in rows for each in Parcel.FromString(row.parcel).envelopes]
    own = [each for each in envelopes if (each.key, each.type) == (name, DrawFinished.DESCRIPTOR.full_name)]
    background.run(node.consumers["award"].apply(own))
    app = node.apps["award"]
    shard = app.store.of(name)
    [win] = shard.read_blocking(lambda view: view.select(wins, wins.c.user_id == name))
    if win.kind == "webhook":
        background.run(call_webhooks._attempt(app, shard, win, lease=0))


def play(flow, commits=math.inf, then=None):
    """Allows the request, or else what it then leads to, this many commits. Says whether that was too few."""
    name = f"{flow.__name__}-{len(requests)}"
    client.credit.grant(user_id=name, amount=10)
    rpc, fields = flow(name)
    requests.append({"flow": flow.__name__, "name": name, "rpc": rpc, "fields": fields})
    if then:
        call(rpc, **fields)
    Commits.left, Commits.ran_out = commits, False
    with suppress(Unavailable, InsufficientCredit):
        then(name) if then else call(rpc, **fields)
    Commits.left = math.inf
    return Commits.ran_out


def stop_after_each_commit(flow, then=None):
    for commits in itertools.count(1):
        if not play(flow, commits, then):
            return


def count_outbox_rows():
    databases = (database for store in books.stores.values() for database in store.databases)
    return sum(database.read_blocking(lambda view: view.count(outbox)) for database in databases)


def leave_dead_letters():
    apply, Consumer.apply = Consumer.apply, fail
    for flow in (grab, draw, rebate):
        play(flow)
    assert books.settle(60)
    Consumer.apply = apply


def leave_events_in_kafka():
    Consumer.deliver = hang
    for flow in (grab, draw, code, rebate, closing):
        play(flow)
    deadline = time.monotonic() + 60
    while settings.kafka and count_outbox_rows():  # the embedded form has only its outboxes
        assert time.monotonic() < deadline, "Kafka takes no events"
        time.sleep(0.05)


def leave_sagas_and_outboxes():
    Relay._send = hang
    for flow in (grab, expiry):
        play(flow)
    for flow in (send, refused_send, rain, closing, grant, exchange, refused_exchange, draw):
        stop_after_each_commit(flow)
    for flow in (rebate, reversal, budget, cap):
        stop_after_each_commit(flow)
    for flow in (code, webhook):
        stop_after_each_commit(flow, then=deliver)


logging.disable(logging.ERROR)  # it would log each fault
Committer.run = Commits.run_if_any_is_left
settings, suite = Settings(), [replace(service, workers=()) for service in services.load()]
services.prepare(settings, suite)
books = Books(settings, suite)
background = Background().__enter__()
node = background.start(Node(settings, suite))
client = Client(node.address, origin="tests", timeout=30, attempts=1)

client.award.put_award(award={"id": "thanks", "nothing": {}})
client.credit.grant(user_id="rich", amount=1000)
play(draw)
assert books.settle(60)
leave_dead_letters()
leave_events_in_kafka()
leave_sagas_and_outboxes()

report = books.audit(0, stuck_seconds=0)
stuck = [note.row for note in report.stuck if note.why == "it is unfinished"]
print(json.dumps({"requests": requests, "unfinished": stuck, "outbox_rows": count_outbox_rows()}), flush=True)
os._exit(0)
