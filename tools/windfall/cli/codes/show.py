"""What `windfall codes` says about a change and a pool."""

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.output import out, print_table
from windfall.cli.spreadsheet.sheet import quoted
from windfall.cli.spreadsheet.showing import some


def print_added(added: pb.AddCodesResponse, count: int, dry_run: bool) -> None:
    out.print(f"{'Would add' if dry_run else 'Added'} {added.added_count:,} of the file's {count:,} codes.")
    if held := count - added.added_count - added.restored_count - added.still_withdrawn_count:
        out.print(f"Already in the pool: {held:,}.")
    if added.restored_count:
        out.print(
            f"Withdrawn earlier, and {'would be' if dry_run else 'now'} put back: {added.restored_count:,}."
        )
    if added.still_withdrawn_count:
        out.print(f"Withdrawn earlier: {added.still_withdrawn_count:,}. Add --restore to put them back.")


def print_withdrawn(withdrawn: pb.WithdrawCodesResponse, count: int, dry_run: bool) -> None:
    verb = "Would withdraw" if dry_run else "Withdrew"
    out.print(f"{verb} {withdrawn.withdrawn_count:,} of the file's {count:,} codes.")
    if withdrawn.already_withdrawn_count:
        out.print(f"Withdrawn earlier: {withdrawn.already_withdrawn_count:,}.")
    if withdrawn.unknown_codes:
        out.print(f"Never in the pool: {some([quoted(code) for code in withdrawn.unknown_codes])}.")
    if given := withdrawn.given_codes:
        out.print(f"Already won, and kept by their winners: {len(given):,}.", style="yellow")
        print_table(["code", "user", "draw"], [(each.code, each.user_id, each.draw_id) for each in given])


def print_pool(award_id: str, pool: pb.GetCodePoolResponse) -> None:
    left = f"{pool.codes_left:,} of {pool.codes_added:,} codes left"
    withdrawn = f" ({pool.codes_withdrawn:,} withdrawn)" if pool.codes_withdrawn else ""
    out.print(f"{award_id} has {left}{withdrawn}, and {pool.wins_waiting:,} wins wait.")
