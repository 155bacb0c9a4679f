"""`windfall wins`: the deliveries that need an operator."""

import typer

from windfall.cli.wins.actions import compensate, resend, retry
from windfall.cli.wins.listing import list_wins
from windfall.cli.wins.shipping import ship
from windfall.cli.wins.voiding import void

wins = typer.Typer(no_args_is_help=True, help="List, ship, retry, resend, compensate and void wins.")
wins.command("list")(list_wins)
for _command in (ship, retry, resend, compensate, void):
    wins.command()(_command)
