"""The faults. Each one lasts until the workload has met it, and is repaired before the next one starts."""

import itertools
import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import TypeVar

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import AdminClient
from redis import Redis

from chaos import probes
from chaos.history import History
from driver.concurrency import at_once, eventually
from localstack import Deployment, Stack, free_port, tool
from localstack.ports import is_free
from localstack.processes import Program, in_parallel
from windfall.client import Client
from windfall.errors import Transient

T = TypeVar("T")

# Each is a method of FaultInjector. Dependencies are slow to restart, so the quick faults recur more often.
KINDS = (
    *("kill_service", "flush_redis", "drop_commits", "pause_service", "stop_redis", "kill_kafka"),
    *("restore_redis", "kill_zookeeper", "drop_connections", "kill_mysql", "rewind", "kill_service"),
    *("drop_commits", "flush_redis", "kill_service", "drop_connections", "restore_redis", "kill_service"),
    *("drop_commits", "kill_service"),
)
# For each consuming service, the services whose events it reads.
EVENT_SOURCES = {
    "credit": ("redpacket", "rebate", "award"),
    "award": ("activity",),
    "activity": ("rebate",),
    "query": ("activity", "award", "redpacket"),
}
PAUSE_SECONDS = 7  # outlasts every lease; the longest is Kafka's session, at 6 s


class MySqlProxy:
    """Toxiproxy, between the services and MySQL."""

    def __init__(self) -> None:
        self.api_port, self.port = free_port(), free_port()
        self.url = f"mysql://windfall:windfall@127.0.0.1:{self.port}"

    def call(self, path: str, method: str = "POST", **body: object) -> None:
        connection = HTTPConnection("127.0.0.1", self.api_port, timeout=60)
        connection.request(method, f"/proxies{path}", json.dumps(body))
        assert connection.getresponse().status < 300
        connection.close()


@contextmanager
def proxied(stack: Stack, name: str) -> Iterator[MySqlProxy]:
    proxy = MySqlProxy()
    command: list[str | Path] = [tool("toxiproxy"), "-host", "127.0.0.1", "-port", str(proxy.api_port)]
    stack.processes.run(
        Program(
            f"toxiproxy-{name}",
            command,
            [proxy.api_port],
            lambda: not is_free(proxy.api_port),
            {"LOG_LEVEL": "fatal"},
        )
    )
    proxy.call("", name="mysql", listen=f"127.0.0.1:{proxy.port}", upstream=f"127.0.0.1:{stack.ports.mysql}")
    yield proxy
    stack.stop(f"toxiproxy-{name}")


class FaultInjector:
    def __init__(
        self, stack: Stack, deployment: Deployment, proxy: MySqlProxy, history: History, random: Random
    ) -> None:
        self.stack, self.deployment, self.proxy = stack, deployment, proxy
        self.history, self.random = history, random
        self.injected: list[str] = []
        self.slowest_return_seconds: dict[str, float] = {}  # by dependency
        self.failures: list[str] = []
        self._services = itertools.cycle(deployment.names)
        self._consumers = itertools.cycle(EVENT_SOURCES)

    def inject(self, kind: str) -> None:
        self._wait_for_operations(100)
        getattr(self, kind)()
        self.injected.append(kind)

    def kill_service(self, service: str | None = None) -> None:
        name = self.random.choice(self.deployment.names[service or next(self._services)])
        self.stack.signal(name, signal.SIGKILL)
        self.stack.start(name)

    def kill_credit(self) -> None:
        self.kill_service("credit")

    def pause_service(self) -> None:
        name = self.random.choice(self.deployment.names[next(self._services)])
        until = time.monotonic() + PAUSE_SECONDS
        self.stack.signal(name, signal.SIGSTOP)
        eventually(lambda: time.monotonic() > until)
        self.stack.signal(name, signal.SIGCONT)

    def flush_redis(self) -> None:
        with Redis.from_url(self.stack.env["WINDFALL_REDIS_URL"]) as redis:
            redis.save()  # the old snapshot that the next restart finds
            redis.flushdb()

    def restore_redis(self) -> None:
        """Restart Redis from a snapshot that is out of date."""
        with Redis.from_url(self.stack.env["WINDFALL_REDIS_URL"]) as redis:
            redis.save()
        self._wait_for_operations(300)
        self.stack.signal("redis", signal.SIGKILL)
        self.stack.start("redis")

    def stop_redis(self) -> None:
        self._kill_and_check_service("redis")

    def kill_kafka(self) -> None:
        self._kill_and_check_service("kafka")

    def kill_zookeeper(self) -> None:
        self._kill_and_check_service("zookeeper")

    def kill_mysql(self) -> None:
        self.stack.signal("mysql", signal.SIGKILL)
        self._restart("mysql")

    def drop_connections(self) -> None:
        for enabled in (False, True):
            self.proxy.call("/mysql", enabled=enabled)

    def drop_commits(self) -> None:
        """Replies are held back and then cut off, so that some are lost after MySQL has committed."""
        self.proxy.call(
            "/mysql/toxics", name="slow", type="latency", stream="downstream", attributes={"latency": 100}
        )
        self._wait_for_operations(1)
        self.drop_connections()
        self.proxy.call("/mysql/toxics/slow", "DELETE")

    def rewind(self) -> None:
        """Reset a consumer group to offset zero, so that it receives every event again."""
        service, namespace = next(self._consumers), self.deployment.env["WINDFALL_NAMESPACE"]
        in_parallel(self.stack.stop, self.deployment.names[service])
        admin = AdminClient({"bootstrap.servers": self.stack.env["WINDFALL_KAFKA"]})
        starts = [
            TopicPartition(f"{namespace}.{source}", n, 0)
            for source in EVENT_SOURCES[service]
            for n in range(4)
        ]

        def try_rewind() -> bool:  # Kafka refuses until a killed member's session has expired
            [done] = admin.alter_consumer_group_offsets(
                [ConsumerGroupTopicPartitions(f"{namespace}.{service}", starts)]
            ).values()
            return not done.exception() and not any(each.error for each in done.result().topic_partitions)

        eventually(try_rewind, 60)
        in_parallel(self.stack.start, self.deployment.names[service])

    def _kill_and_check_service(self, dependency: str) -> None:
        """While it is down, five new users must be served at the first try, and players must still win."""
        self.stack.signal(dependency, signal.SIGKILL)
        grabs, draws = self.history.count_wins()
        with self._client() as client:
            outcomes = [outcome for _ in range(5) for outcome in at_once(probes.serves_new_user, [client])]
        if outcomes != [True] * 5:
            self.failures.append(f"grabs or draws failed while {dependency} was down: {outcomes}")
        eventually(lambda: (won := self.history.count_wins())[0] > grabs and won[1] > draws, 60)
        self._restart(dependency)

    def _restart(self, dependency: str) -> None:
        """Start a dependency, and time how long it takes until a new user is served and its probe passes."""
        self.stack.start(dependency)
        restarted_at = time.monotonic()
        with self._client() as client:
            _retry_until_true(lambda: probes.serves_new_user(client))
            has_had_effect = _retry_until_true(
                lambda: probes.BY_DEPENDENCY[dependency](client, self.deployment)
            )
            _retry_until_true(has_had_effect)
        seconds = round(time.monotonic() - restarted_at, 1)
        self.slowest_return_seconds[dependency] = max(self.slowest_return_seconds.get(dependency, 0), seconds)

    def _client(self) -> Client:
        return Client(self.deployment.target, origin="probe")

    def _wait_for_operations(self, operations: int) -> None:
        goal = self.history.answered + operations
        eventually(lambda: self.history.answered >= goal, 300)


def _retry_until_true(attempt: Callable[[], T]) -> T:
    def attempt_once() -> T | None:
        with suppress(Transient):
            return attempt()
        return None

    return eventually(attempt_once, 120)
