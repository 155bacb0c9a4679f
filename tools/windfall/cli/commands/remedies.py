"""`windfall clawback`, `refund`, `cancel` and `award`: what an operator takes from a user, or gives."""

from typing import Annotated

import typer

from windfall.api.award.v1.award_pb2 import WIN_STATE_DELIVERED, WinState
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, RequestId, Target, Unit, User
from windfall.cli.output import all_money, counted, enum_word, money, out, print_json, warn
from windfall.cli.user.history import hide_code
from windfall.values import DEFAULT_UNIT, MAX_AMOUNT


def clawback(
    user: User,
    amount: Annotated[
        int, typer.Option(min=1, max=MAX_AMOUNT, help="The most to take, in the unit's smallest part.")
    ],
    reason: Annotated[str, typer.Option(help="Why, for the operators' log and the user's ledger.")],
    target: Target,
    unit: Unit = DEFAULT_UNIT,
    campaign: Annotated[str, typer.Option(help="The campaign whose statement shows it.")] = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Take credit back from a user, as far as their balance allows."""
    with connect(target) as client:
        taken = client.credit.claw_back(
            request_id=request_id, user_id=user, unit=unit, amount=amount, reason=reason, campaign=campaign
        )
    if as_json:
        print_json(taken)
    elif taken.amount == amount:
        out.print(f"Took {money(amount, unit)} from {user}, who has {money(taken.balance, unit)} left.")
    else:
        out.print(f"Took {money(taken.amount, unit)} of {money(amount, unit)} from {user}, who had no more.")


def refund(
    user: User,
    order_id: Annotated[
        str, typer.Argument(metavar="ORDER", help="The exchange's id, from `windfall user`.")
    ],
    reason: Reason,
    target: Target,
    as_json: AsJson = False,
) -> None:
    """Take back the unused draws of one exchange, and refund their share of its price."""
    with connect(target) as client:
        refunded = client.activity.refund_exchange(user_id=user, order_id=order_id, reason=reason)
    if as_json:
        print_json(refunded)
    else:
        verb = "had already got" if refunded.replayed else "got"
        amount = all_money([refunded, *refunded.extra_amounts])
        draws = counted(refunded.draws, "draw")
        out.print(f"{user} {verb} {amount} back, for {draws}.")


def cancel(
    user: User,
    order_id: Annotated[
        str, typer.Argument(metavar="ORDER", help="The redemption's id, from `windfall user`.")
    ],
    reason: Reason,
    target: Target,
    as_json: AsJson = False,
) -> None:
    """Undo a purchase from the shop: void its wins, give the price back, and return the units to stock."""
    with connect(target) as client:
        cancelled = client.award.cancel_redemption(user_id=user, order_id=order_id, reason=reason)
    if as_json:
        print_json(cancelled)
        return
    out.print(f"{user} has the price of {counted(len(cancelled.wins), 'unit')} back.")
    for win in cancelled.wins:
        if win.void.may_have_arrived or win.void.previous_state == WIN_STATE_DELIVERED:
            warn(f"{win.draw_id} had been delivered, or may have been")


def award(
    user: User,
    award_id: Annotated[str, typer.Argument(metavar="AWARD", help="The award's id.")],
    reason: Reason,
    target: Target,
    amount: Annotated[
        int, typer.Option(min=0, max=MAX_AMOUNT, help="Within a credit award's range. Default: at random.")
    ] = 0,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Give a user an award by hand. It is delivered like any win, and takes no stock and no budget."""
    with connect(target) as client:
        win = client.award.grant_award(
            request_id=request_id, user_id=user, award_id=award_id, amount=amount, reason=reason
        ).win
    if as_json:
        print_json(hide_code(win))
    else:
        what = f"{award_id} ({money(win.amount, win.unit)})" if win.amount else award_id
        state = "held, as they are frozen" if win.held else enum_word(WinState, win.state)
        out.print(f"{user} has won {what}. The win is {win.draw_id}, and is {state}.")
