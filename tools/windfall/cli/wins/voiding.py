"""`windfall wins void`."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import typer

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, DryRun, Reason, RequestId, Target, User, Yes
from windfall.cli.output import confirm, counted, enum_word, err, money, out, print_json, printable
from windfall.cli.wins.requests import request_ids
from windfall.client import Client
from windfall.errors import NotFound
from windfall.values import MAX_BATCH
from windfall.values.win_ids import REDEEMED


def void(
    user: User,
    reason: Reason,
    target: Target,
    draw_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[DRAW]...", help="The wins' draw ids.", show_default=False)
    ] = None,
    every: Annotated[
        bool,
        typer.Option("--all", help="Void every prize that the user has won, but nothing that they bought."),
    ] = False,
    activity: Annotated[str, typer.Option(help="With --all, only this activity's.")] = "",
    restock: Annotated[
        bool, typer.Option("--restock", help="Return each unit to stock, so that it can be won again.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Undo wins for good: take back their credit, and stop the deliveries that have not happened."""
    if every == bool(draw_ids):
        raise typer.BadParameter("give either draw ids or --all")
    if activity and not every:
        raise typer.BadParameter("--activity needs --all")
    chosen = list(dict.fromkeys(draw_ids or ()))
    is_single, done, unknown = len(chosen) == 1, [], []
    with connect(target) as client, request_ids(request_id) as id_for:
        found = {win.draw_id: win for win in _wins_to_void(client, user, activity, restock)} if every else {}
        if found and not dry_run:
            prizes = Counter(win.award_id for win in found.values())
            which = ", ".join(f"{count:,} × {award}" for award, count in prizes.most_common())
            confirm(f"Void {counted(len(found), 'win')} of {user} ({which})? This can't be undone.", yes)
        for draw_id in chosen or found:
            try:
                if dry_run:
                    win = found.get(draw_id) or client.award.get_win(user_id=user, draw_id=draw_id).win
                    win.ClearField("code")  # as in the answer to a void
                    win.ClearField("address")
                else:
                    win = client.award.void_win(
                        request_id=id_for(draw_id),
                        user_id=user,
                        draw_id=draw_id,
                        reason=reason,
                        restock=restock,
                    ).win
            except NotFound as error:
                if is_single:
                    raise
                unknown.append(draw_id)
                err.print(printable(f"error: {error.reason}: {error.message}"), style="red")
                continue
            done.append(win)
            if not as_json:
                _print_void(win, restock, dry_run)
    if as_json:
        print_json(done[0] if is_single else {"dry_run": dry_run, "wins": done, "unknown": unknown})
    elif not is_single:
        _print_totals(user, done, dry_run)
    if unknown:
        raise typer.Exit(1)


def _wins_to_void(client: Client, user: str, activity: str, restock: bool) -> Iterator[pb.Win]:
    if activity:
        client.activity.get_activity(activity_id=activity)  # otherwise a mistyped id would find nothing
    for win in client.award.list_wins(user_id=user, activity_id=activity, page_size=MAX_BATCH):
        is_done = win.state == pb.WIN_STATE_VOIDED and (win.restocked or not restock)
        if win.kind != pb.AWARD_KIND_NOTHING and not (is_done or win.draw_id.startswith(REDEEMED)):
            yield win


def _print_void(win: pb.Win, restock: bool, dry_run: bool) -> None:
    name = f"{win.user_id}'s {win.award_id} ({win.draw_id})"
    would_restock = " Would return any unit that it took to stock." if restock and not win.restocked else ""
    if not dry_run:
        was = enum_word(pb.WinState, win.void.previous_state)
        text = " ".join([f"{name} is voided. It was {was}.", *_effects(win, restock)])
    elif win.state == pb.WIN_STATE_VOIDED:
        text = f"{name} is voided already.{would_restock}"
    else:
        credit = f", and take back up to {money(win.amount, win.unit)}" if win.amount else ""
        state = enum_word(pb.WinState, win.state)
        text = f"Would void {name}, which is {state}{credit}.{would_restock}"
    out.print(printable(text))


def _effects(win: pb.Win, restock: bool) -> Iterator[str]:
    undone = win.void
    if not undone.settled:
        yield f"Its {money(win.amount, win.unit)} are still being taken back."
    elif win.amount:
        short = f", and {money(undone.shortfall, win.unit)} short" if undone.shortfall else ""
        yield f"Credit: {money(undone.recovered, win.unit)} taken back{short}."
    was_delivered = undone.previous_state == pb.WIN_STATE_DELIVERED
    if win.kind == pb.AWARD_KIND_WEBHOOK and undone.may_have_arrived:
        yield "Its webhook was called, so the prize may have arrived: undo it at the receiver."
    if win.kind == pb.AWARD_KIND_PHYSICAL and (was_delivered or undone.may_have_arrived):
        yield f"A parcel was sent{f' ({win.tracking})' if win.tracking else ''}, and may have arrived."
    if win.kind == pb.AWARD_KIND_PHYSICAL and undone.previous_state == pb.WIN_STATE_CLAIMED:
        yield "It may be on a shipping sheet: tell the warehouse."
    if win.kind == pb.AWARD_KIND_CODE and was_delivered:
        yield "Its code was shown, and is not given again: cancel it with its issuer."
    if win.restocked:
        yield "Restocked."
    else:
        yield "Not restocked, as it took nothing from a stock." if restock else "Not restocked."


def _print_totals(user: str, wins: list[pb.Win], dry_run: bool) -> None:
    if not wins:
        out.print(printable(f"Found no wins of {user} to void."))
    elif dry_run:
        out.print(f"{counted(len(wins), 'win')} in all. This was a dry run, and changed nothing.")
    else:
        out.print(f"Voided: {counted(len(wins), 'win')}. Restocked: {sum(w.restocked for w in wins):,}.")
        for unit in sorted({win.unit for win in wins if win.amount}):
            voids = [win.void for win in wins if win.unit == unit]
            recovered, shortfall = (
                sum(each.recovered for each in voids),
                sum(each.shortfall for each in voids),
            )
            out.print(f"Taken back: {money(recovered, unit)}. Shortfall: {money(shortfall, unit)}.")
