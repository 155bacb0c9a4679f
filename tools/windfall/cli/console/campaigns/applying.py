"""Previewing a campaign file, and applying what was previewed."""

import hashlib
from dataclasses import dataclass, field

from windfall.cli import campaign
from windfall.cli.campaign.applying import Plan
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.problems import parse_path
from windfall.cli.campaign.source import parse_source
from windfall.cli.console.campaigns.conflicts import find_conflicts
from windfall.cli.console.campaigns.form import path_by_ids
from windfall.cli.console.campaigns.wording import for_console
from windfall.cli.console.endpoints import Input, endpoint
from windfall.cli.output import to_json
from windfall.cli.simulate.spec import activities_to_simulate
from windfall.client import Client
from windfall.errors import EtagMismatch

MAX_PROBLEMS = 100


class Draft(Input):
    text: str
    revisions: dict[str, str]  # as open_campaign gave them, or none for a new campaign


class Approval(Draft):
    fingerprints: frozenset[str]  # those of the preview
    reason: str = ""


@dataclass
class Review:
    campaign: str = ""
    problems: list[dict[str, object]] = field(default_factory=list)
    conflicts: list[dict[str, str]] = field(default_factory=list)
    changes: list[dict[str, object]] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)  # one for each change
    warnings: list[str] = field(default_factory=list)
    activities: list[dict[str, object]] = field(default_factory=list)  # those that can be simulated
    is_applied: bool = False


@endpoint("admin")
def preview_campaign(client: Client, draft: Draft) -> Review:
    return _review(client, draft)[0]


@endpoint("admin")
def apply_campaign(client: Client, approval: Approval) -> Review:
    """Unless it is applied, nothing was changed, and the answer is a new preview that says why."""
    review, plan = _review(client, approval, approval.reason)
    if plan and not review.conflicts and approval.fingerprints.issuperset(review.fingerprints):
        if plan.changes:
            _run(plan)
        review.is_applied = True
    return review


def _run(plan: Plan) -> None:
    try:
        plan.run()
    except EtagMismatch as error:
        message = (
            "someone changed the {kind} {id!r} while this was being applied, so it stopped there; "
            "preview it again to see what is left"
        )
        raise EtagMismatch(message.format_map(error.metadata), **error.metadata) from None


def _review(client: Client, draft: Draft, reason: str = "") -> tuple[Review, Plan | None]:
    data, source = draft.text.encode(), None
    try:
        wanted = load_source(source := parse_source("the file", data))
        plan = campaign.plan(client, wanted, reason)
    except campaign.CampaignError as refusal:
        problems = [
            vars(each)
            | {
                "cause": for_console(each.cause),
                "path": path_by_ids(source.root, parse_path(each.field)) if source else [],
            }
            for each in refusal.problems[:MAX_PROBLEMS]
        ]
        return Review(problems=problems), None
    of_text = hashlib.sha256(data).digest()
    return Review(
        wanted.campaign,
        conflicts=find_conflicts(plan, draft.revisions),
        changes=[vars(each) | {"differences": list(map(vars, each.differences))} for each in plan.changes],
        fingerprints=[hashlib.sha256(of_text + to_json(each).encode()).hexdigest() for each in plan.changes],
        warnings=list(map(for_console, plan.warnings)),
        activities=[
            {
                "id": id,
                "strategies": each.strategies,
                "segments": [odds.segment for odds in each.segment_odds],
            }
            for id, each in activities_to_simulate(wanted).items()
        ],
    ), plan
