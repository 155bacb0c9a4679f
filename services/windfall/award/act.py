"""ClaimWin, ShipWin, RetryDelivery and CompensateWin: one step on one win, under its lock."""

from collections.abc import Callable
from typing import NamedTuple

from windfall.award.domain.wins import Win
from windfall.award.record import save
from windfall.award.tables import Action, Verb, actions, wins
from windfall.errors import NotFound, Outcome
from windfall.store import IdempotencyKey, Key, Tx, previous_result
from windfall.values import Micros


class Act(NamedTuple):
    request: IdempotencyKey
    verb: Verb
    user_id: str
    draw_id: str
    step: Callable[[Win, Micros], Win]

    @property
    def key(self) -> Key:
        return self.user_id, self.request.origin, self.verb, self.request.id


class Acted(NamedTuple):
    win: Win
    replayed: bool


def act(tx: Tx, acts: list[Act]) -> list[Outcome[Acted]]:
    tx.lock(wins, [(each.user_id, each.draw_id) for each in acts])
    tx.load(actions, [each.key for each in acts])
    return tx.each(acts, _act)


def _act(tx: Tx, wanted: Act) -> Acted:
    replayed = previous_result(tx, actions, wanted.key, wanted.request) is not None
    win = tx.get(wins, (wanted.user_id, wanted.draw_id))
    if win is None:
        raise NotFound(kind="win", id=wanted.draw_id)
    if replayed:
        return Acted(win, replayed=True)
    tx.add(actions, Action._make((*wanted.key, wanted.request.digest, wanted.draw_id, tx.now)))
    return Acted(save(tx, wanted.step(win, tx.now)), replayed=False)
