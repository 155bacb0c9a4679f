"""Who did what: each write by an operator leaves one entry, with no secret in it."""

import json

import pytest

from driver.descriptors import METHODS, call
from tests.harness import at_once, packets
from tests.harness.activities import Fair
from tests.harness.operating import ADDRESS, claimed_win, command, logged
from tests.scenario.rebates import credit
from windfall.api.award.v1.award_pb2 import WIN_STATE_CLAIMED, Award
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.api.redpacket.v1.events_pb2 import PacketClosed
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.api.strategy.v1.strategy_pb2 import Strategy
from windfall.cli.commands.log import read_log
from windfall.errors import EtagMismatch
from windfall.events.consumer import _store_dead_letters
from windfall.rpc.access import roles_of
from windfall.store.operator_log import MAX_VALUE_BYTES
from windfall.store.schema import operator_log
from windfall.wire import has_side_effects

OPERATORS_WRITES = {
    rpc for rpc, method in METHODS.items() if has_side_effects(method) and "admin" in roles_of(method)
}


def writes(suite):
    """Each of an operator's RPCs, a request that changes something, and the actions that it logs."""
    fair, id = Fair(suite, price=5), suite.new("logged")
    ids, user, version = {"id": id, "campaign": id}, suite.user_with(100), {"strategy_id": id, "version": 1}
    once = {"request_id": id}
    yield "award.PutAward", {"award": Award(**ids, code={})}, ["put award"]
    yield "award.AddCodes", {"award_id": id, "codes": ["A"]}, ["add codes"]
    yield "award.WithdrawCodes", {"award_id": id, "codes": ["A"]}, ["withdraw codes"]
    strategy = Strategy(**ids, prizes=[{"award_id": id, "rate": "100%"}], blacklist_award_id=id)
    yield "strategy.PutStrategy", {"strategy": strategy}, ["put strategy", "publish version"]
    yield "strategy.UpdateBlacklist", {"strategy_id": id, "add_user_ids": [user]}, ["add to blacklist"]
    yield (
        "strategy.UpdateBlacklist",
        {"strategy_id": id, "remove_user_ids": [user]},
        ["remove from blacklist"],
    )
    yield "strategy.PutStock", {"stock": ids}, ["put stock"]
    yield "strategy.RetireVersion", version, ["retire version"]
    yield "strategy.RevealSeed", version, ["reveal seed"]
    yield "activity.PutActivity", {"activity": fair.definition(title="new")}, ["put activity"]
    yield "activity.PauseActivity", {"activity_id": fair.id}, ["pause activity"]
    yield "activity.ResumeActivity", {"activity_id": fair.id}, ["resume activity"]
    order = {"user_id": user, "order_id": fair.exchange(user).order_id}
    yield "activity.RefundExchange", order, ["refund exchange"]
    yield "credit.PutUnit", {"unit": ids}, ["put unit"]
    item = ids | {"award_id": fair.lamp, "prices": [{"amount": 5}]}
    yield "activity.PutItem", {"item": item}, ["put item"]
    bought = suite.client.activity.redeem(user_id=user, item_id=id, quantity=2)
    suite.wait_for_events()
    yield "award.CancelRedemption", {"user_id": user, "order_id": bought.order_id}, ["void win"] * 2
    for last in ("DrawLottery", "CancelLottery"):
        lottery = {"lottery_id": suite.new("lottery")}
        definition = {"id": lottery["lottery_id"], "tiers": [{"award_id": fair.lamp}]}
        yield "activity.PutLottery", {"lottery": definition}, ["put lottery"]
        yield "activity.ImportEntrants", lottery | {"entrants": [{"user_id": user}]}, ["import entrants"]
        yield "activity.CloseLottery", lottery, ["close lottery"]
        yield f"activity.{last}", lottery, [f"{last.removesuffix('Lottery').lower()} lottery"]
        if last == "DrawLottery":
            suite.wait_for_events()
            yield "activity.ReplaceWinner", lottery | {"user_id": user}, ["replace winner"]
    yield "rebate.PutRebate", {"rebate": Rebate(**ids, behavior=id, rewards=[credit(1)])}, ["put rebate"]
    yield "credit.PutBudget", {"budget": Budget(campaign=id, total=5)}, ["put budget"]
    yield "credit.Grant", once | {"company_id": id, "amount": 10}, ["fund company"]
    yield "redpacket.PutRain", {"rain": Rain(**ids, funder_company_id=id, total=10, count=2)}, ["put rain"]
    yield "redpacket.ClosePacket", {"packet_id": id}, ["close rain"]
    yield "redpacket.ClosePacket", {"packet_id": packets.send(suite, 5, 5).id}, ["close packet"]
    yield "activity.EndCampaign", {"campaign": id}, ["end campaign", "put item", "put rebate"]
    yield "credit.ClawBack", once | {"user_id": user, "amount": 1}, ["claw back credit"]
    yield "credit.FreezeUsers", once | {"user_ids": [user]}, ["freeze user"]
    yield "credit.UnfreezeUsers", {"request_id": "U", "user_ids": [user]}, ["unfreeze user"]
    yield "credit.EraseUser", once | {"user_id": user}, ["erase user"]
    yield "award.GrantAward", once | {"user_id": user, "award_id": fair.lamp}, ["grant award"]
    fair.only_lamps()
    win = once | fair.win()
    yield "award.ClaimWin", win | {"address": ADDRESS}, ["claim win"]
    yield "award.ShipWin", win, ["ship win"]
    yield "award.RetryDelivery", win | {"resend": True}, ["retry win"]
    yield "award.CompensateWin", win | {"amount": 1, "confirm_not_delivered": True}, ["compensate win"]
    yield "award.VoidWin", win, ["void win"]
    nothing_to_pay = Envelope(id=id, type=PacketClosed.DESCRIPTOR.full_name)
    suite.run(suite.app("credit").store.catalog.write(_store_dead_letters, (nothing_to_pay, "a fault")))
    letter = {"service": "credit", "dead_letter_id": id}
    yield "admin.DiscardDeadLetter", letter, ["discard dead letter"]
    yield "admin.ReplayDeadLetter", letter, ["replay dead letter"]
    toggle = {"key": f"degrade.draw.{id}"}
    yield "admin.SetToggle", toggle | {"value": "on"}, ["set toggle"]
    yield "admin.UnsetToggle", toggle, ["unset toggle"]


def test_every_write_is_logged_with_who_and_why_and_a_retry_is_not(suite):
    made, actor = set(), suite.new("operator")
    client = suite.client_of(actor)
    for rpc, request, actions in writes(suite):
        began, fields = suite.clock.now(), METHODS[rpc].input_type.fields_by_name
        why = {"reason": f"to test {rpc}"} if "reason" in fields else {}
        for _ in range(2):
            call(client, rpc, **request, **why)
        entries = [
            each for each in read_log(client, actor=actor, begin_time=began) if each.action != "read address"
        ]
        assert [(each.action, each.reason) for each in reversed(entries)] == [
            (action, why.get("reason", "")) for action in actions
        ], rpc
        made.add(rpc)
    assert made == OPERATORS_WRITES | {"credit.Grant"}


def test_an_entry_has_the_values_that_changed_and_a_put_that_changes_nothing_has_none(suite):
    fair = Fair(suite)
    fair.put(title="春节", free_per_day=2)
    fair.put(title="春节", free_per_day=3, validate_only=True)
    with pytest.raises(EtagMismatch):
        fair.put(title="other", etag="stale")
    fair.put(title="春节", daily_limit=9)
    assert logged(suite, campaign=fair.id)[1:] == [
        ("put activity", {}, {"title": "春节", "free_per_day": "2"}),
        ("put activity", {"free_per_day": "2"}, {"daily_limit": "9"}),
    ]


def test_a_value_too_large_to_keep_is_named(suite, client):
    id, metadata = suite.new("award"), {str(number): "满" * 2048 for number in range(32)}
    client.award.put_award(award=Award(id=id, campaign=id, nothing={}, metadata=metadata))
    [(_, _, after)] = logged(suite, campaign=id)
    assert "too large to keep" in after["metadata"] and len(str(after)) < MAX_VALUE_BYTES


def test_a_toggles_change_is_logged_once_even_if_nobody_lists_the_log(suite, client):
    key = f"degrade.draw.{suite.new()}"
    client.admin.set_toggle(key=key, value="on")
    client.admin.unset_toggle(key=key)
    suite.work_until(lambda: len(suite.rows(operator_log, subject=key)) == 2)
    at_once(lambda _: list(client.admin.list_log_entries(service="credit", page_size=1000)), range(4))
    rows = sorted(suite.rows(operator_log, subject=key))
    assert [(row.old_values, row.new_values) for row in rows] == [
        ('{"value": null}', '{"value": "on"}'),
        ('{"value": "on"}', '{"value": null}'),
    ]


def test_reading_an_address_is_logged(suite, client):
    fair, reader = Fair(suite), suite.new("reader")
    fair.only_lamps()
    win, unclaimed = claimed_win(fair), fair.win()
    api = suite.client_of(reader, roles=["support"]).award
    api.get_win(**unclaimed)
    api.get_win(**win)
    list(api.list_wins(user_id=win["user_id"]))
    list(api.list_deliveries(state=WIN_STATE_CLAIMED, campaign=fair.id))
    assert [(each.action, each.user_id, each.subject) for each in read_log(client, actor=reader)] == [
        ("read address", *win.values())
    ] * 3


def test_it_holds_no_secret_code_seed_or_address(suite, client, receiver):
    fair, began = Fair(suite), suite.clock.now()
    url = f"http://{receiver.host}/SECRET-1?key=SECRET-2"
    hook = fair.only(webhook={"url": url, "metadata": {"token": "SECRET-3"}})
    client.award.put_award(award=Award(id=hook, webhook={"url": f"{url}0"}))
    voucher = fair.only(code={})
    client.award.add_codes(award_id=voucher, codes=["SECRET-4", "SECRET-5"])
    client.award.withdraw_codes(award_id=voucher, codes=["SECRET-5"])
    client.award.void_win(**fair.win(), reason="a cheat")
    fair.only_lamps()
    win = claimed_win(fair)
    client.award.ship_win(**win)
    seed = client.strategy.reveal_seed(strategy_id=fair.id, version=1).version.seed
    text = json.dumps(logged(suite, begin_time=began), ensure_ascii=False)
    assert receiver.host in text
    assert [each for each in ("SECRET", seed, *ADDRESS.values()) if each in text] == []


def test_racing_operators_leave_a_whole_chain_and_the_audit_catches_an_edit(suite, client):
    fair = Fair(suite)
    at_once(lambda number: fair.put(title=f"title {number}"), range(12))
    rows = sorted(suite.rows(operator_log, campaign=fair.id))
    assert len(rows) == 13
    assert [json.loads(row.old_values)["title"] for row in rows[2:]] == [
        json.loads(row.new_values)["title"] for row in rows[1:-1]
    ]
    assert suite.caught(operator_log, rows[5], actor="somebody else") == {"operator-log"}
    assert suite.caught(operator_log, rows[-1]) == {"operator-log"}


def test_the_command_merges_the_services_and_filters_them(suite):
    fair, user = Fair(suite), suite.user_with(9)
    command(suite, "pause", fair.id, "--reason", "wrong\x1b[2J odds")
    command(suite, "clawback", user, "--amount", 4, "--campaign", fair.id, "--reason", "fraud")
    entries = command(suite, "log", "--campaign", fair.id, "--json", role="support")
    assert [(each["service"], each["actor"]) for each in entries] == [
        ("credit", "ops"),
        ("activity", "ops"),
        ("activity", "tests"),
    ]
    printed = command(suite, "log", "--actor", "ops", "--campaign", fair.id, "--action", "pause activity")
    assert "wrong [2J odds" in printed and "paused: false → true" in printed and "fraud" not in printed
    assert "balance: 9 → 5" in command(suite, "log", "--user", user, "--from", "2020-01-01", "--limit", 1)
    assert "None were found" in command(suite, "log", "--user", user, "--to", "2020-01-01")
