"""On a service's path, this puts into it the bug that $MUTANT names."""

import os
import threading
import uuid

from windfall.credit import events
from windfall.credit.grant import grant
from windfall.store.committer import Committer

sound_transfer, sound_run = events._transfer, Committer.run


def without_deduplication(origin, kind, owed):
    return sound_transfer(
        origin, kind, owed._replace(cause_id=uuid.uuid4().hex, shown_id=owed.shown_id or owed.cause_id)
    )


def replying_first(self, use_case, commands, sent):
    if use_case is not grant or commands[0].request.origin != "chaos":
        return sound_run(self, use_case, commands, sent)
    with self.engine.connect() as connection:  # rolled back
        outcomes = use_case(self.begin(connection), commands)
    threading.Timer(2, sound_run, [self, use_case, commands, []]).start()
    return outcomes


if os.environ["MUTANT"] == "no_deduplication":
    events._transfer = without_deduplication
else:
    Committer.run = replying_first
