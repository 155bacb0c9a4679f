"""Change a strategy's blacklist, and look users up in it."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.store import Key, Tx, View
from windfall.strategy.tables import Listed, blacklist, strategies


class Update(NamedTuple):
    strategy_id: str
    add: frozenset[str]
    remove: frozenset[str]
    validate_only: bool


class Counts(NamedTuple):
    added: int
    removed: int


def listed(keys: Collection[Key], view: View) -> set[Key]:
    """Those of the (strategy, user) keys that are blacklisted. The list's own size plays no part."""
    view.load(blacklist, keys)
    return {key for key in keys if view.get(blacklist, key)}


def update_blacklists(tx: Tx, updates: list[Update]) -> list[Outcome[Counts]]:
    tx.lock(strategies.table, ((each.strategy_id,) for each in updates))
    return tx.each(updates, _update)


def _update(tx: Tx, update: Update) -> Counts:
    strategy_id = update.strategy_id
    row = tx.get(strategies.table, (strategy_id,))
    if row is None:
        raise NotFound(kind="strategy", id=strategy_id)
    if update.add and not strategies.read(row).message.blacklist_award_id:
        problem = "the strategy has no blacklist award or fallback to give them"
        raise InvalidArgument(field="add_user_ids", problem=problem)
    present = {user for _, user in listed([(strategy_id, user) for user in update.add | update.remove], tx)}
    added, removed = update.add - present, update.remove & present
    if not update.validate_only:
        for user_id in added:
            tx.put(blacklist, Listed(strategy_id, user_id, tx.now))
        for user_id in removed:
            tx.delete(blacklist, (strategy_id, user_id))
    return Counts(len(added), len(removed))
