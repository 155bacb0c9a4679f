"""Keeping two people who edit one campaign from overwriting each other.

An editor holds a revision of each definition that it loaded. A plan conflicts if it would change a definition
that is no longer at that revision. The plan reads each definition together with its etag, so the service
refuses a change that comes later still. A definition that already matches the file is no conflict, which is
why applying can be repeated after a lost answer or an outage half-way.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign.applying import Plan
from windfall.cli.campaign.exporting.definitions import Definitions
from windfall.cli.campaign.steps import PutBudget, PutDefinition


def revisions_of(definitions: Definitions) -> dict[str, str]:
    return dict(map(_revision, definitions.top_level()))


def find_conflicts(plan: Plan, loaded: Mapping[str, str]) -> list[dict[str, str]]:
    stored = [step.before for step in plan.steps if isinstance(step, PutDefinition) and step.before]
    stored += [step.stored.budget for step in plan.steps if isinstance(step, PutBudget) and step.stored]
    stale = {name for name, revision in map(_revision, stored) if loaded.get(name) != revision}
    return [{"kind": each.kind, "id": each.id} for each in plan.changes if f"{each.kind} {each.id}" in stale]


def _revision(message: Any) -> tuple[str, str]:
    name = f"{message.DESCRIPTOR.name.lower()} {message.unit if isinstance(message, Budget) else message.id}"
    return name, hashlib.sha256(message.SerializeToString(deterministic=True)).hexdigest()[:16]
