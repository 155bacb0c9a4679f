"""`windfall user`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target
from windfall.cli.output import print_json
from windfall.cli.user.everything import everything_held
from windfall.cli.user.history import recent_history, request_history
from windfall.cli.user.show import show


def user(
    user_id: Annotated[str, typer.Argument(metavar="ID", help="The user's id.")],
    target: Target,
    request_id: Annotated[str, typer.Option(help="Show only what this request did.")] = "",
    limit: Annotated[
        int, typer.Option(min=1, max=1000, help="The most rows of each kind. Undelivered wins have no limit.")
    ] = 10,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Everything that is held about them, with no limit. It needs --json."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Answer "where is my prize?": a user's credit, quota, rebates, draws, wins and ledger entries."""
    if everything and (request_id or not as_json):
        raise typer.BadParameter("--all needs --json, and can't be combined with --request-id")
    with connect(target) as client:
        if everything:
            print_json(everything_held(client, user_id))
            return
        history = (
            request_history(client, user_id, request_id)
            if request_id
            else recent_history(client, user_id, limit)
        )
    (print_json if as_json else show)(history)
