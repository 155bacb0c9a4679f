"""`windfall codes`: count an award's pool of codes, or add to it."""

import re
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from windfall.award.delivery.code_pool import MAX_CODES_PER_CALL
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Target, err, out, print_json
from windfall.errors import InvalidArgument
from windfall.values import id_problem

_HEADING = re.compile(r"(\w+[ _])?codes?|\w*码", re.IGNORECASE)
_ROUNDED = re.compile(r"\d\.\d+E\+\d+")


def codes(
    award_id: Annotated[str, typer.Argument(metavar="AWARD", help="A code award's id.")],
    target: Target,
    add: Annotated[Path | None, typer.Option(help="A UTF-8 file of codes, one a line.")] = None,
    as_json: AsJson = False,
) -> None:
    """Count an award's pool of codes, or add to it. Adding a file twice adds nothing."""
    new_codes, added = read_codes(add) if add else [], 0
    with connect(target, timeout=60) as client:
        starts = range(0, len(new_codes), MAX_CODES_PER_CALL)
        for start in track(starts, "Adding", console=err, transient=True, disable=not err.is_terminal):
            batch = new_codes[start : start + MAX_CODES_PER_CALL]
            added += client.award.add_codes(award_id=award_id, codes=batch).added_count
        pool = client.award.get_code_pool(award_id=award_id)
    if as_json:
        print_json({"added_now": added, "pool": pool})
        return
    if add:
        out.print(f"Added {added:,} of the file's {len(new_codes):,} codes.")
    left = f"{pool.codes_left:,} of {pool.codes_added:,} codes left"
    out.print(f"{award_id} has {left}, and {pool.wins_waiting:,} wins wait.")


def read_codes(path: Path) -> list[str]:
    """Every line becomes somebody's prize, so the file is refused if a line may not be a code."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InvalidArgument(field=str(path), problem="is not UTF-8; save it as that") from None
    found = {number: code for number, line in enumerate(lines, 1) if (code := line.strip())}
    for number, code in found.items():
        if problem := _code_problem(code):
            raise InvalidArgument(field=f"{path}:{number}", problem=problem)
    if not found:
        raise InvalidArgument(field=str(path), problem="has no codes")
    return list(found.values())


def _code_problem(code: str) -> str | None:
    if set(code) & set(',;\t"'):
        return "has columns or quotes; keep one bare code a line"
    if _HEADING.fullmatch(code):
        return "looks like a heading; remove it"
    if _ROUNDED.fullmatch(code):
        return "was rounded by a spreadsheet; export the column as text"
    return id_problem(code)
