"""The faults. Each one lasts until the workload has met it, and is repaired before the next one starts."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from chaos.faults import failovers, lost_events, outages, partial_outages, upgrades
from chaos.injector import FaultInjector

Fault: TypeAlias = Callable[[FaultInjector], None]

# Release 0.1.0 must go before any new feature is used. A rewind and a repair read all history, so they
# come as soon as those features have left some.
FAULTS: tuple[Fault, ...] = (
    upgrades.roll_back_and_forward,
    outages.kill_service,
    outages.flush_redis,
    outages.drop_commits,
    outages.pause_service,
    outages.stop_redis,
    outages.rewind,
    lost_events.add_partitions,
    lost_events.pass_retention,
    outages.restore_redis,
    lost_events.delete_topics,
    outages.kill_kafka,
    outages.kill_zookeeper,
    outages.drop_connections,
    partial_outages.freeze_replica,
    partial_outages.cut_user_database,
    partial_outages.set_clock_ahead,
    outages.kill_mysql,
    failovers.switch_mysql,
    failovers.kill_primary,
    failovers.freeze_primary,
    upgrades.migrate_behind_audit,
)
# Each turn of these takes another form: a database that refuses, and the other consumers.
OTHER_FORMS: tuple[Fault, ...] = (partial_outages.cut_user_database, *[outages.rewind] * 3)
# These take seconds, and what they hit is a matter of chance, so a long run repeats them, by these weights.
REPEATED: dict[Fault, int] = {
    outages.kill_service: 14,
    outages.drop_connections: 6,
    outages.drop_commits: 4,
    outages.flush_redis: 3,
    outages.restore_redis: 2,
    outages.kill_mysql: 2,
    outages.pause_service: 2,
}


def plan(count: int, random: Random) -> list[Fault]:
    """Each fault once in each form, and then the repeated ones at random."""
    repeats = random.choices(list(REPEATED), list(REPEATED.values()), k=count)
    return [*FAULTS, *OTHER_FORMS, *repeats][:count]
