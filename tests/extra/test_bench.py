"""The benchmark's tools count what they should. No test here judges a speed."""

import pytest

from bench import expiry, frozen, gateway, h2load, lottery, rounds, shop, workloads
from bench.testbed import EmbeddedTestbed
from bench.testbed import Testbed as ServedTestbed  # pytest would collect a name that starts with Test
from localstack.installations import CHECKOUT, install


@pytest.mark.parametrize("release", ["", "0.1.0"])
@pytest.mark.parametrize("kind", [ServedTestbed, EmbeddedTestbed])
def test_a_run_of_any_commit_lasts_until_its_prizes_are_paid(stack, kind, release):
    name = f"bench_{kind.__name__.lower()}{release.replace('.', '')}"
    with kind(stack, name, installation=install(release) if release else CHECKOUT) as testbed:
        load = workloads.draws(testbed, 40)._replace(callers=4)
        assert testbed.run(load)["operations"] == 40

        balances = [testbed.client.credit.get_balance(user_id=each.user_id).balance for each in load.requests]
        replies = testbed.client.activity.batch_draw(requests=load.requests).results
        assert balances == [each.response.results[0].amount for each in replies]
        assert any(balances)
        testbed.audit()


def test_h2load_counts_only_the_expected_replies(stack):
    with EmbeddedTestbed(stack, "bench_h2load") as testbed:
        [request] = workloads.late_grabs(testbed, 1).requests
        sold_out = testbed.client.redpacket.grab(packet_id=request.packet_id, user_id=request.user_id)
        assert h2load.repeat_call(testbed.target, "redpacket.Grab", request, sold_out, calls=10)["per_second"]

        request.packet_id = "no-such-packet"
        with pytest.raises(AssertionError, match="not expected"):
            h2load.repeat_call(testbed.target, "redpacket.Grab", request, sold_out, calls=10)


def test_the_seeded_frozen_users_are_refused_and_the_players_among_them_are_served(stack, monkeypatch):
    monkeypatch.setattr(rounds, "ROUNDS", 1)
    figures = frozen.frozen(stack, users=1000, scale=0.01)
    assert [title for title, each in figures.items() if "target" in each] == [
        f"{name}s with 1,000 frozen, over none" for name in ("grab", "batch_grab", "draw")
    ]


def test_draws_are_counted_over_http_and_by_grpc(stack, monkeypatch):
    monkeypatch.setattr(rounds, "ROUNDS", 1)
    figures = gateway.http(stack, scale=0.02)
    assert [title for title, each in figures.items() if "target" in each] == ["draws over HTTP, over by gRPC"]
    assert figures["CPU µs per http_draw"]["gateway"] > 0


def test_the_shop_sells_and_refuses_what_is_counted(stack, monkeypatch):
    monkeypatch.setattr(rounds, "ROUNDS", 1)
    figures = shop.shop(stack, scale=0.01)
    assert [title for title, each in figures.items() if "target" in each] == [
        "redeem over exchange",
        "late_redeem over empty",
    ]


def test_the_seeded_lots_are_spent_and_expire(stack, monkeypatch):
    monkeypatch.setattr(rounds, "ROUNDS", 1)
    monkeypatch.setattr(expiry, "LOADS", {"spend": (workloads.spends, 2000)})
    figures = expiry.expiry(stack, users=20_000, lots=100, scale=0.02)
    assert [title for title, each in figures.items() if "target" in each] == [
        "spends with 100 lots, over 3",
        "spends with 20,000 due, over none",
        "expiries a second beside the spends",
    ]


def test_the_seeded_entrants_are_drawn_and_the_draw_verifies(stack):
    figures = lottery.lottery(stack, users=2000)
    assert [title for title, each in figures.items() if "target" in each] == [
        "seconds to close and draw 2,000 entrants",
        "peak MB",
    ]
