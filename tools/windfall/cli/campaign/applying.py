"""Making a suite match a campaign file: validate every call first, and only then make the calls."""

import shlex
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign import checks, lint, messages, references
from windfall.cli.campaign.changes import Change
from windfall.cli.campaign.display import amount_text
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import KeyPath, Violation
from windfall.cli.campaign.steps import NEWER_AWARDS, AddToBlacklist, PutBudget, PutDefinition
from windfall.client import Client
from windfall.errors import InvalidArgument, OwnedByAnotherCampaign, Refusal

Step = PutDefinition | AddToBlacklist | PutBudget


@dataclass(frozen=True)
class Plan:
    """Validated steps, and the changes that they would make. There are none if the suite already matches."""

    steps: list[Step]
    changes: list[Change]
    warnings: list[str]
    reason: str

    def run(self) -> list[Change]:
        """Return what changed. After an error, applying the file again finishes the work."""
        return [change for step in self.steps if (change := step.run(self.reason, validate_only=False))]


def apply(client: Client, campaign: Campaign, dry_run: bool = False, reason: str = "") -> list[Change]:
    """Return what changed or, in a dry run, would. CampaignError means that nothing was changed."""
    planned = plan(client, campaign, reason)
    return planned.changes if dry_run else planned.run()


def plan(client: Client, campaign: Campaign, reason: str = "") -> Plan:
    """Check a file against the suite, and change nothing. Raises CampaignError."""
    zone = _suite_zone(client)
    campaign.source.raise_if_any(checks.check_windows(campaign, zone))
    steps = list(_steps(client, campaign, zone))

    validated: list[Change | None] = []
    violations: list[Violation] = []
    for path, step in steps:
        try:
            if isinstance(step, PutDefinition | PutBudget):
                step.read()
            validated.append(step.run(reason, validate_only=True))
        except Refusal as refusal:
            violations.append(_with_unit(campaign, *_to_violation(path, refusal)))
    campaign.source.raise_if_any([*violations, *references.check_references(client, campaign)])
    campaign.source.raise_if_any(_check_rain_funds(client, campaign, validated))

    changes = list(_with_affected_strategies(campaign, steps, validated))
    warnings = [*lint.warnings(campaign), *lint.date_warnings(campaign, changes, zone, datetime.now(UTC))]
    return Plan([step for _, step in steps], changes, warnings, reason)


def _steps(client: Client, campaign: Campaign, zone: str) -> Iterator[tuple[KeyPath, Step]]:
    """The steps in order: each refers only to earlier ones, and budgets are set before anything pays."""
    name = campaign.campaign
    for index, budget in enumerate(campaign.budgets):
        yield ("budgets", index), PutBudget(client, Budget(campaign=name, **budget.model_dump()))
    for index, award in enumerate(campaign.awards):
        yield ("awards", index), PutDefinition(client, "award", messages.award_message(award, name))
    for index, strategy in enumerate(campaign.strategies):
        put = PutDefinition(client, "strategy", messages.strategy_message(strategy, campaign, zone))
        yield ("strategies", index), put
        yield ("strategies", index, "blacklist"), AddToBlacklist(client, strategy, put)
    for index, activity in enumerate(campaign.activities):
        yield (
            ("activities", index),
            PutDefinition(client, "activity", messages.activity_message(activity, name, zone)),
        )
    for index, rebate in enumerate(campaign.rebates):
        yield ("rebates", index), PutDefinition(client, "rebate", messages.rebate_message(rebate, name, zone))
    for index, rain in enumerate(campaign.rains):
        yield ("rains", index), PutDefinition(client, "rain", messages.rain_message(rain, name, zone))


def _check_rain_funds(
    client: Client, campaign: Campaign, validated: list[Change | None]
) -> Iterator[Violation]:
    new = {change.id for change in validated if change and (change.kind, change.action) == ("rain", "create")}
    needed: Counter[tuple[str, str]] = Counter()
    for index, rain in enumerate(campaign.rains):
        if rain.id in new:
            needed[rain.company, rain.unit] += rain.total
            balance = client.credit.get_balance(company_id=rain.company, unit=rain.unit).balance
            if balance < (total := needed[rain.company, rain.unit]):
                has, needs = amount_text(balance, rain.unit), amount_text(total, rain.unit)
                fund = shlex.join([rain.company, "--unit", rain.unit, "--amount", str(total - balance)])
                cause = f"{rain.company} has {has}, and needs {needs}; run `windfall fund {fund}`"
                yield ("rains", index, "total"), cause


def _suite_zone(client: Client) -> str:
    """The zone that the suite fills in for an activity that names none."""
    unused = uuid.uuid4().hex
    probe = Activity(id=unused, strategy_id=unused)
    filled_in: Activity = client.activity.put_activity(activity=probe, validate_only=True).activity
    return filled_in.timezone


def _to_violation(path: KeyPath, refusal: Refusal) -> Violation:
    if isinstance(refusal, InvalidArgument):
        if refusal.metadata["field"] in ("target", "reason"):
            raise refusal  # the mistake is in the command's options, not in the file
        return checks.to_violation(path, refusal)
    return (*path, "id") if isinstance(refusal, OwnedByAnotherCampaign) else path, refusal.message


def _with_unit(campaign: Campaign, path: KeyPath, cause: str) -> Violation:
    """The service that refuses a rain's total counts in the unit's smallest part, and doesn't say so."""
    match path:
        case ("rains", int(index), "total") if campaign.rains[index].unit == "CNY":
            return path, f"{cause} (amounts are in fen)"
    return path, cause


def _with_affected_strategies(
    campaign: Campaign, steps: list[tuple[KeyPath, Step]], validated: list[Change | None]
) -> Iterator[Change]:
    """Add the strategies that will copy a changed award. Validation stores no award, so it misses them."""
    awards = {change.id for change in validated if change and change.kind == "award"}
    affected: dict[KeyPath, Change] = {
        ("strategies", index): Change("strategy", strategy.id, "update", NEWER_AWARDS)
        for index, strategy in enumerate(campaign.strategies)
        if awards.intersection(award for _, award in references.award_references(strategy))
    }
    for (path, _), change in zip(steps, validated, strict=True):
        if found := change or affected.get(path):
            yield found
