"""A service's copy of who is frozen. The credit service decides that, and tells the others.

A use case reads the copy in its own transaction, together with rows that it reads anyway. No replica has
anything to cache or to catch up with.
"""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import sqlalchemy as sa

from windfall.errors import UserFrozen, unwrap
from windfall.sharding import slot_of
from windfall.store.schema import Schema
from windfall.store.store import Store
from windfall.store.table import Table
from windfall.store.transaction import Tx
from windfall.store.use_case import UseCase, metric_label
from windfall.store.view import View
from windfall.values import Micros


class FreezeState(NamedTuple):
    id: str  # the user's. It is named so that a subquery can tell it from another table's `user_id`.
    changes: int = 0  # how often they have been frozen or unfrozen, which orders news that arrives late
    updated_at: Micros = 0

    @property
    def is_frozen(self) -> bool:
        return self.changes % 2 == 1


IS_FROZEN = sa.column("changes") % 2 == 1


class FrozenUsers:
    """A service whose rows are not stored by user needs the whole list `in_every_database`."""

    def __init__(self, schema: Schema, *, in_every_database: bool = False) -> None:
        name, key, indexes = "frozen_users", ("id",), [("updated_at",)]
        self.table: Table[FreezeState] = (
            schema.everywhere(name, FreezeState, lambda state: state, key=key, indexes=indexes)
            if in_every_database
            else schema.shard(name, FreezeState, key=key, indexes=indexes)
        )

    def load(self, view: View, user_ids: Iterable[str]) -> None:
        view.load(self.table, zip(user_ids))

    def lock(self, tx: Tx, user_ids: Iterable[str], *, shared: bool = True) -> None:
        tx.lock(self.table, zip(user_ids), shared=shared)

    def has(self, view: View, user_id: str) -> bool:
        state = view.get(self.table, (user_id,))
        return state is not None and state.is_frozen

    def refuse_if_frozen(self, view: View, user_id: str) -> None:
        """Call it after looking for the request's previous result, which a frozen user still gets."""
        if self.has(view, user_id):
            raise UserFrozen(user_id=user_id)

    @metric_label("apply_freezes")
    def apply(self, tx: Tx, states: list[FreezeState]) -> list[bool]:
        """The use case. Returns whether each state was news."""
        self.lock(tx, (state.id for state in states), shared=False)
        return [self.advance(tx, state) for state in states]

    def advance(self, tx: Tx, state: FreezeState) -> bool:
        before = tx.get(self.table, (state.id,))
        if is_news := state.changes > (before.changes if before else 0):
            (tx.put if before else tx.add)(self.table, state._replace(updated_at=tx.now))
        return is_news

    async def store_all(
        self, store: Store, states: Sequence[FreezeState], use_case: UseCase[FreezeState, bool] | None = None
    ) -> None:
        """A service that has more to do in the transaction gives a use case that calls `apply`."""
        apply = use_case or self.apply
        if self.table.place.slotted:
            writes = [store.write_all(apply, states, slot=lambda state: slot_of(state.id), critical=True)]
        else:
            writes = [shard.write_all(apply, states, critical=True) for shard in store.shards]
        for outcome in chain(*await asyncio.gather(*writes)):
            unwrap(outcome)
