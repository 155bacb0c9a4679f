import json
from datetime import timedelta
from functools import cache

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.clock import Clock
from tests.harness.losses import repair
from tests.released import FOLDER, TOPOLOGY, archives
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

    with Suite(settings, clock=Clock(still=record["moment"]), seed=1) as suite:  # which migrates it
        report = suite.auditor.audit(60)
        assert report.is_proven and len(report.write_offs) == 1
        # The events that are rebuilt from its records lead to the keys under which it stored their effects.
        repaired = repair(suite)
        assert repaired.checked and (repaired.resent, repaired.effects) == (0, {})
        suite.client.credit.put_unit(unit={"id": "points", "expiry": {"after": timedelta(hours=1)}})
        for each in record["calls"]:
            method = METHODS[each["rpc"]]
            asked = ParseDict(each["request"], GetMessageClass(method.input_type)())
            answer = suite.client.credit.transport.send(method, asked)
            assert as_read_by(release, answer) == each["answer"], each["rpc"]
        checked = recompute(Proof.fetch(suite.client, "张三", ""), [])
        assert (checked.verified, checked.faults, bool(checked.seed_only)) == (4, [], release == "0.1.0")
        finished = suite.client.activity.draw(**record["unfinished"])
        assert finished.replayed and finished.results[0].draw_number == 5
        assert suite.client.redpacket.grab(packet_id="midnight", user_id="latecomer").amount
        assert_its_entries_are_named(suite, "张三")
        assert_its_records_can_be_remedied(suite, "张三")
        assert recompute(Proof.fetch(suite.client, "张三", ""), []) == checked
        assert_only_later_credit_expires(suite, "张三")  # whose refund, of an old Spend, lasts too
        assert suite.breaches() == []
