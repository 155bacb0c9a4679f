"""One replica or one user database fails, and the others must go on serving."""

import itertools
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from google.protobuf.duration_pb2 import Duration

from chaos import probes
from chaos.injector import FaultInjector, retry_until_true
from chaos.proxy import MySqlProxy
from driver.concurrency import eventually
from driver.settings import settings_from
from localstack.processes import Program
from windfall.api.redpacket.v1.redpacket_pb2 import PACKET_STATE_OPEN
from windfall.client import Client
from windfall.redpacket.domain.ids import slot_of_send
from windfall.sharding import Topology, slot_of

FAST_CLOCK = Path(__file__).parents[1] / "fast_clock"
SENDERS = 4  # their calls go twice round the replicas

_numbers = itertools.count()


def freeze_replica(injector: FaultInjector) -> None:
    """A replica of credit stays frozen until a client's calls, and redpacket's own, have all moved."""
    name = injector.next_replica("credit")
    with injector.client() as client, ThreadPoolExecutor(SENDERS) as threads:

        def send_packets() -> bool:
            """All at once, so that the time is that of the move, and not of many calls under load."""
            return all(threads.map(partial(_send_packet, client), [_new_user() for _ in range(SENDERS)]))

        retry_until_true(send_packets)  # so that it has a connection to each replica
        injector.stack.signal(name, signal.SIGSTOP)
        try:
            with _timed(injector, "a frozen replica"):
                retry_until_true(send_packets)
        finally:
            injector.stack.signal(name, signal.SIGCONT)


def cut_user_database(injector: FaultInjector) -> None:
    """The second user database refuses connections or goes silent, and a replica restarts meanwhile."""
    topology = settings_from(injector.deployment.env).topology
    cut = {"refusing": refusing, "silent": silent}[injector.next_of(("silent", "refusing"))]
    with injector.client() as client:

        def play() -> str:
            waiting, user = _user_on(topology, 1), _user_on(topology, 0)
            packet_id = _send_packet(client, user, request_id_on(topology, 0, user))
            client.rebate.check_in(user_id=user, behavior="probe")
            client.activity.draw(user_id=user, activity_id="probe")
            for winner in (waiting, user):
                client.redpacket.grab(packet_id=packet_id, user_id=winner)
            return user

        def wait_until_paid() -> None:
            user = retry_until_true(play)
            retry_until_true(lambda: client.credit.get_balance(user_id=user).balance == 1)

        with cut(injector.proxy):
            with _timed(injector, "losing a user database"):
                wait_until_paid()
                wait_until_paid()  # this payment comes after one that can't be made
            name = injector.next_replica()
            injector.stack.signal(name, signal.SIGKILL)
            injector.stack.start(name)
            wait_until_paid()
        with _timed(injector, "a user database"):
            retry_until_true(lambda: client.credit.grant(user_id=_user_on(topology, 1), amount=1))


def set_clock_ahead(injector: FaultInjector) -> None:
    """The clock of a running replica jumps an hour, past the end of a packet that must stay open."""
    name = injector.next_replica(injector.next_of(("redpacket", "credit", "activity", "rebate", "award")))
    usual = injector.stack.processes.programs[name]
    _restart(injector, replace(usual, env={**usual.env, "PYTHONPATH": str(FAST_CLOCK)}))
    with injector.client() as client:
        packet_id = retry_until_true(lambda: _send_packet(client, _new_user()))
        injector.stack.signal(name, signal.SIGUSR1)
        try:
            eventually(lambda: not usual.is_ready())
            injector.wait_for_operations(200)
            retry_until_true(retry_until_true(lambda: probes.probe_payout(client, injector.deployment)))
        finally:
            injector.stack.signal(name, signal.SIGUSR2)
        eventually(usual.is_ready)
        packet = retry_until_true(lambda: client.redpacket.get_packet(packet_id=packet_id)).packet
    if packet.state != PACKET_STATE_OPEN:
        injector.failures.append(f"a packet expired early while the clock of {name} was fast")


@contextmanager
def refusing(proxy: MySqlProxy) -> Iterator[None]:
    proxy.call("/shard", enabled=False)
    try:
        yield
    finally:
        proxy.call("/shard", enabled=True)


@contextmanager
def silent(proxy: MySqlProxy) -> Iterator[None]:
    """Connections open and stay open, but no answer arrives."""
    proxy.call("/shard/toxics", name="silent", type="timeout", attributes={"timeout": 0})
    try:
        yield
    finally:
        proxy.replace("shard")


@contextmanager
def _timed(injector: FaultInjector, label: str) -> Iterator[None]:
    started, slowest = time.monotonic(), injector.slowest_return_seconds
    yield
    slowest[label] = max(slowest.get(label, 0), round(time.monotonic() - started, 1))


def _restart(injector: FaultInjector, program: Program) -> None:
    injector.stack.stop(program.name)
    injector.stack.processes.run(program)


def _new_user() -> str:
    return f"bystander-{next(_numbers)}"


def _user_on(topology: Topology, database: int) -> str:
    return next(user for user in iter(_new_user, None) if topology.database(slot_of(user)) == database)


def request_id_on(topology: Topology, database: int, sender: str) -> str:
    """One that puts the sender's packet in this database."""
    ids = map(str, itertools.count())
    return next(id for id in ids if topology.database(slot_of_send(sender, id)) == database)


def _send_packet(client: Client, user: str, request_id: str = "") -> str:
    """Two shares of 1, which last for ten minutes."""
    client.credit.grant(user_id=user, amount=2)
    ttl = Duration(seconds=600)
    return client.redpacket.send(request_id=request_id, sender_id=user, total=2, count=2, ttl=ttl).packet.id
