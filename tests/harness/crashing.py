"""`windfall`, but it dies just after the commit that the file $CRASH_AFTER names, as "service use_case"."""

import os
from pathlib import Path

from windfall.award.delivery import webhook
from windfall.cli.main import main
from windfall.store import outbox
from windfall.store.committer import Committer
from windfall.store.use_case import label_of

ARMED = Path(os.environ["CRASH_AFTER"])
commit = Committer.run


def commit_and_die(self, use_case, commands, sent):
    outcomes = commit(self, use_case, commands, sent)
    if ARMED.read_text() == f"{self.service} {label_of(use_case)}":
        ARMED.write_text("")
        os._exit(9)
    return outcomes


Committer.run = commit_and_die
webhook.LEASE_MARGIN = outbox.LEASE = 0  # so that the next process need not wait
main()
