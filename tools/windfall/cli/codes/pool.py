"""Adding codes to a pool, and withdrawing them, with a call for each batch."""

from collections.abc import Iterable, Sequence

from windfall.api.award.v1 import award_pb2 as pb
from windfall.client import Client
from windfall.errors import WindfallError
from windfall.settings import CannotStart


def add_codes(
    client: Client, award_id: str, batches: Iterable[Sequence[str]], reason: str, restore: bool, dry_run: bool
) -> pb.AddCodesResponse:
    total = pb.AddCodesResponse()
    for number, batch in enumerate(batches):
        if dry_run and not number:
            _require_dry_runs(client, award_id, batch[0])
        added = client.award.add_codes(
            award_id=award_id, codes=batch, restore_withdrawn=restore, validate_only=dry_run, reason=reason
        )
        total.added_count += added.added_count
        total.restored_count += added.restored_count
        total.still_withdrawn_count += added.still_withdrawn_count
    return total


def _require_dry_runs(client: Client, award_id: str, code: str) -> None:
    """Release 0.1.0 ignores `validate_only`, and would add the codes. It also lacks WithdrawCodes."""
    try:
        client.award.withdraw_codes(award_id=award_id, codes=[code], validate_only=True)
    except WindfallError as error:
        if error.reason != "UNIMPLEMENTED":
            raise
        raise CannotStart("--dry-run needs an award service that is newer than release 0.1.0") from error


def withdraw_codes(
    client: Client, award_id: str, batches: Iterable[Sequence[str]], reason: str, dry_run: bool
) -> pb.WithdrawCodesResponse:
    total = pb.WithdrawCodesResponse()
    for batch in batches:
        withdrawn = client.award.withdraw_codes(
            award_id=award_id, codes=batch, validate_only=dry_run, reason=reason
        )
        total.withdrawn_count += withdrawn.withdrawn_count
        total.already_withdrawn_count += withdrawn.already_withdrawn_count
        total.given_codes.extend(withdrawn.given_codes)
        total.unknown_codes.extend(withdrawn.unknown_codes)
    return total
