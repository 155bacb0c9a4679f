"""`windfall dcc`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, Target
from windfall.cli.output import moment, out, print_json, print_table, printable

Key = Annotated[str, typer.Argument(help="Such as degrade.draw; `list` shows them all.")]

dcc = typer.Typer(no_args_is_help=True, help="Show and change live toggles.")


@dcc.command("list")
def list_toggles(target: Target, as_json: AsJson = False) -> None:
    """Show every toggle's value in force."""
    with connect(target) as client:
        toggles = list(client.admin.list_toggles())
    if as_json:
        print_json(toggles)
    else:
        rows = [(t.key, t.value, "set" if t.overridden else "", t.problem or t.description) for t in toggles]
        print_table(["toggle", "value", "", "meaning"], rows)


@dcc.command()
def get(key: Key, target: Target, as_json: AsJson = False) -> None:
    """Show one toggle, and who changed it."""
    with connect(target) as client:
        found = client.admin.get_toggle(key=key)
    if as_json:
        print_json(found)
        return
    toggle = found.toggle
    how = "" if toggle.overridden else ", by default"
    out.print(printable(f"{key} is {toggle.value}{how}. {toggle.problem}".strip()))
    if found.changes:
        rows = [(moment(c.change_time), c.actor, c.value or "(unset)", c.reason) for c in found.changes]
        print_table(["changed", "by", "to", "why"], rows)


@dcc.command("set")
def set_toggle(key: Key, value: str, target: Target, reason: Reason = "", as_json: AsJson = False) -> None:
    """Change a toggle on every replica."""
    with connect(target) as client:
        reply = client.admin.set_toggle(key=key, value=value, reason=reason)
    if as_json:
        print_json(reply)
    else:
        out.print(printable(f"{key} is {value}."))


@dcc.command()
def unset(key: Key, target: Target, reason: Reason = "", as_json: AsJson = False) -> None:
    """Return a toggle to its default."""
    with connect(target) as client:
        reply = client.admin.unset_toggle(key=key, reason=reason)
    if as_json:
        print_json(reply)
    else:
        out.print(printable(f"{key} has its default."))
