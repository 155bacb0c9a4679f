"""Making a suite match a campaign file: rehearse every call, and only then make them."""

import uuid
from collections import Counter
from collections.abc import Iterator

from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign import checks, messages, references
from windfall.cli.campaign.changes import Change
from windfall.cli.campaign.model import Campaign
from windfall.cli.campaign.problems import Fault, Place
from windfall.cli.campaign.steps import NEWER_AWARDS, AddToBlacklist, PutBudget, PutDefinition
from windfall.client import Client
from windfall.errors import InvalidArgument, OwnedByAnotherCampaign, Refusal

Step = PutDefinition | AddToBlacklist | PutBudget


def apply(client: Client, campaign: Campaign, dry_run: bool = False) -> list[Change]:
    """Return what changed or, in a dry run, would. It is empty if the suite already matches.

    CampaignError means that nothing was changed. After any other error, applying again finishes the work.
    """
    zone = _suite_zone(client)
    campaign.source.refuse(checks.windows(campaign, zone))
    steps = list(_steps(client, campaign, zone))

    rehearsed: list[Change | None] = []
    faults: list[Fault] = []
    for place, step in steps:
        try:
            if isinstance(step, PutDefinition):
                step.read()
            rehearsed.append(step.run(validate_only=True))
        except Refusal as refusal:
            faults.append(_fault(place, refusal))
    campaign.source.refuse([*faults, *references.faults(client, campaign)])
    campaign.source.refuse(_unaffordable(client, campaign, rehearsed))

    if dry_run:
        return list(_with_strategies_that_follow(campaign, steps, rehearsed))
    return [change for _, step in steps if (change := step.run(validate_only=False))]


def _steps(client: Client, campaign: Campaign, zone: str) -> Iterator[tuple[Place, Step]]:
    """In an order in which nothing refers to what comes later, and nothing pays before its limits are set."""
    name = campaign.campaign
    for index, budget in enumerate(campaign.budgets):
        yield ("budgets", index), PutBudget(client, Budget(campaign=name, **budget.model_dump()))
    for index, award in enumerate(campaign.awards):
        yield ("awards", index), PutDefinition(client, "award", messages.award(award, name))
    for index, strategy in enumerate(campaign.strategies):
        put = PutDefinition(client, "strategy", messages.strategy(strategy, campaign, zone))
        yield ("strategies", index), put
        yield ("strategies", index, "blacklist"), AddToBlacklist(client, strategy, put)
    for index, activity in enumerate(campaign.activities):
        yield (
            ("activities", index),
            PutDefinition(client, "activity", messages.activity(activity, name, zone)),
        )
    for index, rebate in enumerate(campaign.rebates):
        yield ("rebates", index), PutDefinition(client, "rebate", messages.rebate(rebate, name, zone))
    for index, rain in enumerate(campaign.rains):
        yield ("rains", index), PutDefinition(client, "rain", messages.rain(rain, name, zone))


def _unaffordable(client: Client, campaign: Campaign, rehearsed: list[Change | None]) -> Iterator[Fault]:
    new = {change.id for change in rehearsed if change and (change.kind, change.action) == ("rain", "create")}
    needed: Counter[tuple[str, str]] = Counter()
    for index, rain in enumerate(campaign.rains):
        if rain.id in new:
            needed[rain.company, rain.unit] += rain.total
            balance = client.credit.get_balance(company_id=rain.company, unit=rain.unit).balance
            if balance < (total := needed[rain.company, rain.unit]):
                cause = (
                    f"{rain.company} has {balance:,} {rain.unit}, and needs {total:,}; run `windfall fund`"
                )
                yield ("rains", index, "total"), cause


def _suite_zone(client: Client) -> str:
    """The zone that the suite fills in for an activity that names none."""
    unused = uuid.uuid4().hex
    probe = Activity(id=unused, strategy_id=unused)
    filled_in: Activity = client.activity.put_activity(activity=probe, validate_only=True).activity
    return filled_in.timezone


def _fault(place: Place, refusal: Refusal) -> Fault:
    if isinstance(refusal, InvalidArgument):
        if refusal.metadata["field"] == "target":
            raise refusal  # the command's fault, not the file's
        return checks.fault_of(place, refusal)
    return (*place, "id") if isinstance(refusal, OwnedByAnotherCampaign) else place, refusal.message


def _with_strategies_that_follow(
    campaign: Campaign, steps: list[tuple[Place, Step]], rehearsed: list[Change | None]
) -> Iterator[Change]:
    """A rehearsal stores no award, so it cannot see that a strategy will copy a changed one."""
    awards = {change.id for change in rehearsed if change and change.kind == "award"}
    following: dict[Place, Change] = {
        ("strategies", index): Change("strategy", strategy.id, "update", NEWER_AWARDS)
        for index, strategy in enumerate(campaign.strategies)
        if awards.intersection(award for _, award in references.awards_of(strategy))
    }
    for (place, _), change in zip(steps, rehearsed, strict=True):
        if found := change or following.get(place):
            yield found
