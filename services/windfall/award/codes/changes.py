"""The use cases behind AddCodes and WithdrawCodes.

Both lock the award's row, as allotting a code does, so a code is either given or withdrawn, and never both.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from windfall.award.codes.spellings import Spellings
from windfall.award.delivery.code_pool import last_position
from windfall.award.domain.codes import visible_code
from windfall.award.tables import WITHDRAWN, Code, CodeChange, CodeVerb, awards, code_changes, codes
from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.store import Operator, Tx, log_action
from windfall.store.operator_log import Values


class AddCodesCommand(NamedTuple):
    award_id: str
    spellings: Spellings
    operator: Operator
    restore_withdrawn: bool
    validate_only: bool


class AddCodesResult(NamedTuple):
    added_count: int
    restored_count: int
    still_withdrawn_count: int


class WithdrawCodesCommand(NamedTuple):
    award_id: str
    texts: list[str]
    spellings: Spellings
    operator: Operator
    validate_only: bool


class WithdrawCodesResult(NamedTuple):
    withdrawn_count: int
    already_withdrawn_count: int
    given: list[Code]
    unknown: list[str]


def add_codes(tx: Tx, commands: list[AddCodesCommand]) -> list[Outcome[AddCodesResult]]:
    positions = _lock_pools(tx, commands)

    def add_to_pool(tx: Tx, command: AddCodesCommand) -> AddCodesResult:
        award_id, position = command.award_id, positions[command.award_id]
        _require_pool(tx, award_id, position)
        counts: Counter[str] = Counter()
        with tx.dry_run(discard=command.validate_only):
            for code, keys in command.spellings.items():
                held = _held(tx, award_id, keys)
                if any(row.draw_id != WITHDRAWN for row in held):
                    continue
                if held and not command.restore_withdrawn:
                    counts["still withdrawn"] += 1
                elif held and held[0].code == code:
                    _change_code(tx, held[0], "restore", command.operator.actor)
                    counts["restored"] += 1
                else:  # a withdrawn code that has invisible characters comes back without them, as a new one
                    counts["added"] += 1
                    tx.add(codes, Code(award_id, code, position + counts["added"]))
            if counts["added"] or counts["restored"]:
                after = {
                    "codes": position + counts["added"],
                    "added": counts["added"],
                    "restored": counts["restored"],
                }
                _log_codes(tx, command, "add codes", {"codes": position}, after)
        if not command.validate_only:
            positions[award_id] += counts["added"]
        return AddCodesResult(counts["added"], counts["restored"], counts["still withdrawn"])

    return tx.each(commands, add_to_pool)


def withdraw_codes(tx: Tx, commands: list[WithdrawCodesCommand]) -> list[Outcome[WithdrawCodesResult]]:
    positions = _lock_pools(tx, commands)

    def withdraw(tx: Tx, command: WithdrawCodesCommand) -> WithdrawCodesResult:
        _require_pool(tx, command.award_id, positions[command.award_id])
        named = {text: _named_by(tx, command, text) for text in command.texts}
        held = dict.fromkeys(row for rows in named.values() for row in rows)
        free = [row for row in held if not row.draw_id]
        if free and not command.validate_only:
            for row in free:
                _change_code(tx, row, "withdraw", command.operator.actor)
            _log_codes(tx, command, "withdraw codes", {}, {"withdrawn": len(free)})
        return WithdrawCodesResult(
            withdrawn_count=len(free),
            already_withdrawn_count=sum(row.draw_id == WITHDRAWN for row in held),
            given=[row for row in held if row.draw_id not in ("", WITHDRAWN)],
            unknown=[text for text, rows in named.items() if not rows],
        )

    return tx.each(commands, withdraw)


def _log_codes(
    tx: Tx, command: AddCodesCommand | WithdrawCodesCommand, action: str, before: Values, after: Values
) -> None:
    """Only counts are logged, as a code is a secret."""
    campaign = tx.one(awards.table, (command.award_id,)).campaign
    log_action(tx, command.operator, action, command.award_id, campaign=campaign, before=before, after=after)


def _named_by(tx: Tx, command: WithdrawCodesCommand, text: str) -> list[Code]:
    """A stored near-duplicate names only itself, so that it can be withdrawn while its clean twin stays."""
    code = visible_code(text)
    keys = command.spellings[code]
    return _held(tx, command.award_id, [text] if text != code and text in keys else keys)


def _lock_pools(tx: Tx, commands: list[AddCodesCommand] | list[WithdrawCodesCommand]) -> dict[str, int]:
    """Loads the commands' codes too. Returns each pool's last position."""
    tx.lock(awards.table, [(each.award_id,) for each in commands])
    tx.load(
        codes, [(each.award_id, key) for each in commands for keys in each.spellings.values() for key in keys]
    )
    return {each.award_id: last_position(tx, each.award_id) for each in commands}


def _require_pool(tx: Tx, award_id: str, size: int) -> None:
    row = tx.get(awards.table, (award_id,))
    if row is None:
        raise NotFound(kind="award", id=award_id)
    if not (size or awards.read(row).message.HasField("code")):
        raise InvalidArgument(field="award_id", problem=f"{award_id!r} is not a code award")


def _held(tx: Tx, award_id: str, keys: Iterable[str]) -> list[Code]:
    return [row for key in keys if (row := tx.get(codes, (award_id, key)))]


def _change_code(tx: Tx, code: Code, verb: CodeVerb, origin: str) -> None:
    tx.put(codes, code._replace(draw_id=WITHDRAWN if verb == "withdraw" else "", updated_at=tx.now))
    tx.add(code_changes, CodeChange(code.award_id, code.position, tx.new_id(), verb, origin, tx.now))
