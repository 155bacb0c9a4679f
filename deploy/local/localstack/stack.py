"""MySQL, Redis, Kafka and ZooKeeper under one supervisord, with their data and logs in one folder."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from localstack.deployment import SERVICES, Deployment
from localstack.installations import CHECKOUT, Installation
from localstack.ports import Ports, free_port
from localstack.processes import Processes, in_parallel
from localstack.servers import SERVERS, settings
from localstack.supervisord import Supervisord


class Stack:
    """`with Stack(folder) as stack:` runs the servers on free ports until the block or this process ends."""

    def __init__(
        self, folder: Path | str, ports: Ports | None = None, more_config: Mapping[str, str] | None = None
    ) -> None:
        """`more_config` has lines to add to the servers' config files, by file name."""
        self._more_config = {} if more_config is None else more_config
        self.folder = Path(folder).resolve()
        self.ports = ports or Ports()
        self.env = settings(self.ports)
        self.supervisord = Supervisord(self.folder)
        self.processes = Processes(self.supervisord)

    def up(self, *, detached: bool = False) -> None:
        """Start whichever servers are not running. Detached, they outlive this process."""
        if not self.supervisord.is_running():
            self.supervisord.launch(detached=detached)

        def start(name: str) -> None:
            program = SERVERS[name](self.folder / name, self.ports)
            for file in (self.folder / name).iterdir():
                if file.name in self._more_config:
                    file.write_text(file.read_text() + self._more_config[file.name])
            self.processes.run(program)

        in_parallel(start, SERVERS)

    def down(self) -> None:
        """Stop every process, services first, and keep the data."""
        self.supervisord.shut_down()

    def serve(
        self,
        replicas: int = 1,
        env: Mapping[str, str] | None = None,
        monitored: bool = False,
        names: Sequence[str] = SERVICES,
        niceness: int = 0,
        installation: Installation = CHECKOUT,
        gateway: bool = False,
    ) -> Deployment:
        """Migrate, and run the services on free ports. Set WINDFALL_NAMESPACE to keep deployments apart."""
        ports = {service: [free_port() for _ in range(replicas)] for service in names}
        env = {**self.env, **(env or {})}
        with ExitStack() as on_failure:
            deployment = on_failure.enter_context(
                Deployment(
                    self.processes,
                    ports,
                    env,
                    monitored,
                    niceness=niceness,
                    installation=installation,
                    gateway=gateway,
                )
            )
            deployment.start()
            on_failure.pop_all()
        return deployment

    def start(self, name: str) -> None:
        """Start a stopped or killed process again, on the same port and data, and wait until it is ready."""
        self.processes.start(name)

    def stop(self, name: str) -> None:
        """Ask a process to stop, and wait until it has."""
        self.processes.stop(name)

    def signal(self, name: str, number: int) -> None:
        """Send a signal. After SIGKILL, wait until the process has gone, so that `start` can follow."""
        self.processes.signal(name, number)

    def log(self, name: str) -> Path:
        return self.supervisord.log(name)

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.callback(self.down)
            self.up()
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.down()
