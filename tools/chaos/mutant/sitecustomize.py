"""Injects the bug that $MUTANT names into any service that has this folder on its PYTHONPATH."""

import os
import threading
import uuid
from typing import Any

from windfall.award import privacy
from windfall.award.remedies import granting
from windfall.credit import events
from windfall.credit.ledger.posting import grant_credit
from windfall.store.committer import Committer
from windfall.store.freezes import FrozenUsers

real_grant_command, real_run = events._grant_command, Committer.run


def without_deduplication(origin: str, kind: str, payout: Any) -> Any:
    return real_grant_command(
        origin, kind, payout._replace(cause_id=uuid.uuid4().hex, shown_id=payout.shown_id or payout.cause_id)
    )


def reply_before_commit(self: Committer, use_case: Any, commands: list[Any], committed_rows: Any) -> Any:
    if use_case is not grant_credit or commands[0].idempotency_key.origin != "chaos":
        return real_run(self, use_case, commands, committed_rows)
    with self.engine.connect() as connection:  # rolled back
        outcomes = use_case(self.begin(connection), commands)
    threading.Timer(2, real_run, [self, use_case, commands, []]).start()
    return outcomes


def do_nothing(*arguments: Any, **named: Any) -> Any:
    return None


if os.environ["MUTANT"] == "no_deduplication":
    events._grant_command = without_deduplication
elif os.environ["MUTANT"] == "careless_remedies":
    FrozenUsers.refuse_if_frozen = do_nothing  # type: ignore[method-assign]
    granting.log_action = do_nothing  # type: ignore[attr-defined]
    privacy._erase_win = do_nothing
else:
    Committer.run = reply_before_commit  # type: ignore[method-assign]
