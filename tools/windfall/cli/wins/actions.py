"""`windfall wins retry`, `resend` and `compensate`: one change to one win."""

from typing import Annotated

import typer

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, RequestId, Target
from windfall.cli.output import enum_word, out, print_json, printable
from windfall.values import DEFAULT_UNIT, MAX_AMOUNT

User = Annotated[str, typer.Argument(help="The winner.")]
DrawId = Annotated[str, typer.Argument(help="The win's draw id.")]


def retry(
    user: User,
    draw_id: DrawId,
    target: Target,
    reason: Reason = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Call a failed webhook again, or give an expired win a new deadline."""
    with connect(target) as client:
        response = client.award.retry_delivery(
            request_id=request_id, user_id=user, draw_id=draw_id, reason=reason
        )
    print_win(response.win, as_json)


def resend(
    user: User,
    draw_id: DrawId,
    target: Target,
    reason: Reason = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Call a delivered webhook again with the same id, or put a lost parcel back on the list to ship."""
    with connect(target) as client:
        response = client.award.retry_delivery(
            request_id=request_id, user_id=user, draw_id=draw_id, resend=True, reason=reason
        )
    print_win(response.win, as_json)


def compensate(
    user: User,
    draw_id: DrawId,
    amount: Annotated[int, typer.Option(min=1, max=MAX_AMOUNT, help="The credit to pay.")],
    target: Target,
    unit: Annotated[str, typer.Option(help="Its unit.")] = DEFAULT_UNIT,
    not_delivered: Annotated[
        bool, typer.Option("--confirm-not-delivered", help="The receiver or carrier delivered nothing.")
    ] = False,
    reason: Reason = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Pay credit in place of a prize, which is then never delivered."""
    with connect(target) as client:
        response = client.award.compensate_win(
            request_id=request_id,
            user_id=user,
            draw_id=draw_id,
            amount=amount,
            unit=unit,
            confirm_not_delivered=not_delivered,
            reason=reason,
        )
    print_win(response.win, as_json)


def print_win(win: pb.Win, as_json: bool) -> None:
    if as_json:
        print_json(win)
        return
    state = enum_word(pb.WinState, win.state)
    held = ", and held as they are frozen" if win.held else ""
    tracking = f", with the tracking {win.tracking!r}" if win.tracking else ""
    out.print(printable(f"{win.user_id}'s {win.award_id} is {state}{held}{tracking}."))
