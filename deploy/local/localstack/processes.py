"""Starting, stopping and signalling the programs of a stack, by name."""

import os
import shlex
import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from xmlrpc.client import Fault

from localstack.commands import StackError, exports
from localstack.ports import is_free
from localstack.supervisord import Supervisord

T = TypeVar("T")


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]  # run in a folder of the program's name
    ports: Sequence[int]
    is_ready: Callable[[], bool]
    env: Mapping[str, str] = field(default_factory=dict)
    priority: int = 1  # at shutdown, higher ones stop first
    niceness: int = 0  # from when it is ready, so that a restart doesn't queue behind the running programs


class Processes:
    def __init__(self, supervisord: Supervisord) -> None:
        self._supervisord = supervisord
        self.programs: dict[str, Program] = {}

    def run(self, program: Program) -> None:
        """Start a program, unless it is running already, and wait until it is ready."""
        home = self._supervisord.folder / program.name
        home.mkdir(exist_ok=True)
        # A script, because the shell can quote any path or value, and supervisord's config cannot.
        command = shlex.join(map(str, program.command))
        (home / "run.sh").write_text(
            f"cd {shlex.quote(str(home))} || exit\n{exports(program.env)}exec {command}\n"
        )
        self._supervisord.add(program.name, priority=program.priority)
        self.programs[program.name] = program
        self.start(program.name)

    def start(self, name: str) -> None:
        program = self.programs[name]
        if not self.pid(name):
            require_free(dict.fromkeys(program.ports, name))
            self._supervisord.rpc.startProcess(name, False)
        self._supervisord.wait(name, program.is_ready, alive=lambda: bool(self.pid(name)))
        if program.niceness and (pid := self.pid(name)):
            os.setpriority(os.PRIO_PGRP, pid, program.niceness)  # its group holds all its threads

    def stop(self, name: str) -> None:
        if self.pid(name):
            with suppress(Fault):  # it ended by itself just now
                self._supervisord.rpc.signalProcess(name, "CONT")  # a paused process would not see SIGTERM
                self._supervisord.rpc.stopProcess(name, False)
            self._wait_for_exit(name)

    def signal(self, name: str, number: int) -> None:
        if not self.pid(name):
            raise StackError(f"{name} is not running")
        self._supervisord.rpc.signalProcess(name, str(int(number)))
        if number == signal.SIGKILL:
            self._wait_for_exit(name)

    def pid(self, name: str) -> int:
        """0 if the program is not running."""
        if name not in self.programs:
            raise StackError(f"no process is named {name!r}; there are {', '.join(self.programs)}")
        return int(self._supervisord.rpc.getProcessInfo(name)["pid"])

    def _wait_for_exit(self, name: str) -> None:
        self._supervisord.wait(name, lambda: not self.pid(name), goal="stop")


def require_free(owners: Mapping[int, str]) -> None:
    if taken := [f"port {port}, for {name}, is taken" for port, name in owners.items() if not is_free(port)]:
        raise StackError(
            f"{'; '.join(taken)}. Is another checkout's stack up? `lsof -i :PORT` names the owner."
        )


def in_parallel(action: Callable[[T], None], items: Iterable[T]) -> None:
    """Let every action end, then report all that failed."""
    with ThreadPoolExecutor(32) as threads:
        outcomes = [threads.submit(action, item) for item in items]
    failures = []
    for outcome in outcomes:
        try:
            outcome.result()
        except StackError as failure:
            failures.append(str(failure))
    if failures:
        raise StackError("\n".join(dict.fromkeys(failures)))
