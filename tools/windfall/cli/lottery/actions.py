"""`windfall lottery enter`, `close`, `draw`, `replace` and `cancel`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.lottery.showing import LotteryId, print_result, print_status, read_result
from windfall.cli.options import AsJson, Reason, RequestId, Segments, Target, User, Yes
from windfall.cli.output import all_money, confirm, counted, out, print_json, printable

TIMEOUT_SECONDS = 600  # each of these may read every entrant


def enter(
    lottery_id: LotteryId,
    user: Annotated[str, typer.Option(help="Who enters.")],
    target: Target,
    tickets: Annotated[int, typer.Option(min=1, max=10_000, help="How many tickets.")] = 1,
    segments: Segments = None,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Enter a user, who pays the price of the tickets, as their app would."""
    with connect(target) as client:
        entered = client.activity.enter_lottery(
            request_id=request_id, user_id=user, lottery_id=lottery_id, tickets=tickets, segments=segments
        )
    if as_json:
        print_json(entered)
        return
    paid, held = all_money(entered.paid) or "nothing", counted(entered.entrant.tickets, "ticket")
    out.print(printable(f"{user} paid {paid}, and holds {held} under the alias {entered.entrant.alias}."))


def close(
    lottery_id: LotteryId, target: Target, reason: Reason = "", yes: Yes = False, as_json: AsJson = False
) -> None:
    """Close a lottery's entries now, and publish the digest of its entrants."""
    confirm(f"Close {lottery_id}? It can't be reopened.", yes)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        status = client.activity.close_lottery(lottery_id=lottery_id, reason=reason).status
    (print_json if as_json else print_status)(status)


def draw(
    lottery_id: LotteryId,
    target: Target,
    tier: Annotated[list[str] | None, typer.Option(help="Only this tier. Repeatable. Default: all.")] = None,
    public_value: Annotated[str, typer.Option(help="The value that the lottery's source names.")] = "",
    reason: Reason = "",
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Draw a lottery, or some of its tiers, and show the winners."""
    value = f" with the public value {public_value!r}" if public_value else ""
    confirm(f"Draw {', '.join(tier or ['every tier'])} of {lottery_id}{value}? It can't be undone.", yes)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        drawn = client.activity.draw_lottery(
            lottery_id=lottery_id, tier_ids=tier, public_value=public_value, reason=reason
        )
        result = read_result(client, drawn.status, tier or ())
    (print_json if as_json else print_result)(result)


def replace(
    lottery_id: LotteryId,
    user: User,
    reason: Reason,
    target: Target,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Void an absent winner's win, and give their prize to the next entrant who has not won."""
    confirm(f"Take the prize of {user} in {lottery_id} away? It can't be undone.", yes)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        done = client.activity.replace_winner(lottery_id=lottery_id, user_id=user, reason=reason)
    if as_json:
        print_json(done)
    elif done.HasField("replacement"):
        out.print(printable(f"{done.replacement.user_id} wins {done.replaced.tier_id} in place of {user}."))
    else:
        out.print(printable(f"{user} loses {done.replaced.tier_id}, and no entrant is left to win it."))


def cancel(
    lottery_id: LotteryId, reason: Reason, target: Target, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Cancel a lottery that has not been drawn, and refund its entries."""
    confirm(f"Cancel {lottery_id}? It can't be undone.", yes)
    with connect(target, timeout=TIMEOUT_SECONDS) as client:
        status = client.activity.cancel_lottery(lottery_id=lottery_id, reason=reason).status
    if as_json:
        print_json(status)
    else:
        out.print(printable(f"Cancelled {lottery_id}. Whatever was paid for its tickets has been refunded."))
