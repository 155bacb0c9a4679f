"""The commands that freeze users, list them, and void their wins."""

import json
from functools import partial

import pytest

from tests.harness import eventually
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.operating import command
from tests.harness.shop import Stall
from windfall.values import MAX_BATCH


@pytest.fixture
def run(suite):
    return lambda *arguments, **outcome: windfall(*arguments, "--target", suite.target, **outcome)


def frozen(suite):
    return {each.user_id for each in suite.client.credit.list_frozen_users(page_size=MAX_BATCH)}


def test_one_user_is_frozen_listed_and_unfrozen(suite, run):
    user = suite.new()
    assert run("freeze", user, "--reason", "bot\x1b[2J") == f"Froze {user}.\n"
    assert run("freeze", user, "--reason", "again") == f"{user} was already frozen.\n"
    assert "bot [2J" in run("frozen", user)
    assert json.loads(run("unfreeze", user, "--reason", "appeal", "--json"))["changed_count"] == 1
    assert json.loads(run("frozen", user, "--json")) == []


def test_a_file_of_several_batches_is_checked_first_and_applied_once(suite, run, tmp_path):
    prefix, path = suite.new("bot"), tmp_path / "bots.csv"
    users = [f"{prefix}-{number}" for number in range(MAX_BATCH + 1)]
    path.write_text("\n".join(["用户ID", *users, f"合计 {len(users)}"]), encoding="utf-8")
    file = "--from", path, "--reason", "bots"
    assert "--skip-row 1003" in run("freeze", *file, exits=2)
    file += "--skip-row", "1003"
    assert "Would freeze 1,001 of the file's 1,001 users." in run("freeze", *file, "--dry-run")
    assert frozen(suite).isdisjoint(users)

    # As if a run had been interrupted after its first batch.
    suite.client_of("").credit.freeze_users(request_id=prefix, user_ids=users[:MAX_BATCH], reason="bots")
    result = json.loads(run("freeze", *file, "--request-id", prefix, "--json"))
    assert (result["changed_count"], result["replayed"]) == (1001, False)
    assert frozen(suite) >= set(users)

    saved = run("frozen", "--csv").splitlines()
    path.write_text("\n".join([saved[0], *(row for row in saved if row.startswith(f"{prefix}-"))]), "utf-8")
    assert "Unfroze 1,001 of" in run("unfreeze", "--from", path, "--reason", "appeal")
    assert frozen(suite).isdisjoint(users)


def test_a_saved_ranking_is_frozen(suite, run, tmp_path):
    fair, user = Fair(suite), "00" + suite.new("")[1:]
    fair.grant(user)
    fair.draw(user)
    eventually(lambda: list(suite.client.query.search_records(campaign=fair.id)))
    rank = partial(run, "search", "--activity", fair.id, "--rank", "wins")
    (tmp_path / "top.csv").write_text(rank("--csv"), "utf-8")
    rank("--xlsx", tmp_path / "top.xlsx")
    assert "Froze 1 of" in run("freeze", "--from", tmp_path / "top.csv", "--reason", "top")
    assert user in frozen(suite)
    assert "Unfroze 1 of" in run("unfreeze", "--from", tmp_path / "top.xlsx", "--reason", "fair")


def test_a_users_wins_are_voided_one_by_one_and_all_together(suite, run):
    fair, user = Fair(suite, draws=3), suite.new()
    fair.grant(user)
    fair.only(credit={"min": 50})
    [points] = fair.draw(user).results
    fair.only(nothing={})
    fair.draw(user)
    fair.only_lamps(stock=5)
    [lamp] = fair.draw(user).results
    suite.wait_for_events()
    suite.client.credit.spend(user_id=user, amount=20)
    void = partial(run, "wins", "void", user, "--reason", "bot")

    assert "2 wins in all" in void("--all", "--dry-run")
    assert json.loads(void(lamp.draw_id, "--json"))["state"] == "WIN_STATE_VOIDED"
    said = void("mistyped", points.draw_id, exits=1)
    assert "30 points taken back, and 20 points short" in said and "no win 'mistyped'" in said
    assert "Found no wins" in void("--all")
    assert fair.lamps_left() == 4
    assert "Voided: 2 wins. Restocked: 1." in void("--all", "--activity", fair.id, "--restock")
    assert lamp.draw_id in run("wins", "list", "voided", "--campaign", fair.id)
    assert "NOT_FOUND" in void("--all", "--activity", "mistyped", exits=2)


def test_voiding_all_of_a_users_prizes_leaves_what_they_bought(suite):
    order, _ = Stall(suite).bought()
    assert "Found no wins" in command(
        suite, "wins", "void", order["user_id"], "--all", "--reason", "a bot", "--yes"
    )
