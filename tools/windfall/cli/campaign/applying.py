"""Making a suite match a campaign file: validate every call first, and only then make the calls."""

import shlex
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.cli.campaign import checks, lint, references
from windfall.cli.campaign.changes import Change
from windfall.cli.campaign.display import amount_text
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.prices import locate_price
from windfall.cli.campaign.problems import KeyPath, Violation
from windfall.cli.campaign.sections import messages_in
from windfall.cli.campaign.steps import NEWER_AWARDS, AddToBlacklist, PutBudget, PutDefinition
from windfall.client import Client
from windfall.errors import InvalidArgument, OwnedByAnotherCampaign, Refusal

Step = PutDefinition | AddToBlacklist | PutBudget

_NAME_NO_UNIT = "unit", "stock", "strategy"  # so their Put takes no `assumed_units`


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
    zone = campaign.timezone or _suite_zone(client)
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

    changes = list(_with_copiers_of_awards(campaign, steps, validated))
    warnings = [*lint.warnings(campaign), *lint.date_warnings(campaign, changes, zone, datetime.now(UTC))]
    return Plan([step for _, step in steps], changes, warnings, reason)


def _steps(client: Client, campaign: Campaign, zone: str) -> Iterator[tuple[KeyPath, Step]]:
    units = [unit.id for unit in campaign.units]
    for path, kind, message in messages_in(campaign, zone):
        if kind == "budget":
            yield path, PutBudget(client, message, units)
            continue
        step = PutDefinition(client, kind, message, () if kind in _NAME_NO_UNIT else units)
        yield path, step
        if kind == "strategy":
            yield (*path, "blacklist"), AddToBlacklist(client, campaign.strategies[int(path[1])], step)


def _check_rain_funds(
    client: Client, campaign: Campaign, validated: list[Change | None]
) -> Iterator[Violation]:
    new = {change.id for change in validated if change and (change.kind, change.action) == ("rain", "create")}
    needed: Counter[tuple[str, str]] = Counter()
    for index, rain in enumerate(campaign.rains):
        if rain.id in new:
            needed[rain.company, rain.unit] += rain.total
            try:
                balance, first = (
                    client.credit.get_balance(company_id=rain.company, unit=rain.unit).balance,
                    "",
                )
            except InvalidArgument as refusal:
                if refusal.metadata["field"] != "unit":
                    raise
                balance, first = 0, "the unit is new, so first apply the file without this rain, and then "
            if balance < (total := needed[rain.company, rain.unit]):
                has, needs = amount_text(balance, rain.unit), amount_text(total, rain.unit)
                fund = shlex.join([rain.company, "--unit", rain.unit, "--amount", str(total - balance)])
                cause = f"{rain.company} has {has}, and needs {needs}; {first}run `windfall fund {fund}`"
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
    """A service knows neither where the file names a unit, nor that it can declare one."""
    if path[-1] == "unit" and "declared units" in cause:
        cause += "; to add one, list it under `units`"
    match path:
        case ("rains", int(index), "total") if campaign.rains[index].unit == "CNY":
            return path, f"{cause} (amounts are in fen)"
        case ("rebates", *within, "credit", "unit"):
            return ("rebates", *within, "unit"), cause
    return locate_price(campaign, path), cause


def _with_copiers_of_awards(
    campaign: Campaign, steps: list[tuple[KeyPath, Step]], validated: list[Change | None]
) -> Iterator[Change]:
    """Add the definitions that will copy a changed award. Validation stores none, so misses them."""
    awards = {change.id for change in validated if change and change.kind == "award"}
    affected: dict[KeyPath, Change] = {
        ("strategies", index): Change("strategy", strategy.id, "update", NEWER_AWARDS["strategy"])
        for index, strategy in enumerate(campaign.strategies)
        if awards.intersection(award for _, award in references.award_references(strategy))
    }
    for index, item in enumerate(campaign.shop):
        if item.award in awards:
            affected["shop", index] = Change("item", item.id, "update", NEWER_AWARDS["item"])
    for index, rebate in enumerate(campaign.rebates):
        if rebate.state != "closed" and awards.intersection(reward.award for reward in rebate.rewards):
            affected["rebates", index] = Change("rebate", rebate.id, "update", NEWER_AWARDS["rebate"])
    for index, lottery in enumerate(campaign.lotteries):
        if awards.intersection(tier.award for tier in lottery.tiers):
            affected["lotteries", index] = Change("lottery", lottery.id, "update", NEWER_AWARDS["lottery"])
    for (path, _), change in zip(steps, validated, strict=True):
        if found := change or affected.get(path):
            yield found
