"""What a fault can act on, and how it waits for the workload."""

import signal
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from typing import TypeVar

from chaos import probes
from chaos.history import History
from chaos.proxy import MySqlProxy
from driver.concurrency import at_once, eventually
from localstack import Deployment, Stack
from localstack.failover import ReplicatedMySql
from windfall.client import Client
from windfall.errors import Transient

T = TypeVar("T")


class FaultInjector:
    def __init__(
        self,
        stack: Stack,
        deployment: Deployment,
        proxy: MySqlProxy,
        history: History,
        random: Random,
        replicated_mysql: ReplicatedMySql | None = None,
    ) -> None:
        self.stack, self.deployment, self.proxy = stack, deployment, proxy
        self.history, self.random = history, random
        self.replicated_mysql = replicated_mysql  # in place of the stack's, if the run has failovers
        self.injected: list[str] = []
        self.slowest_return_seconds: dict[str, float] = {}  # by dependency
        self.failures: list[str] = []
        self._turns: Counter[tuple[str, ...]] = Counter()

    def inject(self, fault: Callable[["FaultInjector"], None]) -> None:
        self.wait_for_operations(100)
        fault(self)
        self.injected.append(fault.__name__)

    def process_of(self, dependency: str) -> str:
        """Its name for `Stack.signal` and the like. MySQL's changes with each failover."""
        mysql = self.replicated_mysql
        return mysql.primary.name if mysql and dependency == "mysql" else dependency

    def next_of(self, choices: Iterable[str]) -> str:
        """Each of the choices in turn."""
        key = tuple(choices)
        self._turns[key] += 1
        return key[(self._turns[key] - 1) % len(key)]

    def next_replica(self, service: str | None = None) -> str:
        """A replica of the service or, by default, of each service in turn."""
        return self.random.choice(self.deployment.names[service or self.next_of(self.deployment.names)])

    def kill_and_check_service(self, dependency: str) -> None:
        """While it is down, five new users must be served at the first try, and players must still win."""
        self.stack.signal(dependency, signal.SIGKILL)
        grabs, draws = self.history.count_wins()
        with self.client() as client:
            outcomes = [outcome for _ in range(5) for outcome in at_once(probes.serves_new_user, [client])]
        if outcomes != [True] * 5:
            self.failures.append(f"grabs or draws failed while {dependency} was down: {outcomes}")
        eventually(lambda: (won := self.history.count_wins())[0] > grabs and won[1] > draws, 60)
        self.restart(dependency)

    def restart(self, dependency: str) -> None:
        self.stack.start(self.process_of(dependency))
        self.time_return(dependency)

    def time_return(self, dependency: str, label: str = "") -> None:
        """Time how long it takes until a new user is served and the dependency's probe passes."""
        restarted_at = time.monotonic()
        with self.client() as client:
            retry_until_true(lambda: probes.serves_new_user(client))
            has_had_effect = retry_until_true(
                lambda: probes.BY_DEPENDENCY[dependency](client, self.deployment)
            )
            retry_until_true(has_had_effect)
        seconds = round(time.monotonic() - restarted_at, 1)
        label = label or dependency
        self.slowest_return_seconds[label] = max(self.slowest_return_seconds.get(label, 0), seconds)

    def client(self) -> Client:
        return Client(self.deployment.target, origin="probe")

    def wait_for_operations(self, operations: int) -> None:
        """The crowd's don't count, as one of its calls would end the wait."""
        goal = self.history.answered_without_crowd + operations
        eventually(lambda: self.history.answered_without_crowd >= goal, 300)


def retry_until_true(attempt: Callable[[], T]) -> T:
    def attempt_once() -> T | None:
        with suppress(Transient):
            return attempt()
        return None

    return eventually(attempt_once, 120)
