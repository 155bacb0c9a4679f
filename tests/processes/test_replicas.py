"""Each service as two processes, on the real stack."""

import asyncio
import json
from collections import Counter

import pytest

from driver.command import windfall
from tests.harness import eventually
from windfall.api.redpacket.v1.redpacket_pb2 import OUTCOME_SOLD_OUT, OUTCOME_WON
from windfall.client import AsyncClient, Client

pytestmark = pytest.mark.alone

USERS = [f"crowd{n}" for n in range(5000)]
CAMPAIGN = """
campaign: rush
awards:
  - {id: rush-lamp, title: Lamp, physical: {}}
  - {id: rush-point, title: A point, credit: {min: 1, max: 1}}
strategies:
  - id: rush
    fallback: rush-point
    prizes: [{award: rush-lamp, rate: 10%, stock: 100}, {award: rush-point, rate: rest}]
activities:
  - {id: rush, title: Rush, strategy: rush, state: open, skus: [{id: rush-draws, draws: 5}]}
"""


@pytest.fixture(scope="module")
def deployment(stack):
    with stack.serve(replicas=2, env={"WINDFALL_NAMESPACE": "replicas"}) as deployment:
        yield deployment
        report = json.loads(windfall("audit", "--json", "--wait", 60, "--stuck-after", 0, env=deployment.env))
        assert [report[kind] for kind in ("breaches", "in_flight", "stuck", "write_offs")] == [[]] * 4


def crowd(deployment, call, users):
    async def rush():
        callers = asyncio.Semaphore(500)
        async with AsyncClient(deployment.target, timeout=60) as client:

            async def one(user):
                async with callers:
                    return await call(client, user)

            return await asyncio.gather(*map(one, users))

    return asyncio.run(rush())


def test_the_demo_runs_across_processes_and_can_run_again(deployment):
    for _ in range(2):
        assert "The credit prizes are paid" in windfall("demo", "--target", deployment.target)


def test_5000_users_share_1000_shares_exactly(deployment):
    with Client(deployment.target) as client:
        client.credit.grant(user_id="sender", unit="CNY", amount=88_888)
        packet = client.redpacket.send(sender_id="sender", unit="CNY", total=88_888, count=1000).packet
    grabs = crowd(deployment, lambda c, user: c.redpacket.grab(packet_id=packet.id, user_id=user), USERS)

    assert Counter(grab.outcome for grab in grabs) == {OUTCOME_WON: 1000, OUTCOME_SOLD_OUT: 4000}
    assert sum(grab.amount for grab in grabs) == 88_888

    won = {user: grab.amount for user, grab in zip(USERS, grabs, strict=True) if grab.amount}

    def credited():  # and the audit finds any entry without a grab
        balances = crowd(deployment, lambda c, user: c.credit.get_balance(user_id=user, unit="CNY"), won)
        return [each.balance for each in balances] == list(won.values())

    eventually(credited, seconds=60)


def test_5000_draws_never_exceed_a_stock(deployment, tmp_path):
    (tmp_path / "rush.yaml").write_text(CAMPAIGN)
    windfall("apply", tmp_path / "rush.yaml", "--target", deployment.target)
    players = USERS[:1000]
    crowd(deployment, lambda c, user: c.activity.grant_draws(user_id=user, sku_id="rush-draws"), players)
    draws = crowd(deployment, lambda c, user: c.activity.draw(user_id=user, activity_id="rush"), players * 5)
    assert Counter(draw.results[0].award_id for draw in draws) == {"rush-lamp": 100, "rush-point": 4900}
