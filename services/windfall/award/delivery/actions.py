"""The use case that claims, ships, retries, compensates or voids a win: one change to a locked win."""

from collections.abc import Callable
from typing import Any, NamedTuple

from windfall.award.delivery.holding import lock_wins
from windfall.award.domain.wins import Win
from windfall.award.tables import Action, Verb, actions, restocks, wins
from windfall.award.wins.record import save_win
from windfall.errors import NotFound, Outcome
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Operator, Tx, log_action, metric_label, previous_result
from windfall.store.operator_log import differences

Change = Callable[[Tx, Win], Win]


class ActionCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    verb: Verb
    user_id: str
    draw_id: str
    change: Change
    operator: Operator | None  # set if it is for the operators' log

    @property
    def key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.verb, self.idempotency_key.id


class ActionResult(NamedTuple):
    win: Win
    replayed: bool


async def run_action(
    app: App,
    call: Call,
    fields: Fields,
    verb: Verb,
    change: Change,
    operator: Operator | None,
    *parameters: object,
) -> ActionResult:
    """`parameters` go into the request's digest."""
    user_id, draw_id = fields.id("user_id"), fields.id("draw_id")
    idempotency_key = call.idempotency_key(fields, draw_id, *parameters)
    command = ActionCommand(idempotency_key, verb, user_id, draw_id, change, operator)
    return await app.store.of(user_id).write(apply_actions, command)


@metric_label("act")
def apply_actions(tx: Tx, commands: list[ActionCommand]) -> list[Outcome[ActionResult]]:
    keys = [(each.user_id, each.draw_id) for each in commands]
    lock_wins(tx, keys)
    with tx.in_one_statement():
        tx.load(actions, [each.key for each in commands])
        tx.load(restocks, keys)
    return tx.each(commands, _apply_action)


def _apply_action(tx: Tx, command: ActionCommand) -> ActionResult:
    replayed = previous_result(tx, actions, command.key, command.idempotency_key) is not None
    win = tx.get(wins, (command.user_id, command.draw_id))
    if win is None:
        raise NotFound(kind="win", id=command.draw_id)
    if replayed:
        return ActionResult(win, replayed=True)
    tx.add(actions, Action._make((*command.key, command.idempotency_key.digest, command.draw_id, tx.now)))
    before = _loggable(tx, win)
    changed = save_win(tx, command.change(tx, win))
    after = _loggable(tx, changed)
    if command.operator and (changed != win or after != before):
        where: dict[str, Any] = {"campaign": win.campaign, "user_id": win.user_id}
        log_action(
            tx, command.operator, f"{command.verb} win", win.draw_id, **where, **differences(before, after)
        )
    return ActionResult(changed, replayed=False)


def _loggable(tx: Tx, win: Win) -> dict[str, Any]:
    """Neither its code nor its address."""
    values = {name: getattr(win, name) for name in ("state", "tracking", "unit", "amount")}
    return values | {"restock": tx.get(restocks, wins.key_of(win)) is not None}
