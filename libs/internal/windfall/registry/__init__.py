"""The list of services. It imports none of them, so any module can read it at no cost.

To add a service, write `windfall.<name>.service.SERVICE` and add a line to `SERVICES`.
tests/unit/test_registry.py then names each file that can't be derived from this list and lacks the service.
"""

from typing import NamedTuple


class Registration(NamedTuple):
    name: str
    is_audited: bool = False  # it keeps records of its own, which `windfall audit` checks
    has_reports: bool = False  # it answers SumRecords and FindRequest
    consumes_events: bool = False  # so it can have dead letters
    copies_freezes: bool = False  # it answers ApplyFreezes
    holds_personal_data: bool = False  # it answers EraseUserData


# The order sets the ports of `make up`. credit must stay first: a statement reads the ledger before the
# records that explain its entries.
SERVICES = (
    Registration("credit", is_audited=True, has_reports=True, consumes_events=True, holds_personal_data=True),
    Registration(
        "redpacket", is_audited=True, has_reports=True, copies_freezes=True, holds_personal_data=True
    ),
    Registration("strategy", is_audited=True),
    Registration("activity", is_audited=True, has_reports=True, consumes_events=True, copies_freezes=True),
    Registration("rebate", is_audited=True, has_reports=True, copies_freezes=True),
    Registration(
        "award",
        is_audited=True,
        has_reports=True,
        consumes_events=True,
        copies_freezes=True,
        holds_personal_data=True,
    ),
    Registration("query", consumes_events=True, holds_personal_data=True),
)

NAMES = tuple(service.name for service in SERVICES)
AUDITED = tuple(service.name for service in SERVICES if service.is_audited)
REPORTING = tuple(service.name for service in SERVICES if service.has_reports)
CONSUMERS = tuple(service.name for service in SERVICES if service.consumes_events)
COPYING_FREEZES = tuple(service.name for service in SERVICES if service.copies_freezes)
HOLDING_PERSONAL_DATA = tuple(service.name for service in SERVICES if service.holds_personal_data)
