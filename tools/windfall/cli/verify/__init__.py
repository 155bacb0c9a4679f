"""`windfall verify`: `proof` gathers a user's draws, and `recompute` checks them."""

from pathlib import Path
from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target, out, print_json
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import VerifyResult, recompute
from windfall.errors import InvalidArgument

EXIT_ALTERED, EXIT_UNPROVEN = 1, 3
MAX_FAULTS_SHOWN = 20


def verify(
    file: Annotated[
        Path | None, typer.Argument(help="A proof that --save wrote. It needs no server.")
    ] = None,
    user: Annotated[str, typer.Option(help="Fetch this user's draws.")] = "",
    activity: Annotated[str, typer.Option(help="Only those in this activity.")] = "",
    save: Annotated[Path | None, typer.Option(help="Also write the proof to this file.")] = None,
    commitment: Annotated[
        list[str] | None,
        typer.Option(help="A SHA-256 that you noted before drawing. Every version needs its own."),
    ] = None,
    target: Target = "",
    as_json: AsJson = False,
) -> None:
    """Work a user's draws out again from the revealed seeds. Exits with 1 if a record was altered, and with
    3 if some can't be checked yet."""
    if bool(file) == bool(user) or (user and not target):
        raise InvalidArgument(field="verify", problem="takes a file, or else --user and --target")
    if file:
        proof = Proof.read(file)
    else:
        with connect(target) as client:
            proof = Proof.fetch(client, user, activity)
    if save:
        proof.write(save)
    result = recompute(proof, [each.lower() for each in commitment or ()])
    if as_json:
        print_json(result)
    else:
        _print_result(result)
    if result.faults or result.unchecked or not result.verified:
        raise typer.Exit(EXIT_ALTERED if result.faults else EXIT_UNPROVEN)


def _print_result(result: VerifyResult) -> None:
    for fault in result.faults[:MAX_FAULTS_SHOWN]:
        out.print(f"✗ {fault}", style="red")
    if len(result.faults) > MAX_FAULTS_SHOWN:
        out.print(f"These are the first {MAX_FAULTS_SHOWN}; --json lists the rest.")
    for version, sha in result.commitments.items():
        out.print(f"✓ The seed of {version} has the SHA-256 {sha}.")
    out.print(f"Draws that come out the same: {result.verified:,}.", style="bold")
    if result.on_trust:
        out.print(
            f"Of those, {result.on_trust:,} rest on the record's word on stock, budgets or the blacklist."
        )
    if result.unchecked:
        out.print(f"Not checked: {result.unchecked:,}, which are unfinished or whose seed is still secret.")
