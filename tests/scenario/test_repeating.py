"""A command that ends with its outcome unknown says how to repeat it, and the repeat does nothing twice."""

import json
import os
import shlex
import signal
from functools import partial

import pytest

from tests.harness import forking
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.shop import Stall
from windfall.cli import connecting
from windfall.errors import Overloaded, PermissionDenied


def repeat_in(output):
    program, *arguments = shlex.split(output.splitlines()[-1])
    assert program == "windfall"
    return arguments


def funding(suite):
    """A company whose name a shell must have quoted, the command that funds it, and its balance."""
    company = suite.new("Ada's shop")
    command = "fund", company, "--amount", 100, "--target", suite.target
    return command, lambda: suite.client.credit.get_balance(company_id=company).balance


def be_impatient():
    connecting.connect.__defaults__ = (5, "")


def run_until_stalled(suite, tmp_path, command, stop=None, before=None, rpc="Grant"):
    """Returns the exit code, stdout and stderr of a command whose call is made, and never answered."""
    files = tmp_path / "stdout", tmp_path / "stderr"
    with suite.faults.stalling_replies(rpc) as fault:
        process = forking.start(*command, stdout=files[0], stderr=files[1], before=before)
        fault.wait_until_hit()
        if stop:
            os.kill(process.pid, stop)
        process.join(30)
    return process.exitcode, *(file.read_text() for file in files)


def test_fund_that_timed_out_and_is_repeated_as_it_says_pays_once(suite, tmp_path):
    command, balance = funding(suite)
    code, stdout, stderr = run_until_stalled(suite, tmp_path, command, before=be_impatient)
    assert (code, stdout, balance()) == (2, "", 100)
    assert "DEADLINE_EXCEEDED" in stderr
    assert "has 100 points" in windfall(*repeat_in(stderr))
    assert balance() == 100


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_command_that_is_stopped_says_how_to_repeat_it_in_json_too(suite, tmp_path, stop):
    command, balance = funding(suite)
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.default_int_handler)  # background jobs don't
    code, stdout, stderr = run_until_stalled(suite, tmp_path, [*command, "--json"], stop, hear_ctrl_c)
    said = json.loads(stdout)
    assert (code, said["reason"]) == (128 + stop, "INTERRUPTED")
    assert repeat_in(said["repeat"]) == repeat_in(stderr)
    assert repeat_in(stderr)[-2:] == ["--request-id", said["request_id"]]
    assert json.loads(windfall(*repeat_in(stderr)))["balance"] == "100"
    assert balance() == 100


@pytest.mark.parametrize(("rpc", "left"), [("ClawBack", 70), ("GrantAward", 130)])
def test_a_remedy_that_is_stopped_and_repeated_as_it_says_moves_credit_once(suite, tmp_path, rpc, left):
    user = suite.user_with(100)
    named = ("clawback", user) if rpc == "ClawBack" else ("award", user, Fair(suite).points)
    command = *named, "--amount", 30, "--reason", "Ada's ticket", "--target", suite.target
    _, _, stderr = run_until_stalled(suite, tmp_path, command, signal.SIGTERM, rpc=rpc)
    assert "30 points" in windfall(*repeat_in(stderr))
    suite.wait_for_events()
    assert suite.balance(user) == left


def test_a_redemption_and_its_cancellation_that_are_repeated_as_they_say_move_credit_once(suite, tmp_path):
    stall, user, target = Stall(suite, stock=5), suite.user_with(100), ("--target", suite.target)
    command = "redeem", stall.id, "--user", user, *target
    _, _, stderr = run_until_stalled(suite, tmp_path, command, signal.SIGTERM, rpc="Redeem")
    assert "paid 50 points" in windfall(*repeat_in(stderr))
    suite.wait_for_events()
    assert (suite.balance(user), stall.listing().stock_left) == (50, 4)
    [order] = stall.api.list_redemptions(user_id=user)
    with suite.faults.losing_replies("ReturnItem"):
        repeat = repeat_in(windfall("cancel", user, order.id, "--reason", "asked", *target, exits=2))
    assert "1 unit back" in windfall(*repeat)
    assert (suite.balance(user), stall.listing().stock_left) == (100, 5)


def test_an_unfreeze_is_not_undone_by_the_repeat_of_the_freeze_before_it(suite):
    user = suite.new()
    with suite.faults.refusing("ApplyFreezes", PermissionDenied(why="no")):
        repeat = repeat_in(windfall("freeze", user, "--reason", "a bot", "--target", suite.target, exits=2))
    suite.client.credit.unfreeze_users(user_ids=[user], reason="not a bot")
    windfall(*repeat)
    assert not list(suite.client.credit.list_frozen_users(user_id=user))
    assert suite.client.rebate.check_in(user_id=user, behavior=suite.new("check_in"))


def test_a_refusal_leaves_doubt_only_after_a_write_or_with_an_id_that_may_have_been_used(suite):
    command, balance = funding(suite)
    with suite.faults.refusing("Grant", Overloaded()):
        assert "may have taken effect" not in windfall(*command, exits=2)
    with suite.faults.refusing("GetBalance", PermissionDenied(why="no")):
        repeat = repeat_in(windfall(*command, exits=2))
    with suite.faults.refusing("Grant", Overloaded()):
        assert repeat_in(windfall(*repeat, exits=2)) == repeat
    windfall(*repeat)
    assert balance() == 100


def test_reveal_that_is_repeated_as_it_says_retires_one_version(suite):
    fair = Fair(suite)
    with suite.faults.refusing("RevealSeed", Overloaded()):
        repeat = repeat_in(windfall("reveal", fair.id, "--target", suite.target, exits=2))
    assert "Version 1 of" in windfall(*repeat)
    assert suite.client.strategy.get_current_version(strategy_id=fair.id).version == 2
