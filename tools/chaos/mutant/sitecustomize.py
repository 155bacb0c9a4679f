"""Injects the bug that $MUTANT names into any service that has this folder on its PYTHONPATH."""

import os
import threading
import uuid
from typing import Any

from windfall.credit import events
from windfall.credit.grant import grant
from windfall.store.committer import Committer

real_transfer, real_run = events._transfer, Committer.run


def without_deduplication(origin: str, kind: str, owed: Any) -> Any:
    return real_transfer(
        origin, kind, owed._replace(cause_id=uuid.uuid4().hex, shown_id=owed.shown_id or owed.cause_id)
    )


def reply_before_commit(self: Committer, use_case: Any, commands: list[Any], sent: Any) -> Any:
    if use_case is not grant or commands[0].request.origin != "chaos":
        return real_run(self, use_case, commands, sent)
    with self.engine.connect() as connection:  # rolled back
        outcomes = use_case(self.begin(connection), commands)
    threading.Timer(2, real_run, [self, use_case, commands, []]).start()
    return outcomes


if os.environ["MUTANT"] == "no_deduplication":
    events._transfer = without_deduplication
else:
    Committer.run = reply_before_commit  # type: ignore[method-assign]
