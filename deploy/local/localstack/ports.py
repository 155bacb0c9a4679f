"""Ports on loopback."""

import os
import random
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from localstack.commands import StackError

HOST = "127.0.0.1"

# Below the range from which the kernel numbers outgoing connections, so that none takes a port
# before its server has bound it, or while a test has that server stopped.
_CANDIDATES = range(20000, 32768)
if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # each keeps to its own, as the others' may be unbound
    _CANDIDATES = _CANDIDATES[int(worker.removeprefix("gw")) % 8 :: 8]
_handed_out: set[int] = set()


def free_port() -> int:
    """A port that nothing listens on, and that this process has not been given before."""
    for port in random.SystemRandom().sample(_CANDIDATES, 1000):  # a test's seed must not choose ports
        if port not in _handed_out and is_free(port):
            _handed_out.add(port)
            return port
    raise StackError(f"found no free port from {_CANDIDATES[0]} to {_CANDIDATES[-1]}")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # as the servers do
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True


@contextmanager
def reserved(ports: Iterable[int]) -> Iterator[None]:
    """Keep outgoing connections off fixed ports that lie in their range, until the servers have bound them.

    Linux gives no connection a port that is bound, yet lets a server bind it while nothing listens there.
    """
    with ExitStack() as held:
        for port in ports if sys.platform == "linux" else ():
            holder = held.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with suppress(OSError):  # its server is up already
                holder.bind((HOST, port))
        yield


@dataclass(frozen=True)
class Ports:
    """Where the four servers listen. The config templates use these names."""

    mysql: int = field(default_factory=free_port)
    redis: int = field(default_factory=free_port)
    kafka: int = field(default_factory=free_port)
    kafka_controller: int = field(default_factory=free_port)
    zookeeper: int = field(default_factory=free_port)
