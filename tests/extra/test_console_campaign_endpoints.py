"""The endpoints behind the console's pages for campaigns, with no browser."""

import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.harness import eventually
from tests.harness.console_campaigns import apply_text, console_suite, festival_text, lamp_of, new_festival
from windfall.cli.console.calling import CallersClient
from windfall.cli.console.campaigns import ENDPOINTS, overview
from windfall.errors import (
    EtagMismatch,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Unavailable,
    WindfallError,
)
from windfall.tokens import Keys


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with console_suite(tmp_path_factory.mktemp("data")) as suite:
        yield suite


def send(suite, name, role="admin", **fields):
    token = Keys(suite.settings).sign("ops", [role], 600)
    headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
    connection = HTTPConnection(suite.nodes[0].web_address)
    connection.request("POST", f"/console/api/{name}", json.dumps(fields), headers)
    return closing(connection)


@pytest.fixture
def ask(suite):
    def ask(name, role="admin", **fields):
        with send(suite, name, role, **fields) as connection:
            reply = connection.getresponse()
            body = json.load(reply)
        if reply.status != 200:
            raise WindfallError.by_reason[body["details"][0]["debug"]["reason"]](body["message"])
        return body

    return ask


@pytest.fixture
def name(suite):
    return new_festival(suite)


def approval(ask, text, revisions):
    preview = ask("preview_campaign", text=text, revisions=revisions)
    assert not preview["problems"] and not preview["conflicts"]
    return {"text": text, "revisions": revisions, "fingerprints": preview["fingerprints"]}


def edited(ask, name, *pairs):
    opened = ask("open_campaign", campaign=name)
    text = opened["text"]
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return approval(ask, text, opened["revisions"])


def apply_around(ask, suite, approved, meanwhile):
    """`meanwhile` runs when the plan has read every definition, and has changed none."""
    with ThreadPoolExecutor(1) as thread:
        with suite.faults.holding("PutRebate") as last_check:
            applying = thread.submit(ask, "apply_campaign", **approved)
            last_check.wait_until_hit()
            meanwhile()
        return applying.result()


def test_support_may_only_read(ask, name):
    for_admins = [each.function.__name__ for each in ENDPOINTS if "support" not in each.roles]
    assert {"apply_campaign", "end_campaign", "upload_codes", "upload_entrants"} <= set(for_admins)
    for each in for_admins:
        with pytest.raises(PermissionDenied):
            ask(each, "support")
    assert ask("open_campaign", "support", campaign=name) == ask("open_campaign", campaign=name)
    with pytest.raises(PermissionDenied):
        ask("list_campaigns", "fulfilment")


def test_every_kind_that_is_unchanged_since_it_was_loaded_can_be_changed(ask, suite):
    name = new_festival(suite, "units:\n  - {id: NAME-coin, title: Coin}\n")
    pairs = ("title: ", "title: New "), ("500000", "600000"), ("stock: 100}", "stock: 101}")
    applied = ask("apply_campaign", **edited(ask, name, *pairs))
    kinds = {"unit", "budget", "award", "stock", "strategy", "activity", "item", "lottery", "rebate"}
    assert applied["is_applied"] and {each["kind"] for each in applied["changes"]} == kinds


def test_the_second_of_two_editors_changes_nothing(ask, suite, name):
    first = edited(ask, name, ("stock: 100}", "stock: 150}"))
    second = edited(ask, name, ("500000", "1"))
    assert ask("apply_campaign", **first)["is_applied"]
    refused = ask("apply_campaign", **second)
    assert not refused["is_applied"] and refused["conflicts"] == [{"kind": "strategy", "id": f"{name}-odds"}]
    assert lamp_of(suite, name).stock == 150
    assert suite.client.credit.get_budget(campaign=name).budget.total == 500_000


def test_a_change_that_comes_after_the_check_meets_the_etag(ask, suite, name):
    mine = edited(ask, name, ("stock: 100}", "stock: 150}"))
    theirs = suite.client.strategy.get_strategy(strategy_id=f"{name}-odds").strategy
    theirs.prizes[0].stock = 7
    with pytest.raises(EtagMismatch, match="while this was being applied"):
        apply_around(ask, suite, mine, lambda: suite.client.strategy.put_strategy(strategy=theirs))
    assert lamp_of(suite, name).stock == 7


def test_a_new_campaign_does_not_overwrite_one_of_its_name(ask, suite):
    name = suite.new("spring")
    mine = approval(ask, festival_text(name), {})
    theirs = f"campaign: {name}\nawards: [{{id: {name}-lamp, title: Theirs, physical: {{}}}}]"
    with pytest.raises(EtagMismatch):
        apply_around(ask, suite, mine, lambda: apply_text(suite, theirs))
    assert ask("apply_campaign", **mine)["conflicts"] == [{"kind": "award", "id": f"{name}-lamp"}]
    assert suite.client.award.get_award(award_id=f"{name}-lamp").award.title == "Theirs"


def noting(monkeypatch, method):
    """Gives a list, which gets each endpoint's client once this method of it has returned."""
    clients, original = [], getattr(CallersClient, method)
    monkeypatch.setattr(CallersClient, method, lambda client: (original(client), clients.append(client)))
    return clients


def test_a_read_whose_caller_has_left_gives_its_thread_back(suite, name, monkeypatch):
    finished = noting(monkeypatch, "close")
    with suite.faults.holding("ListStrategies", only_first=False) as slow:
        with send(suite, "open_campaign", campaign=name):
            slow.wait_until_hit()
        eventually(lambda: finished)


def test_a_file_that_is_being_applied_is_finished_though_its_caller_has_left(ask, suite, name, monkeypatch):
    mine = edited(ask, name, ("stock: 100}", "stock: 150}"), ("Pay and earn", "Earn"))
    left, finished = noting(monkeypatch, "abandon"), noting(monkeypatch, "close")
    with ExitStack() as later:
        with suite.faults.holding("PutRebate") as last_check:
            connection = later.enter_context(send(suite, "apply_campaign", **mine))
            last_check.wait_until_hit()
            writing = later.enter_context(suite.faults.holding("PutStrategy"))
        writing.wait_until_hit()
        connection.close()
        eventually(lambda: left)
    eventually(lambda: finished)
    assert lamp_of(suite, name).stock == 150
    assert suite.client.rebate.get_rebate(rebate_id=f"{name}-pay").rebate.title == "Earn"


def test_only_what_was_previewed_is_applied(ask, suite, name):
    previewed = edited(ask, name, ("stock: 100}", "stock: 150}"))
    other = previewed | {"text": previewed["text"].replace("stock: 150}", "stock: 999}")}
    assert not ask("apply_campaign", **other)["is_applied"]
    assert lamp_of(suite, name).stock == 100


def test_applying_again_finishes_what_an_outage_left_and_then_does_nothing(ask, suite, name):
    mine = edited(ask, name, ("Desk lamp", "Lamp"), ("stock: 100}", "stock: 150}"))
    with ExitStack() as outage, pytest.raises(Unavailable):
        apply_around(ask, suite, mine, lambda: outage.enter_context(suite.faults.failing("PutStrategy")))
    assert suite.client.award.get_award(award_id=f"{name}-lamp").award.title == "Lamp"
    assert ask("apply_campaign", **mine)["is_applied"] and lamp_of(suite, name).stock == 150
    again = ask("apply_campaign", **mine)
    assert again["is_applied"] and not again["changes"]


def test_an_editor_does_not_put_back_a_user_who_left_the_blacklist(ask, suite, name):
    strategies = suite.client.strategy
    strategies.update_blacklist(strategy_id=f"{name}-odds", add_user_ids=["a", "b"])
    mine = edited(ask, name, ("stock: 100}", "stock: 150}"))
    strategies.update_blacklist(strategy_id=f"{name}-odds", remove_user_ids=["a"])
    assert ask("apply_campaign", **mine)["is_applied"]
    assert [each.user_id for each in strategies.list_blacklist_entries(strategy_id=f"{name}-odds")] == ["b"]


@pytest.mark.parametrize(
    "path", [["shop", "gone", "stock"], ["campaign", "x", "y"], ["activities", "WHEEL", "skus", "stock"]]
)
def test_an_edit_of_what_is_not_there_is_refused(ask, name, path):
    edit = {"path": [step.replace("WHEEL", f"{name}-wheel") for step in path], "value": "1"}
    with pytest.raises(InvalidArgument, match="not in the campaign"):
        ask("edit_campaign", campaign=name, edits=[edit])


def test_messages_name_no_flag_that_the_console_lacks(ask, suite, name):
    copy = ask("copy_campaign", campaign=name, rename=f"{name}-b")
    assert (
        "codes are not copied, so once the file is applied, upload them on the campaign's page"
        in copy["notes"]
    )
    with pytest.raises(InvalidArgument, match="the new id is the id that the campaign already has"):
        ask("copy_campaign", campaign=name, rename=name)
    with pytest.raises(InvalidArgument, match="the move would move a date"):
        ask("copy_campaign", campaign=name, rename="b", shift="9000 years")
    text = festival_text(name).replace("free_per_day: 100", "state: paused")
    [problem] = ask("preview_campaign", text=text, revisions={})["problems"]
    assert problem["cause"] == "can't be paused in a file; use Pause on the campaign's page"
    with pytest.raises(NotFound):
        ask("open_campaign", campaign="nobody's")


def test_a_simulation_is_bounded_and_finds_what_the_file_borrows(ask, name):
    trial = {"activity": f"{name}-wheel", "users": 50, "draws": 10}
    own = ask("simulate_campaign", text=festival_text(name), **trial)["raffle"]
    borrower = f"campaign: b\nactivities: [{{id: {name}-wheel, strategy: {name}-odds}}]"
    assert ask("simulate_campaign", text=borrower, **trial)["raffle"]["cost"] == own["cost"] != {}
    with pytest.raises(InvalidArgument, match="at most 200,000"):
        ask("simulate_campaign", text=borrower, **trial | {"users": 20_001})
    slow = festival_text(name).replace("stock: 100}", "stock: 3000, release: {begins: 2026-01-01, daily: 1}}")
    with pytest.raises(InvalidArgument, match="released over 3,000 days"):
        ask("simulate_campaign", text=slow, **trial | {"users": 20_000})


def test_the_list_pages_and_says_how_far_each_has_got(ask, suite, monkeypatch):
    monkeypatch.setattr(overview, "PAGE_SIZE", 2)
    keys = {"draft": "state: draft", "ended": "ends: 2020-01-01 00:00", "scheduled": "begins: 2090-01-01"}
    for state, key in (keys | {"running": "state: open"}).items():
        rebate = f"{{id: is-{state}, behavior: x, rewards: [{{credit: 1}}], {key}}}"
        apply_text(suite, f"campaign: is-{state}\nrebates: [{rebate}]")
    first = ask("list_campaigns", search="IS-")
    second = ask("list_campaigns", search="IS-", after=first["next"])
    assert (first["count"], len(first["campaigns"]), second["next"]) == (4, 2, "")
    listed = first["campaigns"] + second["campaigns"]
    assert [each["state"] for each in listed] == ["draft", "ended", "running", "scheduled"]


def test_what_is_low_is_listed_until_its_campaign_is_over(ask, suite):
    name = suite.new("small")
    text = festival_text(name).replace("rate: 3%, stock: 100", "rate: 88%, stock: 2")
    apply_text(suite, text.replace("rate: 2%", "rate: 0%"))
    suite.client.activity.draw(user_id=suite.new(), activity_id=f"{name}-wheel", count=40)

    def low():
        return {
            (each["kind"], each["left"])
            for each in ask("list_low_supplies")["supplies"]
            if each["campaign"] == name
        }

    assert low() == {("prize", 0), ("codes", 0)}
    ask("end_campaign", campaign=name, refund_draws=True, dry_run=False)
    assert low() == set()


def test_codes_are_not_added_by_a_dry_run_on_a_release_that_has_none(ask, suite, name):
    file = {"name": "codes.txt", "content": b64encode(b"AB12\nCD34\n").decode()}
    with suite.faults.lacking("WithdrawCodes"), pytest.raises(InvalidArgument, match="too old"):
        ask("upload_codes", award_id=f"{name}-card", file=file, dry_run=True)
    assert suite.client.award.get_code_pool(award_id=f"{name}-card").codes_added == 0
