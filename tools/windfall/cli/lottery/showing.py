"""`windfall lottery list` and `show`, and how the other commands print a lottery."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated

import typer

from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, OnlyCampaign, Target
from windfall.cli.output import (
    all_money,
    counted,
    enum_word,
    moment,
    money,
    out,
    print_json,
    print_table,
    printable,
)
from windfall.client import Client
from windfall.values import MAX_BATCH

LotteryId = Annotated[str, typer.Argument(metavar="LOTTERY", help="The lottery's id.")]


@dataclass(frozen=True)
class LotteryResult:
    status: pb.LotteryStatus
    winners: list[pb.LotteryWinner]


def list_lotteries(
    target: Target,
    campaign: OnlyCampaign = "",
    as_json: AsJson = False,
) -> None:
    """List the lotteries, with their prices and how far each has got."""
    with connect(target) as client:
        listed = list(client.activity.list_lotteries(campaign=campaign, page_size=MAX_BATCH))
    if as_json:
        print_json(listed)
    elif listed:
        print_table(["lottery", "title", "ticket", "draw", "state"], map(_listing_row, listed))
    else:
        out.print("There are no lotteries.")


def show(lottery_id: LotteryId, target: Target, as_json: AsJson = False) -> None:
    """Show a lottery's state, what it has published, and its winners."""
    with connect(target) as client:
        result = read_result(client, client.activity.get_lottery(lottery_id=lottery_id).status)
    (print_json if as_json else print_result)(result)


def read_result(client: Client, status: pb.LotteryStatus, tier_ids: Collection[str] = ()) -> LotteryResult:
    winners = client.activity.list_lottery_winners(lottery_id=status.lottery_id, page_size=MAX_BATCH)
    return LotteryResult(status, [each for each in winners if not tier_ids or each.tier_id in tier_ids])


def print_result(result: LotteryResult) -> None:
    status = result.status
    print_status(status)
    out.print()
    print_table(["tier", "award", "prizes", "left"], map(_tier_row, status.tiers))
    if result.winners:
        tiers = {tier.id: (rank, tier) for rank, tier in enumerate(status.tiers)}
        by_tier = sorted(result.winners, key=lambda each: tiers[each.tier_id][0])
        out.print()
        print_table(
            ["tier", "winner", "alias", "credit", "note"],
            (_winner_row(each, tiers[each.tier_id][1]) for each in by_tier),
        )


def print_status(status: pb.LotteryStatus) -> None:
    headline = f"{status.lottery_id}: {enum_word(pb.LotteryState, status.state)}"
    if status.entrants_digest:
        headline += f", with {counted(status.entrant_count, 'entrant')}"
        headline += f" and {counted(status.ticket_count, 'ticket')}"
    out.print(printable(headline), style="bold")
    published = {
        "Seed's commitment": status.commitment,
        "Rules commitment": status.rules_commitment,
        "Entries closed": moment(status.close_time) if status.HasField("close_time") else "",
        "Entrants' digest": status.entrants_digest,
        "Public value's source": status.public_value_source,
        "Public value": status.public_value,
        "Seed": status.seed,
    }
    for name, value in published.items():
        if value:
            out.print(printable(f"{name}: {value}"))


def _listing_row(each: pb.LotteryListing) -> Sequence[object]:
    lottery, state = each.lottery, enum_word(pb.LotteryState, each.state)
    draw = moment(lottery.draw_time) if lottery.HasField("draw_time") else "by hand"
    return lottery.id, lottery.title, all_money(lottery.prices) or "free", draw, state


def _tier_row(tier: pb.TierStatus) -> Sequence[object]:
    left = tier.prizes_left if tier.drawn else "not drawn"
    return tier.id, tier.award_title or tier.award_id, tier.winners, left


def _winner_row(winner: pb.LotteryWinner, tier: pb.TierStatus) -> Sequence[object]:
    credit = money(winner.amount, tier.unit) if winner.amount else ""
    return (
        tier.id,
        winner.user_id,
        winner.alias,
        credit,
        "absent, and replaced" if winner.replaced_number else "",
    )
