import json
from datetime import timedelta
from functools import cache, partial

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS
from tests.conftest import TEST_SETTINGS
from tests.contract.shapes import takes_request_id
from tests.harness import Suite, eventually
from tests.harness.clock import Clock
from tests.harness.losses import repair
from tests.released import FOLDER, TOPOLOGY, archives, story
from windfall.api.access.v1.access_pb2 import ROLE_INTERNAL, access
from windfall.api.award.v1.award_pb2 import WIN_STATE_VOIDED
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.credit.tables import lots
from windfall.errors import AlreadyRefunded
from windfall.settings import Settings

RELEASES = sorted(path.parent.name for path in FOLDER.glob("*/sqlite.zip"))


@cache
def protos_of(release):
    pool = DescriptorPool()
    for file in FileDescriptorSet.FromString((FOLDER / f"{release}.binpb").read_bytes()).file:
        pool.Add(file)
    return pool


def as_read_by(release, answer):
    """What a caller with that release's protos sees, which leaves out the fields added since."""
    kind = GetMessageClass(protos_of(release).FindMessageTypeByName(answer.DESCRIPTOR.full_name))
    return MessageToDict(kind.FromString(answer.SerializeToString()))


def repeat(suite, recorded):
    method = METHODS[recorded["rpc"]]
    request = ParseDict(recorded["request"], GetMessageClass(method.input_type)())
    return suite.client.credit.transport.send(method, request)


def assert_its_work_is_finished(suite, record):
    """By the workers alone. A retry that comes later changes nothing."""
    interrupted, owed = record.get("interrupted", []), record.get("owed", {})  # 0.1.0 recorded neither
    owed = owed | {user: amount for each in interrupted for user, amount in each["balances"].items()}
    eventually(lambda: suite.clock.advance(seconds=1) or not suite._has_unfinished_work())
    suite.wait_for_events()
    assert {user: suite.balance(user) for user in owed} == owed
    for each in interrupted:
        assert getattr(repeat(suite, each), "replayed", True), each["rpc"]
    suite.wait_for_events()
    assert {user: suite.balance(user) for user in owed} == owed


def assert_its_records_can_be_remedied(suite, user):
    client, why = suite.client, {"user_id": user, "reason": "a bot"}
    for amount in (None, 1):  # 0.1.0 stored no amount with a refund, as all were whole
        with pytest.raises(AlreadyRefunded):
            client.credit.refund(user_id=user, spend_request_id="first", amount=amount)
    balance, wins = suite.balance(user), list(client.award.list_wins(user_id=user))
    assert {"lamp", "voucher"} <= {win.award_id for win in wins}
    for win in wins:
        voided = client.award.void_win(draw_id=win.draw_id, restock=True, **why).win
        assert (voided.state, voided.void.previous_state) == (WIN_STATE_VOIDED, win.state)
        assert voided.restocked == (win.award_id != "points")  # which has no stock
    [bought] = (each for each in client.activity.list_sku_orders(user_id=user) if each.price)
    refund = client.activity.refund_exchange(order_id=bought.id, **why)
    left = client.activity.get_quota(user_id=user, activity_id="wheel").quota.total_left
    # The story's clock stands still, so the orders' ids decide whose the 3 unused draws are.
    assert (refund.draws + left, refund.amount) == (3, bought.price * refund.draws // bought.draws)
    assert suite.balance(user) == balance - sum(win.amount for win in wins) + refund.amount


def assert_its_entries_are_named(suite, user):
    history = list(suite.client.credit.list_history(user_id=user))
    assert {"check_in", "rebate", "reversal", "exchange", "refund"} <= {each.kind for each in history}
    assert not any(each.incomplete for each in history)


def assert_only_later_credit_expires(suite, user):
    balance = suite.balance(user)
    suite.client.credit.grant(user_id=user, amount=5)
    assert balance and suite.client.credit.get_balance(user_id=user).next_expiry.amount == 5
    suite.clock.advance(hours=2)
    suite.work_until(lambda: not suite.rows(lots, user_id=user))
    assert suite.balance(user) == balance


def assert_it_opens(settings, record, read, is_first=False):
    """`read` gives an answer as the release that made the record would read it."""
    settings = settings.model_copy(update={"completer_delay_seconds": 1})
    with Suite(settings, clock=Clock(still=record["moment"]), seed=1) as suite:  # which migrates it
        suite.wait_for_events()
        report = suite.auditor.audit(60)
        assert report.is_proven and len(report.write_offs) == 1
        # The events that are rebuilt from its records lead to the keys under which it stored their effects.
        repaired = repair(suite)
        assert repaired.checked and (repaired.resent, repaired.effects) == (0, {})
        suite.client.credit.put_unit(unit={"id": "points", "expiry": {"after": timedelta(hours=1)}})
        for each in record["calls"]:
            assert read(repeat(suite, each)) == each["answer"], each["rpc"]
        checked = recompute(Proof.fetch(suite.client, "张三", ""), [])
        assert (checked.verified, checked.faults, bool(checked.seed_only)) == (4, [], is_first)
        finished = suite.client.activity.draw(**record["unfinished"])
        assert finished.replayed and finished.results[0].draw_number == 5
        assert_its_work_is_finished(suite, record)
        assert suite.client.redpacket.grab(packet_id="midnight", user_id="latecomer").amount
        assert_its_entries_are_named(suite, "张三")
        assert_its_records_can_be_remedied(suite, "张三")
        assert recompute(Proof.fetch(suite.client, "张三", ""), []) == checked
        assert_only_later_credit_expires(suite, "张三")  # whose refund, of an old Spend, lasts too
        assert suite.breaches() == []


def test_the_first_release_is_among_them():
    assert "0.1.0" in RELEASES


@pytest.mark.parametrize("form", ["sqlite", "mysql"])
@pytest.mark.parametrize("release", RELEASES)
def test_what_a_release_stored_migrates_balances_and_gives_the_same_answers(release, form, tmp_path, request):
    record = json.loads((FOLDER / release / f"{form}-calls.json").read_bytes())
    if form == "sqlite":
        settings = Settings(data=tmp_path, **TEST_SETTINGS, **TOPOLOGY)
        archives.restore_sqlite(FOLDER / release / "sqlite.zip", tmp_path)
    else:
        settings = request.getfixturevalue("real_settings")(f"v{release.replace('.', '_')}", **TOPOLOGY)
        archives.restore_mysql(FOLDER / release / "mysql.json.xz", settings)
    assert_it_opens(settings, record, partial(as_read_by, release), is_first=release == "0.1.0")


@pytest.mark.extra
def test_the_next_releases_data_set_is_whole_and_opens(tmp_path):
    settings = Settings(data=tmp_path, **TEST_SETTINGS, **TOPOLOGY)
    record, _ = story.play(settings)
    unrecorded = [
        rpc
        for rpc in METHODS.keys() - {each["rpc"] for each in record["calls"]}
        if takes_request_id(METHODS[rpc])
        and METHODS[rpc].GetOptions().Extensions[access].roles != [ROLE_INTERNAL]
    ]
    assert unrecorded == []
    assert_it_opens(settings, record, MessageToDict)
