import gc
import sys
from importlib import import_module

import typer
from pydantic import ValidationError

from windfall.cli.options import err
from windfall.errors import WindfallError
from windfall.settings import CannotStart

EXIT_ERROR = 2  # 1 is for a check that ran and found a fault

# By heading in the help: each command, and the module that has a function or a Typer of its name.
COMMANDS = {
    "Run the suite": {"demo": "demo", "dev": "serve", "serve": "serve", "migrate": "serve"},
    "Design a campaign": {"apply": "apply", "simulate": "simulate", "schema": "schema"},
    "Run a campaign": {
        "draw": "raffle",
        "pause": "raffle",
        "resume": "raffle",
        "codes": "codes",
        "wins": "wins",
    },
    "Look things up": {"search": "search", "totals": "search"},
    "Support and finance": {"user": "user", "statement": "statement", "fund": "funds", "close": "funds"},
    "Operate": {
        "dcc": "dcc",
        "dead-letters": "dead_letters",
        "reindex": "reindex",
        "reshard": "reshard",
        "token": "token",
        "health": "health",
    },
    "Prove it": {"odds": "odds", "reveal": "odds", "verify": "verify", "audit": "audit"},
}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Imports make no garbage, and looking for it among them, then and at exit, is a third of a short run.
    gc.disable()
    app = _app(sys.argv[1] if sys.argv[1:] else "")
    gc.freeze()
    gc.enable()
    try:
        app()
    except WindfallError as error:
        _fail(f"{error.reason}: {error}")
    except CannotStart as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValidationError as error:  # of the settings; its own text would show their secrets
        _fail("; ".join(_setting_problem(each["loc"], each["msg"]) for each in error.errors()))


def _app(asked_for: str) -> typer.Typer:
    """Importing every command would take longer than running most, so only help and a typo do that."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Red packets, raffles, points and check-in rebates.")(lambda: None)
    listed = [(name, module, heading) for heading in COMMANDS for name, module in COMMANDS[heading].items()]
    for name, module, heading in [each for each in listed if each[0] == asked_for] or listed:
        command = getattr(import_module(f"windfall.cli.{module}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(command)
    return app


def _setting_problem(place: tuple[int | str, ...], problem: str) -> str:
    return f"WINDFALL_{str(place[0]).upper()}: {problem}" if place else problem.removeprefix("Value error, ")


def _fail(message: str) -> None:
    err.print(f"error: {message}", style="red")
    sys.exit(EXIT_ERROR)
