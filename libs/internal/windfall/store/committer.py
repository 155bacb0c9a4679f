"""The blocking half of group commit: runs one batch in one transaction."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from windfall.errors import Internal, Outcome, Unavailable, WindfallError
from windfall.store import engines
from windfall.store.outbox import write_events
from windfall.store.schema import OutboxRow
from windfall.store.transaction import Tx
from windfall.store.use_case import UseCase

log = logging.getLogger(__name__)

C = TypeVar("C")
T = TypeVar("T")

MAX_ATTEMPTS = 4


@dataclass
class Committer:
    service: str
    engine: sa.Engine
    begin: Callable[[sa.Connection], Tx]

    def run(
        self, use_case: UseCase[C, T], commands: list[C], committed_rows: list[OutboxRow]
    ) -> Sequence[Outcome[T]]:
        """Run a batch, and add the outbox rows that it commits to `committed_rows`. If the batch fails, halve
        it until the faulty command is alone, so that the others succeed."""
        try:
            return self._commit(use_case, commands, committed_rows)
        except Unavailable as outage:
            return [outage] * len(commands)
        except Exception as fault:
            if middle := len(commands) // 2:
                first, rest = commands[:middle], commands[middle:]
                return [*self.run(use_case, first, committed_rows), *self.run(use_case, rest, committed_rows)]
            if isinstance(fault, WindfallError):
                return [fault]
            log.exception("%s failed", getattr(use_case, "__qualname__", use_case))
            return [Internal()]

    def _commit(
        self,
        use_case: UseCase[C, T],
        commands: list[C],
        committed_rows: list[OutboxRow],
        failures: Sequence[type] = (),
    ) -> Sequence[Outcome[T]]:
        committing = False
        try:
            with self.engine.begin() as connection:
                tx = self.begin(connection)
                outcomes = use_case(tx, commands)
                assert len(outcomes) == len(commands)
                outbox_rows = write_events(tx, self.service)
                tx.flush()
                committing = True
        except DBAPIError as error:
            stale = error.connection_invalidated and not failures
            # Count attempts for each type of error, so that lock waits don't use up a duplicate key's.
            attempt = failures.count(type(error)) + 1
            # After a lost COMMIT the outcome is unknown. Only the caller's own retry can safely find out.
            if not committing and attempt < MAX_ATTEMPTS and (stale or engines.is_contention(error)):
                return self._commit(use_case, commands, committed_rows, [*failures, type(error)])
            if not engines.is_outage(error):
                raise
            problem = "lost the reply to a COMMIT" if committing else "can't write"
            log.warning("%s %s: %s", self.engine.url.database, problem, error.orig)
            raise Unavailable from error
        committed_rows += outbox_rows
        return outcomes
