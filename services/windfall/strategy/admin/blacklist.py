"""Adding users to a strategy's blacklist, removing them, and listing them."""

from typing import NamedTuple

import sqlalchemy as sa

from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.store import Operator, Tx, log_action
from windfall.strategy.tables import BlacklistRow, blacklist, current_versions, strategies

MAX_BLACKLIST_CHANGES = 10_000


class UpdateBlacklistCommand(NamedTuple):
    strategy_id: str
    add: frozenset[str]
    remove: frozenset[str]
    validate_only: bool
    operator: Operator


class UpdateBlacklistResult(NamedTuple):
    added: int
    removed: int


def parse_blacklist_update(call: Call, fields: Fields) -> UpdateBlacklistCommand:
    strategy_id = fields.id("strategy_id")
    add = frozenset(fields.ids("add_user_ids", max_items=MAX_BLACKLIST_CHANGES))
    remove = frozenset(fields.ids("remove_user_ids", max_items=MAX_BLACKLIST_CHANGES))
    if both := add & remove:
        raise fields.invalid("remove_user_ids", f"{min(both)!r} is also in add_user_ids")
    return UpdateBlacklistCommand(
        strategy_id, add, remove, fields.message.validate_only, call.operator(fields)
    )


def update_blacklists(tx: Tx, commands: list[UpdateBlacklistCommand]) -> list[Outcome[UpdateBlacklistResult]]:
    tx.lock(strategies.table, ((each.strategy_id,) for each in commands))
    return tx.each(commands, _update_blacklist)


def _update_blacklist(tx: Tx, command: UpdateBlacklistCommand) -> UpdateBlacklistResult:
    strategy_id = command.strategy_id
    row = tx.get(strategies.table, (strategy_id,))
    if row is None:
        raise NotFound(kind="strategy", id=strategy_id)
    if command.add and not strategies.read(row).message.blacklist_award_id:
        problem = "the strategy has no blacklist award or fallback to give them"
        raise InvalidArgument(field="add_user_ids", problem=problem)
    user_ids = command.add | command.remove
    tx.load(blacklist, [(strategy_id, user_id) for user_id in user_ids])
    present = {user_id for user_id in user_ids if tx.get(blacklist, (strategy_id, user_id))}
    added, removed = command.add - present, command.remove & present
    if not command.validate_only:
        for user_id in added:
            tx.put(blacklist, BlacklistRow(strategy_id, user_id, tx.now))
        for user_id in removed:
            tx.delete(blacklist, (strategy_id, user_id))
        for user_id in sorted(added | removed):
            log_action(
                tx,
                command.operator,
                "add to blacklist" if user_id in added else "remove from blacklist",
                strategy_id,
                campaign=row.campaign,
                user_id=user_id,
                before={"blacklisted": user_id in removed},
                after={"blacklisted": user_id in added},
            )
    return UpdateBlacklistResult(len(added), len(removed))


async def find_blacklist_rows(
    app: App, strategy_id: str, user_id: str, page: Page
) -> tuple[list[BlacklistRow], str]:
    """One of the two ids may be empty."""
    # The key starts with the strategy, so naming each one turns a scan of every list into a few look-ups.
    every_strategy = sa.select(current_versions.c.strategy_id).select_from(sa.table(current_versions.name))
    where: list[sa.ColumnElement[bool]] = [
        blacklist.c.strategy_id.in_([strategy_id] if strategy_id else every_strategy)
    ]
    if user_id:
        where.append(blacklist.c.user_id == user_id)
    return await page.fetch(app.store.catalog, blacklist, *where, order=["strategy_id", "user_id"])
