import inspect

import pytest
from typer.main import get_command

from driver.descriptors import METHODS
from tests.contract.shapes import takes_request_id, writes
from tests.harness.calls import rpcs_called_by
from windfall.cli import main
from windfall.cli.repeating import Writes

# Other commands that don't call a suite may write to its databases, and need a note too.
NEITHER_CALL_NOR_WRITE = {
    "audit",
    "dev",
    "gateway",
    "health",
    "player-page",
    "schema",
    "serve",
    "simulate",
    "token",
}
ONLY_VALIDATE = {"export"}  # each write that they send has `validate_only`


def commands(group, above=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield above + name, command


def test_exactly_the_commands_that_write_say_how_to_repeat_them():
    writing, noted, lacking_an_id = set(), set(), set()
    for name, command in commands(get_command(main._app(""))):
        called = [METHODS[rpc] for rpc in rpcs_called_by(inspect.unwrap(command.callback))]
        if any(map(writes, called)) or not (called or name in NEITHER_CALL_NOR_WRITE):
            writing.add(name)
        if command.epilog:
            noted.add(name)
        if any(map(takes_request_id, called)) and "--request-id" not in (command.epilog or ""):
            lacking_an_id.add(name)
    assert writing - ONLY_VALIDATE == noted, "give it the RequestId option, or a note in cli/repeating.py"
    assert lacking_an_id == {"demo"}


@pytest.mark.parametrize(
    ("arguments", "repeat"),
    [
        ("fund a", "fund a --request-id 7"),
        ("fund a --request-id 7", "fund a --request-id 7"),
        ("fund a --request-id=7", "fund a --request-id=7"),
        ("fund --amount 7 -- -a", "fund --amount 7 --request-id 7 -- -a"),
    ],
)
def test_the_repeat_has_the_id_once(arguments, repeat):
    run = Writes()
    run.pin("--request-id", 7)
    assert run.repeat_command(arguments.split()) == f"windfall {repeat}"
