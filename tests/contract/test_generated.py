"""Seeded requests never get INTERNAL or UNKNOWN, nor any reason that their RPC doesn't list."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from driver.descriptors import METHODS
from tests.contract.cases import CASES
from tests.contract.edits import edits
from tests.contract.fence import fence
from tests.contract.shapes import copy_of, request_of, within, writes

pytestmark = pytest.mark.extra


@pytest.fixture
def explore(pytestconfig, deployment):
    def explore(rpc, start, most_edits, examples=1.0):
        # A mark for each test: what one RPC made, such as a balance, is beyond the reach of another.
        method, mark = METHODS[rpc], deployment.new("made")

        @settings(
            max_examples=max(1, int(pytestconfig.getoption("examples") * examples)),
            phases=[Phase.generate],  # a write can't be made twice alike, which shrinking needs
            suppress_health_check=[HealthCheck.too_slow],
        )
        @given(edits(method.input_type, most_edits))
        def attempt(changes):
            request = copy_of(before := start())
            for change in changes:
                change.apply(request)
            if writes(method):
                fence(request, before, deployment.run, mark)
            # `ask` checks the rest. These two could hide a fault or a hang.
            assert not deployment.ask(rpc, request).reasons & {"UNAVAILABLE", "DEADLINE_EXCEEDED"}

        attempt()

    return explore


@pytest.mark.parametrize("rpc", METHODS)
def test_requests_made_from_nothing(explore, rpc):
    explore(rpc, lambda: request_of(METHODS[rpc]), most_edits=12, examples=0.5)


@pytest.mark.parametrize("rpc", METHODS)
def test_changes_to_a_valid_request(explore, world, rpc):
    valid = world.request(rpc, CASES[rpc])

    def renewed():
        """Or all but the first would be turned away as repeats."""
        if METHODS[rpc].name.startswith("Put"):
            return world.request(rpc, CASES[rpc])
        for message in within(valid):
            if hasattr(message, "request_id"):
                message.request_id = world.new("id")
        return valid

    explore(rpc, renewed, most_edits=3)
