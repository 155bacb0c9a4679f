import gc
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from windfall.cli.output import err, print_json
from windfall.cli.repeating import help_note, writes
from windfall.errors import WindfallError
from windfall.settings import CannotStart

EXIT_ERROR = 2  # 1 is for a check that ran and found a fault
EXIT_INTERRUPTED, EXIT_TERMINATED = 128 + signal.SIGINT, 128 + signal.SIGTERM

# By heading in the help: each command, and the module that has a function or a Typer of its name.
COMMANDS = {
    "Run the suite": {
        "demo": "demo",
        "dev": "serve",
        "serve": "serve",
        "gateway": "gateway",
        "migrate": "serve",
    },
    "Design a campaign": {
        "apply": "commands.apply",
        "export": "commands.export",
        "simulate": "simulate",
        "schema": "commands.schema",
        "player-page": "player_page",
    },
    "Run a campaign": {
        "draw": "commands.raffle",
        "pause": "commands.raffle",
        "resume": "commands.raffle",
        "shop": "commands.shop",
        "redeem": "commands.shop",
        "lottery": "lottery",
        "codes": "codes",
        "wins": "wins",
        "end": "commands.end",
    },
    "Put things right": {
        "freeze": "freezing",
        "unfreeze": "freezing",
        "frozen": "freezing",
        "clawback": "commands.remedies",
        "refund": "commands.remedies",
        "cancel": "commands.remedies",
        "award": "commands.remedies",
        "erase": "commands.erase",
    },
    "Look things up": {
        "search": "commands.search",
        "totals": "commands.search",
        "blacklist": "commands.blacklist",
        "log": "commands.log",
    },
    "Support and finance": {
        "user": "user",
        "statement": "statement",
        "fund": "commands.funds",
        "close": "commands.funds",
    },
    "Operate": {
        "dcc": "commands.dcc",
        "dead-letters": "commands.dead_letters",
        "repair": "maintenance.repair",
        "reindex": "maintenance.reindex",
        "reshard": "maintenance.reshard",
        "archive": "maintenance.archive",
        "token": "commands.token",
        "health": "commands.health",
    },
    "Prove it": {
        "odds": "commands.odds",
        "reveal": "commands.odds",
        "verify": "verify",
        "audit": "maintenance.audit",
    },
}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Imports make no garbage, and looking for it among them, then and at exit, is a third of a short run.
    gc.disable()
    app = _app(sys.argv[1] if sys.argv[1:] else "")
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGTERM, _terminate)
    try:
        app()
    except WindfallError as error:
        err.print(f"error: {error.reason}: {error}", style="red")
        _say_how_to_repeat(error)
        sys.exit(EXIT_ERROR)
    except SystemExit as ending:
        if ending.code in (EXIT_INTERRUPTED, EXIT_TERMINATED):  # Typer turns Ctrl-C into the first
            _say_how_to_repeat(None)
        raise
    except CannotStart as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValidationError as error:  # of the settings; its own text would show their secrets
        _fail("; ".join(_setting_problem(each["loc"], each["msg"]) for each in error.errors()))


def _app(asked_for: str) -> typer.Typer:
    """Importing every command would take longer than running most, so only help and a typo do that."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_windfall)
    listed = [(name, module, heading) for heading in COMMANDS for name, module in COMMANDS[heading].items()]
    for name, module, heading in [each for each in listed if each[0] == asked_for] or listed:
        command = getattr(import_module(f"windfall.cli.{module}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            for each in command.registered_commands:
                assert each.callback
                word = each.name or each.callback.__name__.replace("_", "-")
                each.epilog = help_note(f"{name} {word}", each.callback)
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading, epilog=help_note(name, command))(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # slow to import

        print(f"windfall {version('windfall')}")
        raise typer.Exit


def _windfall(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Red packets, raffles, points and check-in rebates. To see it work, run `windfall demo --keep`."""


def _terminate(number: int, _: Any) -> None:
    """`timeout` and job runners stop a command with SIGTERM, which leaves the same doubt as Ctrl-C."""
    if writes.may_have_written:
        sys.exit(EXIT_TERMINATED)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _say_how_to_repeat(error: WindfallError | None) -> None:
    arguments = sys.argv[1:]
    if not (arguments and writes.is_in_doubt(arguments, error)):
        return
    repeat = writes.repeat_command(arguments)
    err.print(f"It may have taken effect. This command finishes it, and does nothing twice:\n  {repeat}")
    if "--json" in arguments:
        reason, message = (error.reason, error.message) if error else ("INTERRUPTED", "a signal stopped it")
        print_json({"reason": reason, "message": message, "request_id": writes.request_id, "repeat": repeat})


def _setting_problem(place: tuple[int | str, ...], problem: str) -> str:
    return f"WINDFALL_{str(place[0]).upper()}: {problem}" if place else problem.removeprefix("Value error, ")


def _fail(message: str) -> None:
    err.print(f"error: {message}", style="red")
    sys.exit(EXIT_ERROR)
