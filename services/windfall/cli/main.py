import sys

import typer
from pydantic import ValidationError

from windfall.cli.apply import apply
from windfall.cli.audit import audit
from windfall.cli.demo import demo
from windfall.cli.options import err
from windfall.cli.serve import dev, migrate, serve
from windfall.errors import WindfallError
from windfall.settings import CannotStart

EXIT_ERROR = 2  # 1 is for a check that ran and found a fault

app = typer.Typer(
    help="Red packets, raffles, points and check-in rebates.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, dev, serve, migrate, apply, audit):
    app.command()(command)


def main() -> None:
    try:
        app()
    except WindfallError as error:
        _fail(f"{error.reason}: {error}")
    except CannotStart as error:
        _fail(str(error))
    except ValidationError as error:  # of the settings; its own text would show their secrets
        _fail("; ".join(_setting_problem(each["loc"], each["msg"]) for each in error.errors()))


def _setting_problem(place: tuple[int | str, ...], problem: str) -> str:
    return f"WINDFALL_{str(place[0]).upper()}: {problem}" if place else problem.removeprefix("Value error, ")


def _fail(message: str) -> None:
    err.print(f"error: {message}", style="red")
    sys.exit(EXIT_ERROR)
