"""`windfall odds` and `windfall reveal`."""

import time
from typing import Annotated

import typer

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target, enum_word, err, moment, out, print_json, print_table
from windfall.client import Client
from windfall.errors import VersionInUse

StrategyId = Annotated[str, typer.Argument(metavar="STRATEGY", help="The strategy's id.")]

DRAIN_SECONDS = 60


def odds(
    strategy_id: StrategyId,
    target: Target,
    version: Annotated[int, typer.Option(min=0, help="Default: the version in force.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Show the odds in force, what the draws came to beside what was expected, and every version."""
    with connect(target) as client:
        reply = client.strategy.get_odds(strategy_id=strategy_id, version=version, observe=True)
        history = list(client.strategy.list_versions(strategy_id=strategy_id))
    if as_json:
        print_json({"odds": reply, "versions": history})
        return
    out.print(f"{strategy_id}, version {reply.version}: {reply.draws:,} draws\n", style="bold")
    print_table(
        ["prize", "declared", "now", "stock", "expected", "picked", "won"],
        [_prize_row(each) for each in (*reply.prizes, *reply.consolations)],
    )
    out.print(f"\nExpected and picked count the {reply.ordinary_draws:,} draws that the odds decided.")
    for milestone in reply.milestones:
        when = milestone.WhichOneof("when") or "at"
        words = {"at": "Draw", "every": "Every multiple of draw", "from_draw": "From draw"}[when]
        out.print(f"{words} {getattr(milestone, when):,}: one of {', '.join(milestone.award_ids)}.")
    for each in reply.pity:
        soft = (
            f", {each.pity.soft_step} likelier each from {each.pity.soft_from}" if each.pity.soft_from else ""
        )
        out.print(f"Pity: one of {', '.join(each.pity.award_ids)} within {each.draws_to_go:,} draws{soft}.")
    out.print()
    print_table(["version", "since", "state", "SHA-256 of the seed"], map(_version_row, history))


def reveal(
    strategy_id: StrategyId,
    target: Target,
    version: Annotated[int, typer.Option(min=0, help="Default: the version in force.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Retire a version for a copy with a new seed, wait for its draws to finish, and publish its seed."""
    with connect(target) as client, err.status("Draining the version"):
        version = version or client.strategy.get_current_version(strategy_id=strategy_id).version
        current = client.strategy.retire_version(strategy_id=strategy_id, version=version).current_version
        revealed = _reveal_once_drained(client, strategy_id, version)
    if as_json:
        print_json({"revealed": revealed, "current_version": current})
    else:
        out.print(f"Version {version} of {strategy_id} is retired, and version {current} is in force.")
        out.print(f"  seed    {revealed.seed}\n  SHA-256 {revealed.commitment}")


def _reveal_once_drained(client: Client, strategy_id: str, version: int) -> pb.Version:
    deadline = time.monotonic() + DRAIN_SECONDS
    while True:
        try:
            return client.strategy.reveal_seed(strategy_id=strategy_id, version=version).version
        except VersionInUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _prize_row(prize: pb.PrizeOdds) -> tuple[object, ...]:
    stock = f"{prize.stock_available:,} of {prize.stock:,}" if prize.HasField("stock") else ""
    if prize.availability != pb.AVAILABILITY_AVAILABLE:
        stock = enum_word(pb.Availability, prize.availability)
    if prize.HasField("next_release_time"):
        stock += f", more at {moment(prize.next_release_time)}"
    observed = prize.observed
    return (
        prize.prize_id,
        prize.rate,
        prize.rate_now,
        stock,
        f"{observed.expected:,.1f}",
        observed.picked,
        observed.won,
    )


def _version_row(version: pb.Version) -> tuple[object, ...]:
    state = "revealed" if version.seed else "retired" if version.HasField("retire_time") else "in force"
    return version.version, moment(version.create_time), state, version.commitment
