"""The use case behind GrantAward: a win that no draw made."""

from typing import NamedTuple

from windfall.api.award.v1.award_pb2 import Award
from windfall.award.delivery.registry import KINDS
from windfall.award.domain.remedies import Grant
from windfall.award.domain.wins import Win
from windfall.award.tables import grants, wins
from windfall.award.wins.messages import award_granted_event
from windfall.award.wins.record import add_win, new_win
from windfall.errors import InvalidArgument, Outcome
from windfall.raffle.published import without_display
from windfall.store import IdempotencyKey, Operator, Tx, log_action, metric_label, previous_result
from windfall.values.win_ids import GRANTED


class GrantCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    award: Award
    amount: int  # 0 leaves it to chance
    operator: Operator


class GrantResult(NamedTuple):
    win: Win
    replayed: bool


@metric_label("grant")
def grant_awards(tx: Tx, commands: list[GrantCommand]) -> list[Outcome[GrantResult]]:
    return tx.each(commands, _grant_award)


def _grant_award(tx: Tx, command: GrantCommand) -> GrantResult:
    idempotency_key, user_id = command.idempotency_key, command.user_id
    key = user_id, idempotency_key.origin, idempotency_key.id
    if grant := previous_result(tx, grants, key, idempotency_key):
        return GrantResult(tx.one(wins, (user_id, grant.draw_id)), replayed=True)
    award = without_display(command.award)
    unit, amount = award.credit.unit, _amount_of(tx, award, command.amount)
    win = new_win(user_id, GRANTED + tx.new_id(), award, award.campaign, unit, amount, tx.now)
    win = add_win(tx, win, KINDS[win.kind])
    grant = Grant(
        user_id, *idempotency_key, win.draw_id, win.campaign, award.id, award.title, unit, amount, tx.now
    )
    tx.emit(user_id, award_granted_event(tx.add(grants, grant)))
    after = {"award_id": award.id, "state": win.state} | ({"amount": amount, "unit": unit} if amount else {})
    log_action(
        tx, command.operator, "grant award", win.draw_id, campaign=win.campaign, user_id=user_id, after=after
    )
    return GrantResult(win, replayed=False)


def _amount_of(tx: Tx, award: Award, asked: int) -> int:
    least, most = award.credit.min, award.credit.max  # both 0 unless it is of credit
    if asked and not least <= asked <= most:
        problem = (
            f"must be from {least:,} to {most:,}, not {asked:,}" if most else "is only for a credit award"
        )
        raise InvalidArgument(field="amount", problem=problem)
    return asked or tx.random.randint(least, most)
