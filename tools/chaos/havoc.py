"""The faults. Each lasts until work has met it, and is healed before the next."""

import itertools
import json
import signal
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import AdminClient
from redis import Redis

from chaos import signs
from driver.concurrency import at_once, eventually
from localstack import free_port, tool
from localstack.ports import is_free
from localstack.processes import Program, in_parallel
from windfall.client import Client
from windfall.errors import Transient

# Dependencies are slow to restart, so the quick faults come round more often.
KINDS = (
    *("kill_service", "flush_redis", "drop_commits", "pause_service", "stop_redis", "kill_kafka"),
    *("restore_redis", "kill_zookeeper", "drop_connections", "kill_mysql", "rewind", "kill_service"),
    *("drop_commits", "flush_redis", "kill_service", "drop_connections", "restore_redis", "kill_service"),
    *("drop_commits", "kill_service"),
)
SOURCES = {
    "credit": ("redpacket", "rebate", "award"),
    "award": ("activity",),
    "activity": ("rebate",),
    "query": ("activity", "award", "redpacket"),
}
PAST_ITS_LEASES_SECONDS = 7  # Kafka's session is the longest, at 6


class Proxy:
    """Toxiproxy, between the services and MySQL."""

    def __init__(self):
        self.api, self.port = free_port(), free_port()
        self.url = f"mysql://windfall:windfall@127.0.0.1:{self.port}"

    def call(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self.api, timeout=60)
        connection.request(method, f"/proxies{path}", json.dumps(body))
        assert connection.getresponse().status < 300
        connection.close()


@contextmanager
def proxied(stack, name):
    proxy = Proxy()
    command = [tool("toxiproxy"), "-host", "127.0.0.1", "-port", str(proxy.api)]
    stack.processes.run(
        Program(
            f"toxiproxy-{name}", command, [proxy.api], lambda: not is_free(proxy.api), {"LOG_LEVEL": "fatal"}
        )
    )
    proxy.call("", name="mysql", listen=f"127.0.0.1:{proxy.port}", upstream=f"127.0.0.1:{stack.ports.mysql}")
    yield proxy
    stack.stop(f"toxiproxy-{name}")


class Havoc:
    def __init__(self, stack, deployment, proxy, history, random):
        self.stack, self.deployment, self.proxy = stack, deployment, proxy
        self.history, self.random = history, random
        self.struck, self.recoveries, self.failures = [], {}, []
        self._victims = itertools.cycle(deployment.names)
        self._consumers = itertools.cycle(SOURCES)

    def strike(self, kind):
        self._after(100)
        getattr(self, kind)()
        self.struck.append(kind)

    def kill_service(self, service=None):
        name = self.random.choice(self.deployment.names[service or next(self._victims)])
        self.stack.signal(name, signal.SIGKILL)
        self.stack.start(name)

    def kill_credit(self):
        self.kill_service("credit")

    def pause_service(self):
        name, until = (
            self.random.choice(self.deployment.names[next(self._victims)]),
            time.monotonic() + PAST_ITS_LEASES_SECONDS,
        )
        self.stack.signal(name, signal.SIGSTOP)
        eventually(lambda: time.monotonic() > until)
        self.stack.signal(name, signal.SIGCONT)

    def flush_redis(self):
        with Redis.from_url(self.stack.env["WINDFALL_REDIS_URL"]) as redis:
            redis.save()  # the old snapshot that the next restart finds
            redis.flushdb()

    def restore_redis(self):
        with Redis.from_url(self.stack.env["WINDFALL_REDIS_URL"]) as redis:
            redis.save()
        self._after(300)
        self.stack.signal("redis", signal.SIGKILL)
        self.stack.start("redis")

    def stop_redis(self):
        self._without("redis")

    def kill_kafka(self):
        self._without("kafka")

    def kill_zookeeper(self):
        self._without("zookeeper")

    def kill_mysql(self):
        self.stack.signal("mysql", signal.SIGKILL)
        self._restart("mysql")

    def drop_connections(self):
        for enabled in (False, True):
            self.proxy.call("/mysql", enabled=enabled)

    def drop_commits(self):
        """Replies are held back and then cut off, so that some are lost after MySQL has committed."""
        self.proxy.call(
            "/mysql/toxics", name="slow", type="latency", stream="downstream", attributes={"latency": 100}
        )
        self._after(1)
        self.drop_connections()
        self.proxy.call("/mysql/toxics/slow", "DELETE")

    def rewind(self):
        service, namespace = next(self._consumers), self.deployment.env["WINDFALL_NAMESPACE"]
        in_parallel(self.stack.stop, self.deployment.names[service])
        admin = AdminClient({"bootstrap.servers": self.stack.env["WINDFALL_KAFKA"]})
        starts = [
            TopicPartition(f"{namespace}.{source}", n, 0) for source in SOURCES[service] for n in range(4)
        ]

        def rewound():  # it is refused while a killed member's session lasts
            [done] = admin.alter_consumer_group_offsets(
                [ConsumerGroupTopicPartitions(f"{namespace}.{service}", starts)]
            ).values()
            return not done.exception() and not any(each.error for each in done.result().topic_partitions)

        eventually(rewound, 60)
        in_parallel(self.stack.start, self.deployment.names[service])

    def _without(self, dependency):
        """Five users in a row are served at the first try, and the players go on winning."""
        self.stack.signal(dependency, signal.SIGKILL)
        grabs, draws = self.history.won()
        with self._client() as client:
            outcomes = [outcome for _ in range(5) for outcome in at_once(signs.serves, [client])]
        if outcomes != [True] * 5:
            self.failures.append(f"grabs or draws failed while {dependency} was down: {outcomes}")
        eventually(lambda: (won := self.history.won())[0] > grabs and won[1] > draws, 60)
        self._restart(dependency)

    def _restart(self, dependency):
        """Service has returned when a new user is served, and what the dependency is for works again."""
        self.stack.start(dependency)
        back = time.monotonic()
        with self._client() as client:
            _patiently(lambda: signs.serves(client))
            _patiently(_patiently(lambda: signs.USES[dependency](client, self.deployment)))
        seconds = round(time.monotonic() - back, 1)
        self.recoveries[dependency] = max(self.recoveries.get(dependency, 0), seconds)

    def _client(self):
        return Client(self.deployment.target, origin="probe")

    def _after(self, operations):
        wanted = self.history.answered + operations
        eventually(lambda: self.history.answered >= wanted, 300)


def _patiently(attempt):
    def quietly():
        with suppress(Transient):
            return attempt()

    return eventually(quietly, 120)
