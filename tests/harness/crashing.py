"""Makes a process die just after a chosen commit."""

import os

from windfall.award.delivery import webhook
from windfall.store import outbox
from windfall.store.committer import Committer
from windfall.store.use_case import label_of


def die_after_commit(armed):
    """The file `armed` names the commit, as "service use_case"."""
    commit = Committer.run

    def commit_and_die(self, use_case, commands, sent):
        outcomes = commit(self, use_case, commands, sent)
        if armed.read_text() == f"{self.service} {label_of(use_case)}":
            armed.write_text("")
            os._exit(9)
        return outcomes

    Committer.run = commit_and_die
    webhook.LEASE_MARGIN = outbox.LEASE = 0  # so that the next process need not wait
