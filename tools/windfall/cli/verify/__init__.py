"""`windfall verify`: `proof` gathers a user's draws, `commitments` checks their versions, and `recompute`
checks the draws. `lottery` does all three for a lottery."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target
from windfall.cli.output import out, print_json, printable
from windfall.cli.verify.lottery import LotteryProof, Noted, print_verdict, repeat_draw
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
        typer.Option(help="A seed's SHA-256 that you noted before drawing. Every version needs its own."),
    ] = None,
    rules_commitment: Annotated[
        list[str] | None,
        typer.Option(
            help="A rules commitment that you noted before drawing. It covers the seed too. Every version"
            " needs its own."
        ),
    ] = None,
    lottery: Annotated[str, typer.Option(help="Fetch this lottery's proof.")] = "",
    entrants_digest: Annotated[
        str, typer.Option(help="A lottery's digest that you noted when it closed.")
    ] = "",
    alias: Annotated[str, typer.Option(help="Check that this alias is among a lottery's entrants.")] = "",
    target: Target = "",
    as_json: AsJson = False,
) -> None:
    """Check the seeds, odds and rules against their commitments, and work a user's draws or a lottery out
    again. Exits with 1 if anything was altered, and with 3 if some draws can't be checked yet."""
    if sum(map(bool, (file, user, lottery))) != 1 or not (file or target):
        raise InvalidArgument(
            field="verify", problem="takes a file, or else --user and --target, or --lottery and --target"
        )
    noted_rules = [_parse_hex("--rules-commitment", each) for each in rules_commitment or ()]
    if file:
        proof = Proof.read(file)
    else:
        with connect(target) as client:
            proof = LotteryProof.fetch(client, lottery) if lottery else Proof.fetch(client, user, activity)
    if save:
        proof.write(save)
    noted_seeds = [each.lower() for each in commitment or ()]
    if isinstance(proof, LotteryProof):
        digest = entrants_digest and _parse_hex("--entrants-digest", entrants_digest)
        noted = Noted(noted_seeds, noted_rules, digest, alias and _parse_hex("--alias", alias, digits=20))
        _verify_lottery(proof, noted, as_json)
        return
    if entrants_digest or alias:
        raise InvalidArgument(
            field="verify", problem="takes --entrants-digest and --alias only for a lottery"
        )
    result = recompute(proof, noted_seeds, noted_rules)
    if as_json:
        print_json(result)
    else:
        _print_result(result, {*noted_seeds, *noted_rules})
    if result.faults or result.unchecked or not result.verified:
        raise typer.Exit(EXIT_ALTERED if result.faults else EXIT_UNPROVEN)


def _verify_lottery(proof: LotteryProof, noted: Noted, as_json: bool) -> None:
    verdict = repeat_draw(proof, noted)
    if as_json:
        print_json(verdict)
    elif verdict.faults:
        _print_faults(verdict.faults)
    else:
        print_verdict(verdict)
    if verdict.faults or not verdict.is_drawn:
        raise typer.Exit(EXIT_ALTERED if verdict.faults else EXIT_UNPROVEN)


def _parse_hex(option: str, text: str, digits: int = 64) -> str:
    """A slip in copying must not be reported as a changed version."""
    if not re.fullmatch(f"[0-9a-f]{{{digits}}}", sha := text.strip().lower()):
        raise InvalidArgument(field=option, problem=f"must be {digits} hex digits, not {text!r}")
    return sha


def _print_faults(faults: Sequence[str]) -> None:
    for fault in faults[:MAX_FAULTS_SHOWN]:
        out.print(printable(f"✗ {fault}"), style="red")
    if len(faults) > MAX_FAULTS_SHOWN:
        out.print(f"These are the first {MAX_FAULTS_SHOWN}; --json lists the rest.")


def _print_result(result: VerifyResult, noted: set[str]) -> None:
    _print_faults(result.faults)
    for version, sha in result.commitments.items():
        out.print(f"✓ The seed of {version} has the SHA-256 {sha}.")
    for version, sha in result.rules_commitments.items():
        which = "the rules commitment that you noted," if sha in noted else "its rules commitment,"
        out.print(f"✓ The odds, rules and awards of {version} match {which} {sha}.")
    for version in result.seed_only:
        out.print(
            f"! The proof has only the seed's commitment for {version}, so its odds, rules and awards are"
            " not checked. Either release 0.1.0 made it, or its rules commitment was removed.",
            style="yellow",
        )
    if noted.isdisjoint(result.rules_commitments.values()) and (result.rules_commitments or result.seed_only):
        out.print("If you noted a rules commitment before you drew, check it with --rules-commitment.")
    out.print(f"Draws that come out the same: {result.verified:,}.", style="bold")
    if result.on_trust:
        out.print(
            f"Of those, {result.on_trust:,} rest on the record's word on stock, budgets or the blacklist."
        )
    if result.unchecked:
        out.print(f"Not checked: {result.unchecked:,}, which are unfinished or whose seed is still secret.")
