"""Every RPC at its largest legal input, on the real servers, with no process near a pod's limit on memory.

Each goes through the gateway in JSON, and so over gRPC too.
"""

import json
import re
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from driver.command import windfall
from driver.descriptors import METHODS
from tests.contract.cases import CASES
from tests.contract.largest import LARGEST, WAIT_SECONDS, LargeDeployment, LargeWorld, largest_request
from tests.contract.over_http import HttpDeployment
from tests.contract.shapes import pages
from tests.harness import at_once, eventually
from windfall.values.sizes import MIB

pytestmark = pytest.mark.alone

MAX_MEMORY = 768 * MIB  # three quarters of the limit in deploy/k8s/base/pod/pod.yaml
MAX_PAGE = 8 * MIB
ITEMS = {  # in all the pages of a list
    **dict.fromkeys(("award.ListWins", "award.ListDeliveries", "activity.ListDraws"), 1000),
    **dict.fromkeys(("query.SearchRecords", "activity.ListPrizes"), 1000),
    "activity.ListSkus": 100,
    "activity.ListActivities": 3,
    "activity.ListItems": 20,
    "credit.ListFrozenUsers": 1000,
    "rebate.ListRebates": 20,
}


class LargeHttpDeployment(HttpDeployment, LargeDeployment):
    """It waits as long as a LargeDeployment does."""


@pytest.fixture(scope="module")
def live(stack, receiver):
    env = {"WINDFALL_NAMESPACE": "largest", "WINDFALL_WEBHOOKS": ",".join(receiver.settings["webhooks"])}
    with (
        stack.serve(env=env, gateway=True) as services,
        closing(LargeDeployment(services.target)) as deployment,
        closing(LargeHttpDeployment(services.target, services.gateway_address)) as over_http,
    ):
        pids = {name: stack.processes.pid(name) for [name] in services.names.values()}
        yield SimpleNamespace(
            world=LargeWorld(deployment, receiver), over_http=over_http, pids=pids, env=services.env
        )


def over_the_cap(pids):
    statuses = {name: Path(f"/proc/{pid}/status").read_text() for name, pid in pids.items()}
    peaks = {name: int(re.search(r"VmHWM:\s*(\d+) kB", text)[1]) * 1024 for name, text in statuses.items()}
    print({name: f"{peak // MIB} MiB" for name, peak in peaks.items()})
    return [name for name, peak in peaks.items() if peak > MAX_MEMORY]


def responses(deployment, rpc, request):
    """The response, or every page."""
    while True:
        answer = deployment.ask(rpc, request)
        if rpc == "strategy.BatchRoll" and answer.reasons == {"OVERLOADED"}:  # it had no room for the rest
            assert len(answer.failures) < len(request.requests)
            del request.requests[: -len(answer.failures)]
            continue
        assert answer.reasons == {CASES[rpc].gives} - {""}, answer.failures[:1]
        yield answer.response
        if not getattr(answer.response, "next_page_token", ""):
            return
        request.page_token = answer.response.next_page_token


@pytest.mark.parametrize("rpc", LARGEST)
def test_its_largest_requests_succeed(live, rpc):
    for fields in LARGEST[rpc]:
        request, items = largest_request(rpc, fields(live.world)), 0
        for response in responses(live.over_http, rpc, request):
            if pages(METHODS[rpc]):
                items += len(getattr(response, response.DESCRIPTOR.fields[0].name))
                assert response.ByteSize() <= MAX_PAGE or not request.page_size
        assert items == ITEMS.get(rpc, items)
    assert over_the_cap(live.pids) == []


def test_many_readers_of_the_largest_wheel_and_its_skus_fit_in_memory(live):
    def read(rpc):
        return live.world.must(rpc, activity_id=activity_id, page_size=1).next_page_token

    activity_id = live.world.large_fair.id
    assert all(at_once(read, ["activity.ListPrizes", "activity.ListSkus"] * 12))
    assert over_the_cap(live.pids) == []


def test_all_that_they_began_is_finished_and_the_books_balance(live):
    must = live.world.must
    eventually(lambda: not must("award.ListDeliveries", state="WIN_STATE_PENDING").wins, WAIT_SECONDS)
    assert not must("award.ListDeliveries", state="WIN_STATE_FAILED").wins
    report = json.loads(windfall("audit", "--json", "--wait", str(WAIT_SECONDS), env=live.env))
    assert (report["breaches"], report["in_flight"]) == ([], [])
    assert over_the_cap(live.pids) == []
