"""Release 0.1.0 dies after each commit of each saga, with events on their way. This one takes over."""

import json
import re
from contextlib import closing, contextmanager, nullcontext, suppress

import pytest

from driver.command import dev, windfall
from localstack.installations import install
from tests.harness import Suite, eventually, forking
from tests.released import FOLDER
from windfall.api.award.v1.award_pb2 import WIN_STATE_DELIVERED
from windfall.cli import services
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.client import Client
from windfall.errors import InsufficientCredit
from windfall.runtime.auditor import Auditor
from windfall.settings import Settings

ENV = {
    "WINDFALL_TABLES": "1",
    "WINDFALL_LISTEN": "127.0.0.1:0",
    "WINDFALL_KAFKA_PARTITIONS": "2",
    "WINDFALL_COMPLETER_DELAY_SECONDS": "1",
}
SAGAS = {"packets", "fundings", "draw_orders", "sku_orders", "rewards", "takebacks"}
# What the user of each flow ends with: points, draws and delivered wins. Each began with 10 points.
ENDS = {
    **dict.fromkeys(("refused_send", "expiry", "closing", "reversal", "budget", "cap"), (10, 0, 0)),
    **dict.fromkeys(("send", "rain"), (6, 0, 0)),
    **dict.fromkeys(("code", "webhook"), (10, 0, 1)),
    "grab": (14, 0, 0),
    "grant": (10, 1, 0),
    "exchange": (7, 1, 0),
    "refused_exchange": (2, 0, 0),
    "draw": (17, 0, 1),
    "rebate": (15, 1, 0),
}


@contextmanager
def upgraded(settings):
    """Gives this release's address. `windfall dev` needs no `windfall migrate` first."""
    if settings.data:
        refusal = forking.windfall("audit", "--data", settings.data, exits=2)
        assert "not up to date" in refusal and "windfall dev" in refusal
        with dev(settings.data) as process:
            yield process.address
    else:
        with Suite(settings) as suite:
            yield suite.target


def replay_dead_letters(client):
    letters = [each for name in services.NAMES for each in client.admin.list_dead_letters(service=name)]
    assert {each.service for each in letters} == {"activity", "award", "credit", "query"}
    for each in letters:
        client.admin.replay_dead_letter(service=each.service, dead_letter_id=each.id, reason="upgraded")


def repeat(client, flow, rpc, fields, **_):
    service, method = rpc.split(".")
    with pytest.raises(InsufficientCredit) if flow.startswith("refused") else nullcontext():
        return getattr(getattr(client, service), method)(**fields)


def holdings(client, user):
    return (
        client.credit.get_balance(user_id=user).balance,
        sum(each.quota.total_left for each in client.activity.list_quotas(user_id=user)),
        len(list(client.award.list_wins(user_id=user, state=WIN_STATE_DELIVERED))),
    )


@pytest.mark.parametrize("form", ["sqlite", "mysql"])
def test_what_the_first_release_left_undone_is_done_once(form, receiver, tmp_path, request, monkeypatch):
    env = ENV | {"WINDFALL_WEBHOOKS": ",".join(receiver.settings["webhooks"])}
    if form == "sqlite":
        env |= {"WINDFALL_DATA": str(tmp_path)}
    else:
        env = request.getfixturevalue("stack").env | env | {"WINDFALL_NAMESPACE": "interrupted"}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    settings, hook = Settings(), receiver.new_path()
    script = "-P", FOLDER / "interrupted.py", f"http://{receiver.host}{hook}"
    left = json.loads(windfall(*script, program=install("0.1.0").scripts / "python"))
    assert {re.search(r"\.([a-z_]+)", row)[1] for row in left["unfinished"]} == SAGAS
    assert left["outbox_rows"] and {each["flow"] for each in left["requests"]} == ENDS.keys()

    with (
        upgraded(settings) as target,
        Client(target, origin="tests", timeout=30) as client,
        closing(Auditor(settings, services.load())) as auditor,
    ):
        replay_dead_letters(client)
        eventually(lambda: auditor.audit(30, stuck_seconds=0).is_proven, 90)  # though no caller has retried

        answers = {each["name"]: repeat(client, **each) for each in left["requests"]}
        ends = {each["name"]: ENDS[each["flow"]] for each in left["requests"]}
        with suppress(AssertionError):  # deliveries wait for a worker; the check below names the user
            eventually(lambda: all(holdings(client, user) == end for user, end in ends.items()))
        assert {user: holdings(client, user) for user in ends} == ends

        for each in left["requests"]:
            name = each["name"]
            if each["flow"] in ("send", "rain"):
                packet = answers[name].packet.id if each["flow"] == "send" else name
                assert sum(client.redpacket.grab(packet_id=packet, user_id=n).amount for n in "ab") == 4
            elif each["flow"] == "code":
                assert [win.code for win in client.award.list_wins(user_id=name)] == ["first"]
            elif each["flow"] == "draw":
                client.strategy.retire_version(strategy_id=name, version=1)
                client.strategy.reveal_seed(strategy_id=name, version=1)
                checked = recompute(Proof.fetch(client, name, ""), [])
                assert (checked.verified, checked.faults) == (1, [])
        draws = {answer.results[0].draw_id for name, answer in answers.items() if name.startswith("webhook")}
        assert {headers["webhook-id"] for headers, _ in receiver.calls[hook]} == draws

        assert auditor.wait_for_events(60)
        report = auditor.audit(30, stuck_seconds=0)
        assert report.is_proven and not report.write_offs
