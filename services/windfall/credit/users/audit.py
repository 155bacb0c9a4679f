"""The audit's facts about freezes: each has its request, and every service's copy agrees."""

from collections.abc import Iterator

from windfall.audit import Fact, row_name
from windfall.audit.shared import FREEZES
from windfall.credit.tables import freeze_requests, frozen_users
from windfall.registry import COPYING_FREEZES
from windfall.store import View


def freeze_request_facts(view: View) -> Iterator[Fact]:
    copies = len(COPYING_FREEZES) - 1 + view.topology.databases  # redpacket has one in each user database
    for state in view.scan(frozen_users.table):
        row = row_name(frozen_users.table, state)
        yield FREEZES.expects((state.id, "requests"), row, state.changes)
        yield FREEZES.expects((state.id, state.changes), row, copies)
    for request in view.scan(freeze_requests):
        row = row_name(freeze_requests, request)
        yield FREEZES.finds((request.user_id, "requests"), row, int(request.changed))
        if request.changed and request.tried_at is not None:  # any copy may still be one change behind
            yield FREEZES.allows((request.user_id, request.changes), row, -copies)
            yield FREEZES.allows((request.user_id, request.changes - 1), row, copies)
