"""`windfall lottery`: what an operator does from the first entrant to the last winner."""

import typer

from windfall.cli.lottery.actions import cancel, close, draw, enter, replace
from windfall.cli.lottery.importing import import_entrants
from windfall.cli.lottery.showing import list_lotteries, show

lottery = typer.Typer(no_args_is_help=True, help="Show, enter, close, draw and cancel lotteries.")
lottery.command("list")(list_lotteries)
lottery.command("import")(import_entrants)
for _command in (show, enter, close, draw, replace, cancel):
    lottery.command()(_command)
