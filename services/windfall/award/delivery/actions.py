"""The use case behind ClaimWin, ShipWin, RetryDelivery and CompensateWin: one change to a locked win."""

from collections.abc import Callable
from typing import NamedTuple

from windfall.award.domain.wins import Win
from windfall.award.tables import Action, Verb, actions, wins
from windfall.award.wins.record import save_win
from windfall.errors import NotFound, Outcome
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values import Micros


class ActionCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    verb: Verb
    user_id: str
    draw_id: str
    change: Callable[[Win, Micros], Win]

    @property
    def key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.verb, self.idempotency_key.id


class ActionResult(NamedTuple):
    win: Win
    replayed: bool


@metric_label("act")
def apply_actions(tx: Tx, commands: list[ActionCommand]) -> list[Outcome[ActionResult]]:
    tx.lock(wins, [(each.user_id, each.draw_id) for each in commands])
    tx.load(actions, [each.key for each in commands])
    return tx.each(commands, _apply_action)


def _apply_action(tx: Tx, command: ActionCommand) -> ActionResult:
    replayed = previous_result(tx, actions, command.key, command.idempotency_key) is not None
    win = tx.get(wins, (command.user_id, command.draw_id))
    if win is None:
        raise NotFound(kind="win", id=command.draw_id)
    if replayed:
        return ActionResult(win, replayed=True)
    tx.add(actions, Action._make((*command.key, command.idempotency_key.digest, command.draw_id, tx.now)))
    return ActionResult(save_win(tx, command.change(win, tx.now)), replayed=False)
