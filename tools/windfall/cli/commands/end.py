"""`windfall end`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import typer

from windfall.api.activity.v1.activity_pb2 import DrawsTotal
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, CampaignId, DryRun, Reason, Target, Yes
from windfall.cli.output import confirm, counted, err, money, out, print_json, print_table
from windfall.cli.statement import TIMEOUT_SECONDS
from windfall.cli.statement.build import PrizeLine, StatementNote, still_owed
from windfall.client import Client


@dataclass(frozen=True)
class Ended:
    campaign: str
    dry_run: bool
    closed_activity_ids: list[str]
    closed_item_ids: list[str]
    closed_rain_ids: list[str]
    closed_rebate_ids: list[str]
    refunded_draws: list[DrawsTotal]
    unused_draws: list[DrawsTotal]
    undelivered_wins: list[PrizeLine]
    unpaid_credit: list[StatementNote]
    closed_lottery_ids: list[str]
    cancelled_lottery_ids: list[str]


def end(
    campaign: CampaignId,
    target: Target,
    refund_draws: Annotated[
        bool, typer.Option("--refund-draws", help="Also refund unused draws, and cancel undrawn lotteries.")
    ] = False,
    dry_run: DryRun = False,
    reason: Reason = "",
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Close a campaign's activities, items, lotteries, rains and rebates, and report what is still owed."""
    confirm(f"End {campaign}? Its rains can't be reopened.", yes or dry_run)
    with connect(target, timeout=TIMEOUT_SECONDS) as client, err.status("Going through the campaign"):
        ended = end_campaign(client, campaign, refund_draws, dry_run, reason)
    (print_json if as_json else _show)(ended)


def end_campaign(client: Client, campaign: str, refund_draws: bool, dry_run: bool, reason: str) -> Ended:
    done = client.activity.end_campaign(
        campaign=campaign, refund_draws=refund_draws, validate_only=dry_run, reason=reason
    )
    return Ended(
        campaign,
        dry_run,
        list(done.closed_activity_ids),
        list(done.closed_item_ids),
        list(done.closed_rain_ids),
        list(done.closed_rebate_ids),
        list(done.refunded),
        list(done.unused),
        *still_owed(client, campaign),
        list(done.closed_lottery_ids),
        list(done.cancelled_lottery_ids),
    )


def _show(ended: Ended) -> None:
    closed = {
        "activity": ended.closed_activity_ids,
        "item": ended.closed_item_ids,
        "lottery": ended.closed_lottery_ids,
        "rain": ended.closed_rain_ids,
        "rebate": ended.closed_rebate_ids,
    }
    for kind, ids in closed.items():
        for id in ids:
            out.print(f"{'Would close' if ended.dry_run else 'Closed'} the {kind} {id}.")
    for id in ended.cancelled_lottery_ids:
        out.print(
            f"{'Would cancel and refund' if ended.dry_run else 'Cancelled and refunded'} the lottery {id}."
        )
    if not (any(closed.values()) or ended.cancelled_lottery_ids):
        out.print(f"Nothing of {ended.campaign} was open.")
    for each in ended.refunded_draws:
        verb = "Would have refunded" if ended.dry_run else "Has refunded"
        out.print(f"{verb} {money(int(each.amount), each.unit)} in all, for {_describe_draws(each)}.")
    if owed := list(_owed_rows(ended)):
        out.print()
        print_table(["still owed", "what", "worth"], owed)
    else:
        out.print("Nothing is still owed.")
    if ended.unused_draws:
        out.print("\n--refund-draws gives the buyers their credit back.")


def _owed_rows(ended: Ended) -> Iterator[Sequence[str]]:
    for wins in ended.undelivered_wins:
        what = f"{counted(wins.count, 'win')} of {wins.award_id}"
        yield f"{wins.state} wins", what, money(wins.cost, wins.unit) if wins.cost else ""
    for note in ended.unpaid_credit:
        yield "credit", note.item, money(note.amount, note.unit)
    for id in ended.closed_lottery_ids:
        yield "a draw", f"of the lottery {id}", ""
    for draws in ended.unused_draws:
        yield "unused draws", _describe_draws(draws), money(int(draws.amount), draws.unit)


def _describe_draws(total: DrawsTotal) -> str:
    return f"{counted(total.draws, 'draw')} of {counted(total.exchanges, 'exchange')}"
