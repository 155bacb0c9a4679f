"""Processes that die or pause, connections that drop, and state that goes back in time."""

import signal
import time

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import AdminClient
from redis import Redis

from chaos.injector import FaultInjector
from chaos.proxy import ROUTES
from driver.concurrency import eventually
from localstack.processes import in_parallel

# For each consuming service, the services whose events it reads.
EVENT_SOURCES = {
    "credit": ("redpacket", "rebate", "award"),
    "award": ("activity",),
    "activity": ("rebate",),
    "query": ("activity", "award", "redpacket"),
}
PAUSE_SECONDS = 7  # outlasts every lease; the longest is Kafka's session, at 6 s


def kill_service(injector: FaultInjector, service: str | None = None) -> None:
    name = injector.next_replica(service)
    injector.stack.signal(name, signal.SIGKILL)
    if all(len(names) > 1 for names in injector.deployment.names.values()):  # or every caller would wait
        injector.wait_for_operations(100)
    injector.stack.start(name)


def kill_credit(injector: FaultInjector) -> None:
    kill_service(injector, "credit")


def pause_service(injector: FaultInjector) -> None:
    name = injector.next_replica()
    until = time.monotonic() + PAUSE_SECONDS
    injector.stack.signal(name, signal.SIGSTOP)
    eventually(lambda: time.monotonic() > until)
    injector.stack.signal(name, signal.SIGCONT)


def flush_redis(injector: FaultInjector) -> None:
    with Redis.from_url(injector.stack.env["WINDFALL_REDIS_URL"]) as redis:
        redis.save()  # the old snapshot that the next restart finds
        redis.flushdb()


def restore_redis(injector: FaultInjector) -> None:
    """Restart Redis from a snapshot that is out of date."""
    with Redis.from_url(injector.stack.env["WINDFALL_REDIS_URL"]) as redis:
        redis.save()
    injector.wait_for_operations(300)
    injector.stack.signal("redis", signal.SIGKILL)
    injector.stack.start("redis")


def stop_redis(injector: FaultInjector) -> None:
    injector.kill_and_check_service("redis")


def kill_kafka(injector: FaultInjector) -> None:
    injector.kill_and_check_service("kafka")


def kill_zookeeper(injector: FaultInjector) -> None:
    injector.kill_and_check_service("zookeeper")


def kill_mysql(injector: FaultInjector) -> None:
    injector.stack.signal(injector.process_of("mysql"), signal.SIGKILL)
    injector.restart("mysql")


def drop_connections(injector: FaultInjector) -> None:
    for enabled in (False, True):
        injector.proxy.call_each_route(enabled=enabled)


def drop_commits(injector: FaultInjector) -> None:
    """Replies are held back and then cut off, so that some are lost after MySQL has committed."""
    injector.proxy.call_each_route(
        "/toxics", name="slow", type="latency", stream="downstream", attributes={"latency": 100}
    )
    injector.wait_for_operations(1)
    injector.proxy.replace(*ROUTES)


def rewind(injector: FaultInjector) -> None:
    """Reset a consumer group to offset zero, so that it receives every event again."""
    service, namespace = injector.next_of(EVENT_SOURCES), injector.deployment.env["WINDFALL_NAMESPACE"]
    in_parallel(injector.stack.stop, injector.deployment.names[service])
    admin = AdminClient({"bootstrap.servers": injector.stack.env["WINDFALL_KAFKA"]})
    starts = [
        TopicPartition(f"{namespace}.{source}", n, 0) for source in EVENT_SOURCES[service] for n in range(4)
    ]

    def try_rewind() -> bool:  # Kafka refuses until a killed member's session has expired
        [done] = admin.alter_consumer_group_offsets(
            [ConsumerGroupTopicPartitions(f"{namespace}.{service}", starts)]
        ).values()
        return not done.exception() and not any(each.error for each in done.result().topic_partitions)

    eventually(try_rewind, 60)
    in_parallel(injector.stack.start, injector.deployment.names[service])
