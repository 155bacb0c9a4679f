"""Toggles on a real ZooKeeper, changed as zkCli would, and with its dependencies away."""

import pytest
from kazoo.client import KazooClient
from kazoo.security import make_digest_acl

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, at_once, eventually
from windfall.errors import Degraded, NotFound, RateLimited, Unavailable
from windfall.settings import Settings
from windfall.store.schema import saved_values
from windfall.toggles.declared import DEGRADE

NAMES = ["credit", "redpacket"]


@pytest.fixture(scope="module")
def pair(real_settings):
    with Suite(real_settings("dcc", databases=1, tables=1), replicas=2, names=NAMES) as suite:
        yield suite


@pytest.fixture
def zk(pair):
    client = KazooClient(pair.settings.zookeeper)
    client.start()
    yield client
    client.delete("/dcc", recursive=True)
    client.stop()
    client.close()


def grab(suite, user="ann"):
    [outcome] = at_once(lambda _: suite.client.redpacket.grab(packet_id="none", user_id=user), [0])
    return type(outcome)


def test_nodes_are_followed_as_they_come_change_and_go(pair, zk):
    for _ in range(2):  # the second time, even their parent has been deleted
        zk.create("/dcc/dcc/degrade.grab", b"ON\n", makepath=True)
        pair.await_toggles({"degrade.grab": "on"})
        assert grab(pair) == Degraded
        zk.set("/dcc/dcc/degrade.grab", b"off")
        pair.await_toggles({"degrade.grab": "off"})
        zk.delete("/dcc", recursive=True)
        pair.await_toggles({"degrade.grab": None})


def test_a_bad_value_or_key_is_ignored_with_an_alert(pair, zk, caplog):
    pair.client.admin.set_toggle(key="degrade.grab", value="on")
    assert zk.get("/dcc/dcc/degrade.grab")[0] == b"on"
    pair.await_toggles({"degrade.grab": "on"})
    zk.set("/dcc/dcc/degrade.grab", b"\xffmaybe")
    zk.create("/dcc/dcc/degrade.grba")
    eventually(lambda: all(len(node.toggle_admin.toggles.ignored) == 2 for node in pair.nodes))
    assert grab(pair) == Degraded
    assert "must be on or off" in pair.client.admin.get_toggle(key="degrade.grab").toggle.problem
    assert any(record.levelname == "ERROR" and "degrade.grba" in record.message for record in caplog.records)
    pair.client.admin.unset_toggle(key="degrade.grba")
    assert zk.get_children("/dcc/dcc") == ["degrade.grab"]
    zk.create("/dcc/dcc/gate.grab", b"off", acl=[make_digest_acl("someone", "else", all=True)])
    zk.set("/dcc/dcc/degrade.grab", b"off")
    pair.await_toggles({"degrade.grab": "off", "gate.grab": None})
    pair.client.admin.unset_toggle(key="gate.grab")


def test_racing_changes_are_all_recorded(pair, zk):
    outcomes = at_once(lambda n: pair.client.admin.set_toggle(key="limit.send", value=f"{n}/s"), (1, 2, 3))
    changes = pair.client.admin.get_toggle(key="limit.send").changes
    assert len(changes) == sum(not isinstance(each, Exception) for each in outcomes) == 3
    pair.await_toggles({"limit.send": changes[0].value})


def test_changes_arrive_after_the_session_has_expired(pair, zk):
    own = pair.nodes[0].toggle_admin.source.client
    session = eventually(lambda: own.client_id)
    twin = KazooClient(pair.settings.zookeeper, client_id=session)
    twin.start()
    twin.stop()  # which ends the session for both
    twin.close()
    eventually(lambda: own.client_id not in (None, session))
    zk.create("/dcc/dcc/gate.grab", b"off", makepath=True)
    pair.await_toggles({"gate.grab": "off"})


def test_with_zookeeper_down_values_hold_and_a_service_starts_with_them(stack, pair):
    with pair.toggled(degrade__grab="on"):
        catalog = pair.app("credit").store.catalog
        pair.work_until(lambda: "degrade.grab" in str(pair.run(catalog.get(saved_values, ("toggles",)))))
        stack.stop("zookeeper")
        try:
            eventually(lambda: not any(node.toggle_admin.source.connected for node in pair.nodes))
            with pytest.raises(Unavailable):
                pair.client.admin.set_toggle(key="degrade.grab", value="off")
            with Suite(pair.settings, names=NAMES) as newcomer:
                assert grab(pair) == grab(newcomer) == Degraded
        finally:
            stack.start("zookeeper")
        eventually(lambda: all(node.toggle_admin.source.connected for node in pair.nodes))


def test_with_redis_down_each_process_keeps_the_limit_itself(stack, pair):
    with pair.toggled(limit__grab="2/h"):
        stack.stop("redis")
        try:
            outcomes = [grab(pair, "bo") for _ in range(12)]
        finally:
            stack.start("redis")
    assert 2 <= outcomes.count(NotFound) <= 4 and outcomes[-1] == RateLimited


def test_the_embedded_form_keeps_its_toggles_in_its_folder(tmp_path):
    settings = Settings(data=tmp_path, **TEST_SETTINGS)
    with Suite(settings, names=["credit"]) as suite:
        suite.client.admin.set_toggle(key="degrade.send", value="on")
    with Suite(settings, names=["credit"]) as suite:
        assert suite.app("credit").toggles[DEGRADE["send"]] is True
