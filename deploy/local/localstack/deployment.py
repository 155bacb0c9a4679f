"""The services, a process for each replica."""

import itertools
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from localstack import probes
from localstack.commands import run
from localstack.installations import CHECKOUT, Installation
from localstack.ports import HOST, free_port
from localstack.processes import Processes, Program, in_parallel
from windfall import registry

SERVICES = registry.NAMES
WINDFALL = CHECKOUT.windfall


class Deployment:
    """Services that know each other. Leaving a `with` block stops them, and keeps their data."""

    def __init__(
        self,
        processes: Processes,
        ports: Mapping[str, Sequence[int]],
        env: Mapping[str, str],
        monitored: bool = False,
        web_port: int = 0,
        niceness: int = 0,
        installation: Installation = CHECKOUT,
        gateway: bool = False,
    ) -> None:
        self._installation = installation
        self._niceness = niceness
        self._monitored = monitored
        #: Each process's /metrics, if they are monitored.
        self.metrics: dict[str, str] = {}
        #: The address of each query replica's pages.
        self.pages: list[str] = []
        self._web_port = web_port
        self._processes = processes
        self._ports = {**ports, "gateway": [free_port()]} if gateway else ports
        #: HOST:PORT of the HTTP API and the console, if they were asked for.
        self.gateway_address = f"{HOST}:{self._ports['gateway'][0]}" if gateway else ""
        #: The value for `--target`, with a service's name repeated for each of its replicas.
        self.target = ",".join(f"{service}={HOST}:{port}" for service in ports for port in ports[service])
        #: The settings that the services share, which are all that `windfall audit` needs.
        self.env = {"WINDFALL_PEERS": self.target, **env}
        #: Each service's process names, such as "credit" and "credit-2", for `Stack.stop` and the like.
        self.names = {name: _unused(name, len(own), processes.programs) for name, own in self._ports.items()}

    def start(self) -> None:
        self.migrate(self._installation)
        places = [
            (service, name, port)
            for service, names in self.names.items()
            for name, port in zip(names, self._ports[service], strict=True)
        ]
        in_parallel(self._processes.run, [self._program(*each) for each in places])

    def migrate(self, installation: Installation = CHECKOUT) -> None:
        run(installation.windfall, "migrate", env=self.env)

    def replace(self, name: str, installation: Installation) -> None:
        """Stop a replica gracefully, and run the installation's code on the same ports."""
        [service] = (service for service, names in self.names.items() if name in names)
        self._processes.stop(name)
        self._processes.run(
            replace(self._processes.programs[name], command=self._command(service, installation))
        )

    def _command(self, service: str, installation: Installation) -> list[str | Path]:
        # Keys in the settings still count.
        arguments = ["gateway"] if service == "gateway" else ["serve", service, "--insecure"]
        return [installation.windfall, *arguments]

    def _program(self, service: str, name: str, port: int) -> Program:
        ports, probe = {"WINDFALL_LISTEN": port}, probes.service
        if service == "gateway":
            ports, probe = {"WINDFALL_GATEWAY_LISTEN": port}, probes.gateway
        if service == "query":
            ports["WINDFALL_WEB_LISTEN"] = self._web_port or free_port()
            self.pages.append(f"http://{HOST}:{ports['WINDFALL_WEB_LISTEN']}")
        if self._monitored:
            ports |= {"WINDFALL_PROBE_LISTEN": free_port(), "WINDFALL_METRICS_LISTEN": free_port()}
            self.metrics[name] = f"http://{HOST}:{ports['WINDFALL_METRICS_LISTEN']}/metrics"
        return Program(
            name,
            self._command(service, self._installation),
            list(ports.values()),
            partial(probe, ports.get("WINDFALL_PROBE_LISTEN", port)),
            env=self.env | {setting: f"{HOST}:{number}" for setting, number in ports.items()},
            priority=2,  # they drain while their servers are still up
            niceness=self._niceness,
        )

    def close(self) -> None:
        started = [
            name for names in self.names.values() for name in names if name in self._processes.programs
        ]
        in_parallel(self._processes.stop, started)
        for name in started:
            del self._processes.programs[name]
        self.names = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _unused(service: str, count: int, taken: Container[str]) -> list[str]:
    names = itertools.chain([service], (f"{service}-{number}" for number in itertools.count(2)))
    return list(itertools.islice((name for name in names if name not in taken), count))
