"""The blocking half of a lane: one batch, one transaction, one commit."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from windfall.errors import Internal, Outcome, Unavailable, WindfallError
from windfall.store import engines
from windfall.store.outbox import pack
from windfall.store.schema import OutboxRow
from windfall.store.transaction import Tx
from windfall.store.use_case import UseCase

log = logging.getLogger(__name__)

C = TypeVar("C")
T = TypeVar("T")

ATTEMPTS = 4


@dataclass
class Committer:
    service: str
    engine: sa.Engine
    begin: Callable[[sa.Connection], Tx]

    def run(self, use_case: UseCase[C, T], commands: list[C], sent: list[OutboxRow]) -> Sequence[Outcome[T]]:
        """Committed parcels are added to `sent`. A faulty command is halved away from its neighbours."""
        try:
            return self._commit(use_case, commands, sent)
        except Unavailable as outage:
            return [outage] * len(commands)
        except Exception as fault:
            if middle := len(commands) // 2:
                first, rest = commands[:middle], commands[middle:]
                return [*self.run(use_case, first, sent), *self.run(use_case, rest, sent)]
            if isinstance(fault, WindfallError):
                return [fault]
            log.exception("%s failed", getattr(use_case, "__qualname__", use_case))
            return [Internal()]

    def _commit(
        self, use_case: UseCase[C, T], commands: list[C], sent: list[OutboxRow], setbacks: Sequence[type] = ()
    ) -> Sequence[Outcome[T]]:
        committing = False
        try:
            with self.engine.begin() as connection:
                tx = self.begin(connection)
                outcomes = use_case(tx, commands)
                assert len(outcomes) == len(commands)
                parcels = pack(tx, self.service)
                tx.flush()
                committing = True
        except DBAPIError as error:
            stale = error.connection_invalidated and not setbacks
            # Counted by kind: a duplicate key is a bug only if it keeps coming, whatever waits came first.
            attempt = setbacks.count(type(error)) + 1
            # After a lost COMMIT the outcome is unknown, and only the caller's retry may settle it.
            if not committing and attempt < ATTEMPTS and (stale or engines.is_contention(error)):
                return self._commit(use_case, commands, sent, [*setbacks, type(error)])
            if not engines.is_outage(error):
                raise
            problem = "lost the reply to a COMMIT" if committing else "can't write"
            log.warning("%s %s: %s", self.engine.url.database, problem, error.orig)
            raise Unavailable from error
        sent += parcels
        return outcomes
