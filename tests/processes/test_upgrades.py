"""The code of release 0.1.0, beside this one's and after it. `test_chaos` upgrades under load."""

import json
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from driver.command import dev, windfall
from localstack import probes
from localstack.installations import install
from localstack.ports import HOST, free_port
from localstack.processes import Program
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, eventually
from tests.harness.activities import Fair
from tests.scenario.rebates import Promotion, credit
from windfall.api.strategy.v1.strategy_pb2 import Prize
from windfall.client import Client
from windfall.errors import QuotaExhausted, Unavailable
from windfall.settings import Settings
from windfall.tokens import Keys

SECRET = "a secret that both releases sign their tokens with"
SMALL = {"WINDFALL_TABLES": "1"}


@pytest.fixture(scope="module")
def first():
    """The `windfall` command of release 0.1.0."""
    return install("0.1.0").windfall


@pytest.fixture(scope="module")
def crossed(stack, real_settings, first):
    """One process of each release, each of which sends all its calls between services to the other."""
    old_port, new_port = free_port(), free_port()
    old_target, new_target = f"{HOST}:{old_port}", f"{HOST}:{new_port}"
    env = (
        stack.env
        | SMALL
        | {
            "WINDFALL_NAMESPACE": "crossed",
            "WINDFALL_KAFKA_PARTITIONS": "2",
            "WINDFALL_JWT_SECRETS": SECRET,
            "WINDFALL_LISTEN": old_target,
            "WINDFALL_WEB_LISTEN": f"{HOST}:0",
            "WINDFALL_PEERS": new_target,
        }
    )
    settings = real_settings("crossed", tables=1, jwt_secrets=SECRET, listen=new_target, peers=old_target)
    token = Keys(settings).sign("tests", ("admin", "service"), 3600)
    with Suite(settings) as new, Client(old_target, token=token, timeout=30) as old_client:
        serve = [first, "serve", *(service.name for service in new.services)]
        stack.processes.run(Program("first", serve, [old_port], partial(probes.service, old_port), env=env))
        try:
            old = SimpleNamespace(client=old_client, target=old_target, new=new.new)
            yield SimpleNamespace(old=old, new=new, env=env | {"WINDFALL_TOKEN": token})
            new.assert_clean_audit()
        finally:
            stack.stop("first")


@pytest.fixture(params=["old", "new"])
def side(request, crossed):
    """The release that takes the test's calls."""
    return getattr(crossed, request.param)


def fall_short(promotion, user):
    """The user earns 300, spends it, and has the order reversed."""
    promotion.put(credit(300))
    promotion.report(user, request_id="order")
    promotion.client.credit.spend(request_id="spend", user_id=user, amount=300)
    reply = promotion.client.rebate.reverse_behavior(user_id=user, report_request_id="order")
    assert [(each.recovered, each.shortfall) for each in reply.takebacks] == [(0, 300)]


def refund(client, user):
    client.credit.refund(user_id=user, spend_request_id="spend")
    account = client.credit.get_balance(user_id=user)
    return account.balance, account.shortfall


def test_the_first_releases_demo_runs(crossed, side, first):
    env = {"WINDFALL_TOKEN": crossed.env["WINDFALL_TOKEN"]}
    assert "prizes are paid" in windfall("demo", "--target", side.target, env=env, program=first)


def test_a_budget_and_a_cap_are_met_exactly(crossed, side):
    fair, user = Fair(side, price=1, draws=6), crossed.new.user_with(1)
    ten = fair._award("ten", {"credit": {"min": 10, "max": 10}})
    strategy = {"id": fair.id, "fallback_award_id": fair.thanks, "prizes": [Prize(award_id=ten, rate="100%")]}
    side.client.strategy.put_strategy(strategy=strategy)
    side.client.credit.put_budget(budget={"campaign": fair.id, "total": 30})
    fair.put(draw_cap=6, free_per_day=0)
    fair.exchange(user)
    won = []
    for spent in (0, 10, 20, 30, 30, 30):  # reading a budget makes an old holder give back its allowance
        assert side.client.credit.get_budget(campaign=fair.id).spent == spent
        assert [prize.award.id for prize in fair.wheel(user).prizes] == [ten]
        won += fair.won(user)
    assert won == ["ten"] * 3 + ["thanks"] * 3
    with pytest.raises(QuotaExhausted):
        fair.draw(fair.player())


def test_the_odds_follow_the_budget_of_the_one_campaign_that_uses_a_strategy(crossed):
    Fair(crossed.new)  # an old activity service lists this one too
    fair = Fair(crossed.new)
    crossed.new.client.credit.put_budget(budget={"campaign": fair.id, "total": 0})
    assert crossed.new.client.strategy.get_odds(strategy_id=fair.id).prizes[0].rate_now == "0%"


def test_a_shortfall_is_written_off_if_either_service_is_old(crossed, side):
    user = side.new()
    fall_short(Promotion(side), user)
    assert refund(side.client, user) == (300, 0)


def test_a_new_rebate_service_cannot_ask_an_old_credit_service_about_a_shortfall(crossed):
    """This is why the docs have credit upgraded first."""
    promotion, user = Promotion(crossed.new), crossed.new.new()
    fall_short(promotion, user)
    with pytest.raises(Unavailable):
        promotion.orders(user)


def test_a_dry_run_adds_no_codes_to_an_old_award_service(crossed, tmp_path):
    voucher, file = Fair(crossed.new).only(code={}), tmp_path / "codes.txt"
    file.write_text("AB12-CD34\nEF56-GH78\n")
    command = "codes", voucher, "--add", file, "--dry-run", "--target", crossed.old.target
    assert "newer than release 0.1.0" in windfall(*command, env=crossed.env, exits=2)
    assert crossed.new.client.award.get_code_pool(award_id=voucher).codes_added == 0


def test_the_first_release_finds_nothing_to_migrate(crossed, first):
    assert "up to date" in windfall("migrate", env=crossed.env, program=first)
    assert json.loads(windfall("migrate", "--json", env=crossed.env))["migrated"] == []


def test_a_rollback_keeps_what_this_release_stored_and_can_be_rolled_forward(first, tmp_path, monkeypatch):
    monkeypatch.setenv("WINDFALL_TABLES", "1")

    @contextmanager
    def old():
        with dev(tmp_path, first) as process, Client(process.address, origin="tests", timeout=30) as client:
            yield client

    with old() as client:
        client.credit.grant(request_id="first", user_id="early", amount=5)

    settings = Settings(data=tmp_path, **TEST_SETTINGS)
    with Suite(settings) as suite:
        fall_short(Promotion(suite), "short")
        fair = Fair(suite)
        voucher = fair.only(code={})
        suite.client.award.add_codes(award_id=voucher, codes=["leaked", "sound"])
        suite.client.award.withdraw_codes(award_id=voucher, codes=["leaked"])
        fair.put(free_per_day=1)
        suite.wait_for_events()

    with old() as client:
        assert client.credit.grant(request_id="first", user_id="early", amount=5).replayed
        assert refund(client, "short")[0] == 300  # it collects no shortfall
        fair.api = client.activity
        fair.put(free_per_day=2)  # and records no history of a limit
        fair.draw("winner", 2)
        pool = partial(client.award.get_code_pool, award_id=voucher)
        eventually(lambda: (found := pool()).wins_waiting == 1 and not found.codes_left)
    refusal = windfall("reshard", "--databases", 4, "--data", tmp_path, program=first, exits=2)
    assert "reshard_with_the_newest_release" in refusal

    with Suite(settings, seed=1) as suite:
        assert suite.client.credit.get_balance(user_id="short").shortfall == 300
        codes = lambda: {win.code for win in suite.client.award.list_wins(user_id="winner")}  # noqa: E731
        assert suite.work_until(lambda: codes() - {""}) == {"sound"}
        assert suite.breaches() == []
