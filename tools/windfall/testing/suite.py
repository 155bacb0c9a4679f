"""`EmbeddedSuite`, which the fixture yields."""

import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from windfall.cli import campaign, services
from windfall.client import Client
from windfall.runtime.auditor import Auditor
from windfall.settings import CannotStart

SETTLE_SECONDS = 60

_WINDFALL = sys.executable, "-P", "-m", "windfall.cli"  # -P, or a caller's own modules could shadow ours


class EmbeddedSuite:
    """`windfall dev` on a free port. It has a process of its own, so it shares no event loop with a test."""

    def __init__(self, data: Path | str) -> None:
        self.data = Path(data)

    def __enter__(self) -> Self:
        command = [*_WINDFALL, "dev", "--data", str(self.data), "--port", "0"]
        with ExitStack() as stack:
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            assert process.stdout
            if not (announcement := process.stdout.readline()):
                raise CannotStart("`windfall dev` did not start; its standard error says why")
            self.target = announcement.split()[-1]
            self.client = stack.enter_context(Client(self.target, origin="tests"))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def apply(self, file: Path | str) -> None:
        """Make the suite match a campaign file."""
        campaign.apply(self.client, campaign.load(Path(file)))

    def settle(self) -> None:
        """Wait for the events so far to be applied, so that wins are recorded and credit has arrived."""
        with closing(Auditor(services.embedded_settings(self.data), services.load())) as auditor:
            if not auditor.wait_for_events(SETTLE_SECONDS):
                raise TimeoutError(f"events are still waiting after {SETTLE_SECONDS} seconds")
