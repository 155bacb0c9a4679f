"""`windfall odds` and `windfall reveal`."""

import time
from collections.abc import Iterator
from typing import Annotated

import typer

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, StrategyId, Target
from windfall.cli.output import enum_word, err, moment, out, print_json, print_table
from windfall.cli.repeating import writes
from windfall.client import Client
from windfall.errors import VersionInUse

DRAIN_SECONDS = 60

_WHY_NO_DRAWS = {
    "draft": "it is a draft",
    "closed": "it is closed",
    "not_begun": "it has not begun",
    "ended": "it has ended",
    "paused": "it is paused",
    "draw_cap": "its draw_cap is used up",
    "degraded": "a toggle has switched draws off",
}


def odds(
    strategy_id: StrategyId,
    target: Target,
    version: Annotated[int, typer.Option(min=0, help="Default: the version in force.")] = 0,
    activity_id: Annotated[
        str,
        typer.Option("--activity", help="Whose state and budget apply. Default: the only one that uses it."),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the odds as declared and now, what the draws came to, and every version."""
    with connect(target) as client:
        using = (
            [activity_id]
            if activity_id
            else [a.id for a in client.activity.list_activities(strategy_id=strategy_id)]
        )
        activity_id = using[0] if len(using) == 1 else ""
        reply = client.strategy.get_odds(
            strategy_id=strategy_id, version=version, observe=True, activity_id=activity_id
        )
        history = list(client.strategy.list_versions(strategy_id=strategy_id))
    if as_json:
        print_json({"odds": reply, "versions": history, "activity_id": activity_id})
        return
    out.print(f"{strategy_id}, version {reply.version}: {reply.draws:,} draws", style="bold")
    if reply.why_no_draws:
        out.print(f"Activity {activity_id} takes no draws now: {_WHY_NO_DRAWS[reply.why_no_draws]}.")
    elif len(using) > 1:
        out.print(f"The activities {', '.join(using)} use it. Name one with --activity to apply its state.")
    out.print()
    print_table(
        ["prize", "declared", "now", "why not", "stock", "expected", "picked", "won"],
        [_prize_row(each) for each in (*reply.prizes, *reply.consolations)],
    )
    out.print(f"\nExpected and picked count the {reply.ordinary_draws:,} draws that the odds decided.")
    for line in _guarantee_lines(reply):
        out.print(line)
    out.print()
    print_table(
        ["version", "since", "state", "SHA-256 of the seed", "commitment to the rules"],
        map(_version_row, history),
    )


def reveal(
    strategy_id: StrategyId,
    target: Target,
    version: Annotated[int, typer.Option(min=0, help="Default: the version in force.")] = 0,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Retire a version for a copy with a new seed, wait for its draws to finish, and publish its seed."""
    with connect(target) as client, err.status("Draining the version"):
        version = version or client.strategy.get_current_version(strategy_id=strategy_id).version
        writes.pin("--version", version)
        retired = client.strategy.retire_version(strategy_id=strategy_id, version=version, reason=reason)
        current, revealed = (
            retired.current_version,
            _reveal_once_drained(client, strategy_id, version, reason),
        )
    if as_json:
        print_json({"revealed": revealed, "current_version": current})
    else:
        out.print(f"Version {version} of {strategy_id} is retired, and version {current} is in force.")
        out.print(f"  seed    {revealed.seed}\n  SHA-256 {revealed.commitment}")


def _reveal_once_drained(client: Client, strategy_id: str, version: int, reason: str) -> pb.Version:
    deadline = time.monotonic() + DRAIN_SECONDS
    while True:
        try:
            return client.strategy.reveal_seed(
                strategy_id=strategy_id, version=version, reason=reason
            ).version
        except VersionInUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _prize_row(prize: pb.PrizeOdds) -> tuple[object, ...]:
    stock = f"{prize.stock_available:,} of {prize.stock:,}" if prize.HasField("stock") else ""
    if prize.stock_id:
        stock += f" in {prize.stock_id}"
    if prize.HasField("next_release_time"):
        stock += f", more at {moment(prize.next_release_time)}"
    observed = prize.observed
    return (
        prize.prize_id,
        prize.rate,
        prize.rate_now,
        _cause(prize.availability),
        stock,
        f"{observed.expected:,.1f}",
        observed.picked,
        observed.won,
    )


def _guarantee_lines(reply: pb.GetOddsResponse) -> Iterator[str]:
    for milestone, availability in zip(reply.milestones, reply.milestone_availability, strict=False):
        when = milestone.WhichOneof("when") or "at"
        words = {"at": "Draw", "every": "Every multiple of draw", "from_draw": "From draw"}[when]
        promise = f" is not promised now ({cause})" if (cause := _cause(availability)) else ""
        yield f"{words} {getattr(milestone, when):,}: one of {', '.join(milestone.award_ids)}{promise}."
    for each in reply.pity:
        promise = f"within {each.draws_to_go:,} draws"
        if cause := _cause(each.availability):
            promise = f"is not promised now ({cause})"
        elif each.pity.soft_from:
            promise += f", {each.pity.soft_step} likelier each from {each.pity.soft_from}"
        yield f"Pity: one of {', '.join(each.pity.award_ids)} {promise}."
        if better := each.pity.also_reset_by_award_ids:
            yield f"  A win of {' or '.join(better)} counts too."
        if featured := each.pity.featured_award_ids:
            yield f"  After any other of them, the next is {' or '.join(featured)}."


def _cause(availability: pb.Availability.ValueType) -> str:
    return "" if availability == pb.AVAILABILITY_AVAILABLE else enum_word(pb.Availability, availability)


def _version_row(version: pb.Version) -> tuple[object, ...]:
    state = "revealed" if version.seed else "retired" if version.HasField("retire_time") else "in force"
    return version.version, moment(version.create_time), state, version.commitment, version.rules_commitment
